//! Single sign-on against a provider that says what each test tells it to. `console::single_sign_on`
//! goes through a certified one, in a browser.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use base64::prelude::*;
use serde_json::{Value, json};
use url::Url;

use crate::support::{Almanac, Api, Reply};

mod lapses;
mod linking;
mod providers;

struct Provider {
    issuer: String,
    process: Child,
}

impl Provider {
    fn start() -> Self {
        Self::start_with(&[])
    }

    /// Starts the provider. `tls` holds the paths of a key and its certificate, or is empty for
    /// plain HTTP.
    fn start_with(tls: &[PathBuf]) -> Self {
        let mut process = Command::new("node")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/sign_on/provider.mjs"))
            .args(tls)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("this test needs node on PATH");
        let issuer = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
        Self { issuer: issuer.expect("the provider did not start").unwrap(), process }
    }

    fn settings<'a>(&'a self, more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
        let own = [
            ("ALMANAC_PUBLIC_URL", "http://almanac.example"),
            ("ALMANAC_OIDC_ISSUER", self.issuer.as_str()),
            ("ALMANAC_OIDC_CLIENT_ID", "almanac"),
            ("ALMANAC_OIDC_CLIENT_SECRET", "a secret"),
        ];
        [&own, more].concat()
    }

    /// A demo in which the group `liveops` has the role approver.
    fn demo(&self, more: &[(&str, &str)]) -> Almanac {
        let demo = Almanac::demo_with(&self.settings(more));
        map_group(&demo, "liveops");
        demo
    }
}

impl Drop for Provider {
    /// `wait` closes the provider's standard input, which makes it exit.
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

fn approver() -> Value {
    json!([{ "role": "approver" }])
}

fn map_group(demo: &Almanac, group: &str) {
    demo.api("admin").put("/v1/groups", &json!({ "groups": { group: approver() } })).expect(200);
}

/// An account in the group `liveops`, with a verified email.
fn member(subject: &str, name: &str) -> Value {
    let email = format!("{name}@studio.example");
    json!({ "idToken": { "sub": subject, "email": email, "email_verified": true, "groups": ["liveops"] } })
}

fn cookie(reply: &Reply) -> String {
    reply.header("set-cookie").split(';').next().unwrap().into()
}

/// Signs on at the provider as `account`, and returns Almanac's answer to the callback.
fn try_sign_on(browser: &Api, account: &Value) -> Reply {
    let begun = browser.get("/v1/session/sso").expect(303);
    let provider = Url::parse(&begun.header("location")).unwrap();
    let sent = |name| provider.query_pairs().find(|(key, _)| key == name).unwrap().1;
    let mut account = account.clone();
    account["idToken"]["nonce"] = sent("nonce").into();
    let code = BASE64_URL_SAFE_NO_PAD.encode(account.to_string());
    let callback = format!("/v1/session/sso/callback?code={code}&state={}", sent("state"));
    browser.header("cookie", &cookie(&begun)).get(&callback)
}

/// A new browser, signed in as `account`.
#[track_caller]
fn sign_on(node: &Almanac, account: &Value) -> Api {
    let answer = try_sign_on(&node.anonymous(), account).expect(303);
    node.anonymous().header("cookie", &cookie(&answer))
}

#[track_caller]
fn assert_refused(node: &Almanac, account: &Value, why: &str) {
    let page = try_sign_on(&node.anonymous(), account).expect(403).text;
    assert!(page.contains(why), "{page}");
}

/// The caller's own record.
fn me(caller: &Api) -> Value {
    caller.get("/v1/session").expect(200).json()["user"].take()
}
