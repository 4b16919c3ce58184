//! Webhooks do as their receivers ask, on any number of nodes.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::Utc;
use manifests::time::{Civil, Instant};
use serde_json::{Value, json};

use crate::support::{Almanac, Api, DEV, PROD, Receiver, event, eventually, soon};

/// Adds a webhook, and returns its path.
fn add(admin: &Api, environment: &str, receiver: &Receiver, format: &str) -> String {
    let webhook = json!({ "name": "Ops", "url": receiver.url, "format": format });
    let added = admin.post(&format!("{environment}/webhooks"), &webhook).expect(201).json();
    format!("/v1/webhooks/{}", added["id"].as_str().unwrap())
}

fn queue(admin: &Api, webhook: &str, count: usize) {
    for _ in 0..count {
        admin.post(&format!("{webhook}/test"), &json!({})).expect(202);
    }
}

fn wait_until_all_are_delivered(admin: &Api, webhook: &str) {
    eventually("all are delivered", || {
        let deliveries = admin.list(&format!("{webhook}/deliveries"));
        deliveries.iter().all(|delivery| delivery["delivered"] == true).then_some(())
    });
}

/// A field of the first webhook of `prod`, once it is set.
fn wait_for_field(admin: &Api, name: &str) -> Instant {
    eventually(name, || admin.list(&format!("{PROD}/webhooks"))[0][name].as_str()?.parse().ok())
}

fn gaps(receiver: &Receiver) -> Vec<Duration> {
    receiver.all().array_windows().map(|[first, next]| next.at - first.at).collect()
}

#[test]
fn a_410_switches_a_webhook_off_and_resuming_it_sends_what_waited() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let _other = demo.another_node();
    let admin = demo.api("admin");
    let webhook = add(&admin, PROD, &receiver, "standard");
    receiver.answer_with(410);
    demo.place_a_stop("dlc/blacksite");
    wait_for_field(&admin, "offSince");
    assert!(admin.post(&format!("{webhook}/test"), &json!({})).refusal(409).contains("resume"));

    // By the time that another webhook has been told of this stop, this one would have been too.
    let witness = Receiver::start();
    add(&admin, PROD, &witness, "standard");
    demo.place_a_stop("dlc/nyx");
    witness.wait_for("dlc/nyx");
    assert_eq!(receiver.all().len(), 1);

    demo.database().run(
        "UPDATE webhook_deliveries SET next_attempt_at = now() - interval '4 days'
         WHERE attempts->0->>'status' = '410'",
    );
    receiver.answer_with(200);
    admin.post(&format!("{webhook}/resume"), &json!({})).expect(204);
    receiver.wait_for("dlc/nyx");
    assert_eq!(admin.list(&format!("{PROD}/webhooks"))[0]["offSince"], Value::Null);
    let too_old = admin.list(&format!("{webhook}/deliveries")).pop().unwrap();
    assert_eq!((&too_old["delivered"], &too_old["nextAttemptAt"]), (&json!(false), &Value::Null));
}

#[test]
fn retry_after_holds_back_every_message_on_every_node() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let _other = demo.another_node();
    let admin = demo.api("admin");
    let webhook = add(&admin, PROD, &receiver, "standard");
    receiver.answer_with(429);
    receiver.ask_to_wait(3);
    queue(&admin, &webhook, 4);
    receiver.wait_for("webhook.test");
    receiver.answer_with(200);
    wait_until_all_are_delivered(&admin, &webhook);
    let gaps = gaps(&receiver);
    assert!(gaps.len() == 4 && gaps[0] >= Duration::from_secs(3), "{gaps:?}");

    receiver.answer_with(503);
    receiver.ask_to_wait(7200);
    queue(&admin, &webhook, 1);
    assert!((wait_for_field(&admin, "pausedUntil") - Utc::now()).num_minutes() > 110);
    receiver.answer_with(200);
    admin.post(&format!("{webhook}/resume"), &json!({})).expect(204);
    demo.place_a_stop("dlc/nyx");
    receiver.wait_for("dlc/nyx");
    wait_until_all_are_delivered(&admin, &webhook);
}

#[test]
fn retries_of_messages_that_failed_together_are_spread() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let webhook = add(&admin, DEV, &receiver, "standard");
    receiver.answer_with(500);
    queue(&admin, &webhook, 8);
    let waits = eventually("each has failed twice", || {
        let wait = |delivery: &Value| {
            let failed: Instant = delivery["attempts"][1]["time"].as_str()?.parse().ok()?;
            let next: Instant = delivery["nextAttemptAt"].as_str()?.parse().ok()?;
            Some((next - failed).num_seconds() / 5)
        };
        admin
            .list(&format!("{webhook}/deliveries"))
            .iter()
            .map(wait)
            .collect::<Option<BTreeSet<_>>>()
    });
    assert!(waits.len() > 1 && waits.iter().all(|fives| (59..80).contains(fives)), "{waits:?}");
}

#[test]
fn slack_gets_one_message_a_second_from_two_nodes_and_two_webhooks() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let _other = demo.another_node();
    let admin = demo.api("admin");
    let webhooks = [DEV, PROD].map(|environment| add(&admin, environment, &receiver, "slack"));
    webhooks.iter().for_each(|webhook| queue(&admin, webhook, 3));
    webhooks.iter().for_each(|webhook| wait_until_all_are_delivered(&admin, webhook));
    let gaps = gaps(&receiver);
    assert!(gaps.len() >= 5 && gaps.iter().all(|gap| gap.as_secs() >= 1), "{gaps:?}");
}

#[test]
fn a_crowd_of_windows_holds_up_no_stop_on_its_way_to_slack() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    add(&admin, DEV, &receiver, "slack");
    let start = Civil((soon() - Duration::from_secs(5)).naive_utc());
    let running = |number| {
        let mut running = event(&format!("crowd-{number}"));
        running["schedule"] = json!({ "type": "once", "zone": "UTC", "start": start });
        running
    };
    demo.publish(DEV, &(0..100).map(running).collect::<Vec<_>>());
    receiver.wait_for("has started");
    let stop = json!({ "ref": "event/crowd-0", "reason": "Crashes" });
    admin.post(&format!("{DEV}/stops"), &stop).expect(201);
    receiver.wait_for("is stopped");
    assert!(receiver.all().len() < 50);
}
