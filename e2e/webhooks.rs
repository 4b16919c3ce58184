//! Webhooks, against a receiver on loopback.

use chrono::{TimeDelta, Utc};
use manifests::time::{Civil, Instant};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use standardwebhooks::Webhook;

use crate::support::{Almanac, DEV, PROD, Receiver, event, eventually, soon};

fn add(demo: &Almanac, environment: &str, webhook: &Value) -> Value {
    demo.api("admin").post(&format!("{environment}/webhooks"), webhook).expect(201).json()
}

/// An event of two seconds.
fn brief_event(id: &str, start: Instant) -> Value {
    let start = Civil(start.naive_utc());
    let schedule = json!({ "type": "once", "zone": "UTC", "start": start, "duration": "PT2S" });
    json!({ "kind": "event", "id": id, "name": id, "schedule": schedule })
}

#[test]
fn a_review_a_release_and_a_stop_are_signed_and_what_is_embargoed_leaves_no_trace() {
    let demo =
        Almanac::demo_with(&[Receiver::ALLOWED, ("ALMANAC_PUBLIC_URL", "https://almanac.example")]);
    let receiver = Receiver::start();
    let editor = demo.api("editor");
    let topics = ["review.requested", "release.published", "stop.placed"];
    let webhook = add(
        &demo,
        PROD,
        &json!({ "name": "Ops", "url": format!("{}/hush", receiver.url), "topics": topics }),
    );
    let stop = |id: &str| {
        editor
            .post(
                &format!("{PROD}/stops"),
                &json!({ "ref": format!("event/{id}"), "reason": "Crashes" }),
            )
            .expect(201);
    };
    let mut secret = event("surprise");
    secret["revealAt"] = "2090-02-01T00:00:00Z".into();
    let change =
        demo.approved(PROD, &json!({ "title": "The surprise", "put": [secret, event("gala")] }));
    editor.post(&format!("{change}/publish"), &json!({})).expect(200);
    stop("surprise");
    demo.approved(PROD, &json!({ "title": "Reveal the surprise", "put": [event("surprise")] }));
    stop("gala");

    let stopped = receiver.wait_for("stop.placed").json();
    assert_eq!(
        (&stopped["data"]["ref"], &stopped["data"]["reason"]),
        (&json!("event/gala"), &json!("Crashes"))
    );
    assert_eq!(
        stopped["data"]["url"],
        "https://almanac.example/g/vanguard/prod/catalogue/event/gala"
    );
    let received = receiver.all();
    assert_eq!(
        received.iter().map(|message| message.json()["type"].clone()).collect::<Value>(),
        json!([topics[0], topics[1], topics[0], topics[2]])
    );
    assert_eq!(received[1].json()["data"]["refs"], json!(["event/gala"]));
    let key = Webhook::new(webhook["secret"].as_str().unwrap()).unwrap();
    for message in received {
        key.verify(message.body.as_bytes(), &message.headers).unwrap();
        assert!(!message.body.contains("surprise"), "{}", message.body);
    }
    let seen = demo.api("admin").get(&format!("{PROD}/webhooks")).text
        + &demo.api("auditor").get("/v1/log/events?limit=1000").text;
    assert!(!seen.contains("whsec_") && !seen.contains("/hush"));
}

#[test]
fn a_message_outlasts_a_failing_receiver_and_a_kill_with_the_same_id() {
    let mut demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    receiver.answer_with(307);
    let webhook =
        add(&demo, DEV, &json!({ "name": "Chat", "url": receiver.url, "format": "slack" }));
    let log = format!("/v1/webhooks/{}/deliveries", webhook["id"].as_str().unwrap());
    let change = demo.approved(DEV, &json!({ "title": "<!channel> & co", "put": [event("gala")] }));
    demo.api("editor").post(&format!("{change}/publish"), &json!({})).expect(200);
    eventually("it has failed", || {
        (demo.api("admin").list(&log)[0]["attempts"][0]["status"] == 307).then_some(())
    });
    assert_eq!(demo.api("admin").list(&format!("{DEV}/webhooks"))[0]["undelivered"], 1);

    demo.stop(Signal::SIGKILL);
    receiver.answer_with(204);
    let demo = demo.start_again();
    let admin = demo.api("admin");
    let logged = eventually("it is delivered", || {
        admin.list(&log).pop().filter(|delivery| delivery["delivered"] == true)
    });
    let received = receiver.all();
    assert!(
        received.len() > 1 && received.iter().all(|message| message.path == "/"),
        "no redirect is followed"
    );
    assert!(
        received
            .iter()
            .all(|message| message.headers["webhook-id"] == logged["id"].as_str().unwrap())
    );
    let id = change.rsplit('/').next().unwrap();
    let text = format!(
        "vanguard/dev: change {id}, “&lt;!channel&gt; &amp; co”, is published as release 1."
    );
    assert_eq!(received[0].json(), json!({ "text": text }));
}

#[test]
fn two_nodes_tell_of_a_window_once_and_of_one_that_passed_while_none_ran() {
    let mut demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let other = demo.another_node();
    add(
        &demo,
        DEV,
        &json!({ "name": "Windows", "url": receiver.url, "topics": ["window.started", "window.ended"] }),
    );
    demo.publish(DEV, &[brief_event("first", soon())]);
    receiver.wait_for("first has ended");
    drop(other);

    let start = soon();
    demo.publish(DEV, &[brief_event("second", start)]);
    demo.stop(Signal::SIGKILL);
    eventually("the window is over", || (Utc::now() - start > TimeDelta::seconds(2)).then_some(()));
    let _demo = demo.start_again();
    receiver.wait_for("second has ended");
    let mut received = receiver.all();
    // Being killed can make a node send a message again, with its id.
    received.sort_by_key(|message| message.json()["timestamp"].to_string());
    received.dedup_by_key(|message| message.headers["webhook-id"].clone());
    let announced: Vec<_> = received
        .iter()
        .map(|message| {
            message.json()["data"]["text"].as_str().unwrap().replace("vanguard/dev: ", "")
        })
        .collect();
    assert_eq!(
        announced,
        ["first has started.", "first has ended.", "second has started.", "second has ended."]
    );
}

#[test]
fn a_private_address_is_refused_when_it_is_added_and_again_at_each_delivery() {
    let demo = Almanac::demo();
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let port = receiver.url.rsplit(':').next().unwrap();
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        let webhook = json!({ "name": "Ops", "url": format!("http://{host}:{port}") });
        assert!(
            admin
                .post(&format!("{DEV}/webhooks"), &webhook)
                .refusal(422)
                .contains("--webhook-allow")
        );
    }

    // Add a webhook while its address is allowed, and then forbid the address. This stands in for a
    // host name that comes to resolve to a private address.
    let mut lenient = Almanac::demo_with(&[Receiver::ALLOWED]);
    let webhook = add(&lenient, DEV, &json!({ "name": "Ops", "url": receiver.url }));
    lenient.stop(Signal::SIGTERM);
    let strict = lenient.start_again_with(&[]);
    let admin = strict.api("admin");
    let path = format!("/v1/webhooks/{}", webhook["id"].as_str().unwrap());
    admin.post(&format!("{path}/test"), &json!({})).expect(202);
    let error = eventually("an attempt", || {
        admin.list(&format!("{path}/deliveries"))[0]["attempts"][0]["error"]
            .as_str()
            .map(String::from)
    });
    assert!(error.contains("private address"), "{error}");
    assert!(receiver.all().is_empty());
}
