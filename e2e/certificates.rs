//! A studio's own certificate authority, named in `SSL_CERT_FILE`.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Almanac, Authority, DEV, Receiver, assert_says, eventually, said, scratch};

#[test]
fn the_client_and_the_commands_trust_an_authority_once_it_is_named() {
    let demo = Almanac::demo();
    let authority = Authority::create();
    let folder = scratch();
    let proxy = authority.in_front_of(&demo.url);
    let follow = format!("follow --once --out snapshot.json --key {}", demo.snapshot_key());
    for (who, words) in [("server", &*follow), ("editor", "pull liveops")] {
        let mut command = demo.command(who, "prod", words);
        command.env("ALMANAC_URL", &proxy.url).current_dir(&folder);
        assert_says(said(&mut command), 2, "certificate");
        assert_says(said(command.env("SSL_CERT_FILE", authority.certificate())), 0, "");
    }
}

#[test]
fn a_webhook_trusts_an_authority_once_it_is_named() {
    let authority = Authority::create();
    let receiver = Receiver::start();
    let proxy = authority.in_front_of(&receiver.url);
    let mut demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let admin = demo.api("admin");
    let added = admin.post(&format!("{DEV}/webhooks"), &json!({ "name": "Ops", "url": proxy.url }));
    let path = format!("/v1/webhooks/{}", added.expect(201).json()["id"].as_str().unwrap());
    admin.post(&format!("{path}/test"), &json!({})).expect(202);
    let error = eventually("an attempt fails", || {
        admin.list(&format!("{path}/deliveries"))[0]["attempts"][0].get("error").cloned()
    });
    assert!(error.to_string().contains("certificate"), "{error}");

    demo.stop(Signal::SIGTERM);
    let certificate = authority.certificate();
    let demo = demo
        .start_again_with(&[Receiver::ALLOWED, ("SSL_CERT_FILE", certificate.to_str().unwrap())]);
    demo.api("admin").post(&format!("{path}/test"), &json!({})).expect(202);
    receiver.wait_for("webhook.test");
}
