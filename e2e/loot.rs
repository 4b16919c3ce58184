//! The manual's loot box, from its recipe to the proof of its past odds.

use chrono::{SubsecRound, TimeDelta, Utc};
use manifests::time::rfc3339;
use serde_json::{Value, json};

use crate::public_page::settings;
use crate::support::{Almanac, DEV, almanac};

const PAGE: &str = include_str!("../docs/loot.md");

pub fn recipe() -> Vec<Value> {
    let block = PAGE.split("```").find_map(|block| block.strip_prefix("json\n")).unwrap();
    serde_json::from_str(block).unwrap()
}

#[test]
fn the_recipe_rolls_as_the_manual_says() {
    let demo = Almanac::demo();
    demo.publish(DEV, &recipe());
    let editor = demo.api("editor");
    let rows: Vec<_> = PAGE.lines().filter(|line| line.starts_with("| `loot-roll?")).collect();
    assert_eq!(rows.len(), 3);
    for row in rows {
        let quoted: Vec<_> = row.split('`').collect();
        let answer = editor.get(&format!("{DEV}/rules/{}", quoted[1])).expect(200).json();
        assert_eq!(answer, quoted[3].parse::<Value>().unwrap(), "{row}");
    }
    let odds = editor.get(&format!("{DEV}/rules/loot-odds?table=supply-drop")).expect(200).json();
    for reward in odds["rewards"].as_array().unwrap() {
        let [base, long_run] =
            ["base", "longRun"].map(|own| reward[own]["percent"].as_str().unwrap());
        assert!(PAGE.contains(&format!("| {base}% | {long_run}% |")), "{reward}");
    }

    let stop = json!({ "ref": "lootTable/supply-drop", "reason": "Wrong odds" });
    editor.post(&format!("{DEV}/stops"), &stop).expect(201);
    editor.get(&format!("{DEV}/rules/loot-roll?table=supply-drop&seed=1")).expect(404);
    let snapshot = editor.get(&format!("{DEV}/snapshot")).expect(200).json();
    assert!(snapshot["stopped"].as_array().unwrap().contains(&json!("offer/supply-drop")));
}

#[test]
fn past_odds_are_the_same_for_staff_the_public_and_an_auditor() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let visitor = demo.anonymous();
    let public = |at: &str| visitor.get(&format!("/public/vanguard/dev/odds?at={at}"));
    let secret = json!({
        "kind": "lootTable", "id": "secret", "name": "A secret table", "revealAt": "2089-01-01T00:00:00Z",
        "spec": { "entries": [{ "item": "gems", "quantity": 100, "weight": 1 }] },
    });
    demo.publish(DEV, &[recipe(), vec![secret]].concat());
    let while_private = rfc3339(Utc::now());
    public(&while_private).expect(404);
    demo.publish(DEV, &[settings(true)]);
    let then = rfc3339(Utc::now());
    let published = editor.list(&format!("{DEV}/odds"));
    assert_eq!(published.len(), 2);

    let stop = json!({ "ref": "item/gold-skin", "reason": "It clips" });
    editor.post(&format!("{DEV}/stops"), &stop).expect(201);
    let today = visitor.get("/public/vanguard/dev").expect(200).text;
    assert!(
        today.contains("7.7941%") && !today.contains("Gold Skin") && !today.contains("secret"),
        "{today}"
    );

    assert_eq!(editor.list(&format!("{DEV}/odds?at={then}")), published);
    let past = public(&then).expect(200).text;
    assert!(
        past.contains("Gold Skin") && past.contains("1.5588%") && !past.contains("secret"),
        "{past}"
    );
    assert!(!public(&while_private).expect(200).text.contains("Supply Drop"));
    assert!(!public("2090-01-01T00:00").expect(422).text.contains("secret"));

    let mut audit = almanac();
    audit.args(["audit", "odds", "--game", "vanguard", "--environment", "dev", "--at", &then]);
    let output = audit.arg(demo.export().folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["items"], json!(published));
}

#[test]
fn the_public_odds_follow_the_region_and_the_clock_and_a_release_keeps_its_own() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let mut all = recipe();
    let mut declaring = settings(true);
    declaring["spec"]["regions"] = json!(["eu", "kr", "na"]);
    all[2]["audience"] = json!({ "regions": ["kr"] });
    all.push(declaring);
    demo.publish(DEV, &all);
    let page = || demo.anonymous().get("/public/vanguard/dev").expect(200).text;
    let by_region = page();
    let (korea, others) = by_region.rsplit_once("<h4>Other regions</h4>").unwrap();
    assert!(korea.contains("<h4>kr</h4>") && korea.contains("1.5588%"), "{korea}");
    assert!(others.contains("7.7941%") && !others.contains("Gold Skin"), "{others}");

    let end = Utc::now().trunc_subsecs(0) + TimeDelta::seconds(4);
    let [from, to] =
        [end - TimeDelta::seconds(5), end].map(|edge| edge.naive_utc().format("%FT%T").to_string());
    all[2]["schedule"] = json!({ "type": "once", "zone": "UTC", "start": from, "end": to });
    all[3]["spec"]["entries"][0]["weight"] = 9.into();
    let change = demo.approved(DEV, &json!({ "title": "Fewer gold skins", "put": all[2..4] }));
    let accept = ["lootTable/rare-skins", "lootTable/supply-drop"]
        .map(|table| json!({ "code": "odds-changed", "ref": table, "reason": "Announced" }));
    editor.post(&format!("{change}/publish"), &json!({ "accept": accept })).expect(200);
    let rendered = page();
    assert!(rendered.contains("Gold Skin") || Utc::now() >= end, "{rendered}");
    std::thread::sleep((end - Utc::now()).to_std().unwrap_or_default());
    assert!(!page().contains("Gold Skin"));

    let rares = &editor.list(&format!("{change}/odds"))[0];
    let gold = ["before", "after"].map(|side| &rares[side]["rewards"][1]["base"]["percent"]);
    assert_eq!(gold, ["20", "10"]);
}
