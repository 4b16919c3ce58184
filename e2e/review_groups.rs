//! A large change, read in groups of like edits and of like findings.

use serde_json::{Value, json};

use crate::paging::{bygone, offer, publish_offers};
use crate::support::{Almanac, DEV};

/// The offers of `publish_offers` at a tenth less in dollars, but for `odd`, which costs much less.
pub fn repriced(count: usize, odd: usize) -> Vec<Value> {
    let one = |number| {
        let mut offer = offer(number, &["USD", "EUR"]);
        offer["spec"]["prices"][0]["amount"] = if number == odd { "3.49" } else { "4.49" }.into();
        offer
    };
    (0..count).map(one).collect()
}

#[test]
fn groups_and_findings_cover_the_whole_change_and_groups_outlast_publishing() {
    let demo = Almanac::demo();
    publish_offers(&demo, 60);
    let put: Vec<_> = repriced(60, 55).into_iter().chain((0..5).map(bygone)).collect();
    let change = demo.approved(DEV, &json!({ "title": "Cheaper", "put": put }));
    let editor = demo.api("editor");
    let get = |rest: &str| editor.get(&format!("{change}/{rest}")).expect(200).json();

    let groups = get("groups");
    let offers = &groups["items"][1];
    assert_eq!((&groups["groups"], &groups["items"][0]["effect"]), (&json!(2), &json!("added")));
    assert_eq!((&offers["unusual"], &offers["rows"][0]["ref"]), (&json!(1), &json!("offer/o055")));
    let [id, cursor] = ["id", "next"].map(|field| offers[field].as_str().unwrap());
    let rest = format!("groups/{id}?cursor={cursor}");
    assert_eq!(get(&rest)["rows"].as_array().unwrap().len(), 52);
    assert_eq!(get("groups?q=o007")["items"][0]["totals"]["put"], 1);

    let warnings = get("findings?severity=warning&skip=4");
    let mut sorts = warnings["items"].as_array().unwrap().iter();
    let over = sorts.find(|like| like["count"] == 5).unwrap();
    assert_eq!(over["findings"].as_array().unwrap().len(), 1);

    editor.post(&format!("{change}/publish"), &json!({})).expect(200);
    editor.get(&format!("{change}/{rest}")).problem(409);
    assert_eq!(get("groups")["items"][1]["rows"], offers["rows"]);
    assert_eq!(get("findings")["items"], json!([]));
}
