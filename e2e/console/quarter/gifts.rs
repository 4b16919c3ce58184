//! Compensation and a promo code.

use chrono::TimeDelta;
use serde_json::json;

use super::producer::{DEV, Producer};

pub fn compensate_for_an_outage(producer: &Producer) {
    let browser = &producer.browser;
    begin_a_gift(producer, "Sorry for the outage", "300");
    producer.enter_today("Players who had an account before");
    browser.click("Add this segment");
    browser.see("Joined before");
    producer.save();
    producer.publish_the_draft();

    let claim_of_one_who_joined = |hours| {
        let joined = producer.today.and_hms_opt(0, 0, 0).unwrap() + TimeDelta::hours(hours);
        let player = json!({ "attributes": { "joined": joined.format("%FT%TZ").to_string() } });
        let player: String =
            form_urlencoded::byte_serialize(player.to_string().as_bytes()).collect();
        producer.ask(&format!("gift-claim?gift=sorry-for-the-outage&player={player}"))
    };
    let payout = json!({ "id": "gift/sorry-for-the-outage/gems", "item": "gems", "quantity": 300 });
    assert_eq!(claim_of_one_who_joined(-1)["payouts"], json!([payout]));
    assert_eq!(claim_of_one_who_joined(1)["reason"], "notEligible");
}

pub fn give_out_a_promo_code(producer: &Producer) {
    let browser = &producer.browser;
    begin_a_gift(producer, "Creator gift", "200");
    browser.fill("New code", "QUARTZ-OWL-27");
    browser.click("Add the code");
    browser.see("QUARTZ-OWL-27");
    producer.save();
    producer.publish_the_draft();

    let redeem = |code: &str| {
        let entered = json!({ "code": code, "player": { "id": "p-1" } });
        producer.game_server.post(&format!("{DEV}/redeem"), &entered)
    };
    assert_eq!(redeem("quartz owl 27").expect(200).json()["payouts"][0]["quantity"], 200);
    redeem("quartz owl 28").problem(404);
    assert_eq!(producer.ask("gift-claim?gift=creator-gift")["reason"], "needsCode");
    assert!(!producer.snapshot().to_string().to_lowercase().contains("quartz"));
}

fn begin_a_gift(producer: &Producer, name: &str, gems: &str) {
    producer.begin("Gifts and codes", "New gift", name);
    producer.pick("Item", "Gems");
    producer.browser.fill("Quantity", gems);
}
