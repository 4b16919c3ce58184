//! Against `oidc-provider`, a certified OpenID provider, which demands PKCE.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use chrono::Utc;
use events::event::GroupsConfirmed;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::browser::Browser;
use crate::people::invite;
use crate::support::{Almanac, installed};

struct Provider {
    issuer: String,
    accounts: NamedTempFile,
    process: Child,
}

impl Provider {
    fn start(almanac: &str) -> Self {
        let accounts = NamedTempFile::new().unwrap();
        let mut process = Command::new("node")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/console/provider.mjs"))
            .arg(installed("oidc-provider@8.8.1").join("node_modules/oidc-provider/lib/index.js"))
            .arg(format!("{almanac}/v1/session/sso/callback"))
            .arg(accounts.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("this test needs node on PATH");
        let mut lines =
            BufReader::new(process.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let issuer = lines.find_map(|line| line.strip_prefix("issuer ").map(String::from));
        Self { issuer: issuer.expect("the provider did not start"), accounts, process }
    }

    fn has(&self, accounts: &Value) {
        fs::write(&self.accounts, accounts.to_string()).unwrap();
    }
}

impl Drop for Provider {
    /// `wait` closes the provider's standard input, which makes it exit.
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

fn demo_with_a_provider() -> (Provider, Almanac) {
    // The provider must know where Almanac will be before either starts.
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let url = format!("http://{address}");
    let provider = Provider::start(&url);
    let demo = Almanac::demo_with(&[
        ("ALMANAC_LISTEN", &address),
        ("ALMANAC_PUBLIC_URL", &url),
        ("ALMANAC_OIDC_ISSUER", &provider.issuer),
        ("ALMANAC_OIDC_CLIENT_ID", "almanac"),
        ("ALMANAC_OIDC_CLIENT_SECRET", "a secret"),
        ("ALMANAC_OIDC_GROUPS_CLAIM", "teams"),
    ]);
    (provider, demo)
}

#[test]
fn people_sign_in_through_the_provider_and_their_roles_follow_their_groups() {
    let (provider, demo) = demo_with_a_provider();
    let url = &demo.url;
    let accounts = |teams: &[&str]| {
        json!({
            "producer": { "name": "A Producer", "email": "p@studio.example", "email_verified": true, "teams": teams },
            "stranger": { "email": "s@studio.example", "email_verified": true, "teams": ["catering"] },
            "impostor": { "email": "admin@vanguard.example", "email_verified": false, "teams": ["liveops"] },
            "invited": { "email": "I@studio.example", "email_verified": true },
        })
    };
    provider.has(&accounts(&["liveops", "catering"]));
    let admin = demo.api("admin");
    let roles = || {
        admin.list("/v1/users").into_iter().find(|user| user["name"] == "A Producer").unwrap()["grants"]
            .clone()
    };

    let browser = Browser::open(&format!("{url}/g/vanguard/prod/people"));
    browser.click("Admin");
    browser.click("Add a group");
    browser.fill("Group", "liveops");
    browser.click("editor on Vanguard");
    browser.click("Save group");
    browser.see("editor on vanguard");
    // The browser leaves the console first, because the console's requests would be refused.
    let leave = || {
        browser.go(&format!("{url}/healthz"));
        browser.lose_sign_in();
    };
    let sign_in = |account: &str, page: &str| {
        leave();
        browser.go(&format!("{url}{page}"));
        browser.click("Use single sign-on");
        browser.click(account);
    };
    sign_in("producer", "/g/vanguard/prod/changes?q=radio");
    browser.see("Night Market Radio tie-in");
    assert_eq!(roles(), json!([{ "role": "editor", "game": "vanguard" }]));

    let given = json!([{ "role": "viewer" }, { "role": "editor", "game": "vanguard" }]);
    admin.put("/v1/users/u9/grants", &json!({ "grants": given })).expect(200);
    provider.has(&accounts(&[]));
    sign_in("producer", "/");
    browser.see("Live now");
    assert_eq!(roles(), json!([{ "role": "viewer" }]));

    let person = json!({ "name": "Invited First", "email": "i@studio.example", "grants": [{ "role": "viewer" }] });
    let link = admin.post("/v1/users", &person).expect(201).json()["invitation"].clone();
    leave();
    browser.go(&format!("{url}/v1/session/sso?next={}", provider.issuer));
    browser.click("invited");
    browser.see("Invited First");
    let join = json!({ "secret": link.as_str().unwrap().split_once('#').unwrap().1, "password": "a long enough password" });
    demo.anonymous().post("/v1/join", &join).problem(403);

    for (account, why) in [
        ("stranger", "none of your groups has a role here"),
        ("impostor", "the provider has not verified that it is yours"),
    ] {
        sign_in(account, "/");
        browser.see(why);
        browser.expect_refusals(403);
    }
    let begun = demo.anonymous().get("/v1/session/sso").expect(303);
    assert!(begun.header("location").contains("code_challenge_method=S256"));
    let own_browser =
        demo.anonymous().header("cookie", begun.header("set-cookie").split(';').next().unwrap());
    assert!(
        own_browser
            .get("/v1/session/sso/callback?code=x&state=forged")
            .expect(403)
            .text
            .contains("another browser")
    );
}

#[test]
fn the_console_says_which_roles_have_lapsed_and_brings_them_back() {
    let (provider, demo) = demo_with_a_provider();
    let account =
        json!({ "email": "producer@studio.example", "email_verified": true, "teams": ["liveops"] });
    provider.has(&json!({ "producer": account }));
    let admin = demo.api("admin");
    let editor = json!([{ "role": "editor", "game": "vanguard" }]);
    admin.put("/v1/groups", &json!({ "groups": { "liveops": editor } })).expect(200);
    let (id, _) = invite(&demo, &admin, "producer", &json!([]));
    let page = format!("{}/g/vanguard/prod/people", demo.url);
    let lapse = || {
        let event = GroupsConfirmed { user: id.parse().unwrap(), until: Utc::now() };
        demo.database().append(&event.into());
    };

    let browser = Browser::open(&page);
    browser.click("Use single sign-on");
    browser.click("producer");
    browser.see("editor on vanguard");
    browser.click("Issue a token");
    browser.fill("Name", "Half typed");
    lapse();
    browser.see("editor on vanguard, lapsed");
    assert_eq!(browser.value_of("Name"), "Half typed");
    browser.go(&format!("{}/healthz", demo.url));
    browser.expect_refusals(403);
    browser.go(&demo.url);
    browser.see("have lapsed: editor on vanguard");
    browser.click("Sign on again");
    browser.see("Live now");

    let roles = json!([{ "role": "viewer" }, { "role": "editor", "game": "vanguard" }]);
    admin.put(&format!("/v1/users/{id}/grants"), &json!({ "grants": roles })).expect(200);
    browser.go(&page);
    browser.see("editor on vanguard");
    lapse();
    browser.see("Sign on again");
    browser.see("editor on vanguard, lapsed");

    browser.sign_out();
    browser.click("Admin");
    browser.click_at("//tr[td/strong = 'producer']//button[. = 'Roles']");
    browser.click("Make them permanent, even if this person leaves the provider");
    browser.click("Save roles");
    browser
        .text_at("//tr[td/strong = 'producer'][contains(., 'editor')][not(contains(., 'lapsed'))]");
}
