//! Payouts through real changes: the ledger is previewed, recorded, and there after a restart.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Almanac, DEV};

/// The manifests of the manual's recipe, in a season that runs for years.
pub fn recipe() -> Vec<Value> {
    let page = include_str!("../docs/payouts.md");
    let (_, section) = page.split_once("\n## Recipe").unwrap();
    let block = section.split("```").find_map(|block| block.strip_prefix("json\n")).unwrap();
    serde_json::from_str(&block.replace("2027-03-01", "2026-03-01").replace("P70D", "P3000D"))
        .unwrap()
}

#[test]
fn a_raise_owes_the_difference_in_the_preview_after_the_release_and_after_a_restart() {
    let mut demo = Almanac::demo();
    let mut manifests = recipe();
    demo.publish(DEV, &manifests);
    let mut pass = manifests.pop().unwrap();
    pass["spec"]["tiers"][0]["free"][0]["quantity"] = 150.into();
    let editor = demo.api("editor");
    let draft = json!({ "title": "Raise", "put": [pass] });
    let change = editor.post(&format!("{DEV}/changes"), &draft).expect(201).json()["id"].clone();
    let spec = |query: &str| {
        let snapshot = editor.get(&format!("{DEV}/snapshot{query}")).expect(200).json();
        snapshot["manifests"]["battlePass/spring"]["spec"].clone()
    };
    let previewed = spec(&format!("?change={}", change.as_str().unwrap()));
    demo.publish(DEV, &[pass]);
    assert_eq!(spec(""), previewed);
    let period = &editor.list(&format!("{DEV}/claims?ref=battlePass/spring"))[0];
    assert_eq!((&period["days"], &period["isDefault"]), (&json!(14), &json!(true)));

    demo.stop(Signal::SIGTERM);
    let demo = demo.start_again();
    let question = format!("{DEV}/rules/pass-progress?pass=spring&xp=1000");
    let answer = demo.api("editor").get(&question).expect(200).json();
    let quantities = answer["payouts"].as_array().unwrap().iter().map(|payout| &payout["quantity"]);
    assert_eq!(quantities.cloned().collect::<Vec<_>>(), [100, 50]);
}
