use almanac_manifests::Manifest;
use serde_json::{Value, json};

use super::{NONE, amended, cosmetic, found_by, spec, usd};
use crate::support::{manifest, once};

const ODDS: &str = "odds-changed";
const BOTH: [&str; 2] = ["lootTable/chest", "lootTable/rares"];

fn table(id: &str, entries: &Value) -> Manifest {
    spec(&format!("lootTable/{id}"), &json!({ "entries": entries }))
}

fn rare_entries(cape: f64, crown: f64) -> Value {
    json!([{ "item": "cape", "weight": cape }, { "item": "crown", "weight": crown }])
}

fn rares(cape: f64, crown: f64) -> Manifest {
    table("rares", &rare_entries(cape, crown))
}

fn holding(id: &str, inner: &str) -> Manifest {
    table(id, &json!([{ "item": "hat", "weight": 9 }, { "table": inner, "weight": 1 }]))
}

/// A chest that holds the rares, with `more` in place of or beside the rest.
fn game(more: &[Manifest]) -> Vec<Manifest> {
    let mut all = Vec::from(["hat", "cape", "crown"].map(cosmetic));
    all.extend([rares(3.0, 1.0), holding("chest", "rares")]);
    all.retain(|own| more.iter().all(|other| other.reference != own.reference));
    [all, more.into()].concat()
}

fn patching_rares(entries: &Value) -> Value {
    json!({ "targets": ["lootTable/rares"], "patch": { "spec": { "entries": entries } } })
}

fn lucky(entries: &Value) -> Manifest {
    spec("override/lucky", &patching_rares(entries))
}

#[test]
fn other_odds_for_a_running_table_are_a_risk_for_all_that_hold_it() {
    let risks = |put: Manifest| found_by(ODDS, &game(&[]), &[put], &[]);
    assert_eq!(risks(rares(4.0, 1.0)), BOTH);
    assert_eq!(risks(rares(0.3, 0.1)), NONE);
    assert_eq!(
        risks(amended(&cosmetic("crown"), "/schedule", once("2027-06-01T00:00", "P1D"))),
        BOTH
    );
    assert_eq!(risks(amended(&cosmetic("crown"), "/name", "Tiara")), NONE);
    assert_eq!(found_by(ODDS, &game(&[]), &[], &["lootTable/chest"]), ["lootTable/chest"]);

    let later = amended(&holding("chest", "rares"), "/schedule", once("2027-06-01T00:00", "P1D"));
    assert_eq!(found_by(ODDS, &game(&[later]), &[rares(4.0, 1.0)], &[]), ["lootTable/rares"]);
}

#[test]
fn a_longer_pity_is_other_odds() {
    let chest = amended(
        &holding("chest", "rares"),
        "/spec",
        json!({ "pity": 10, "entries": [
        { "item": "hat", "weight": 9 }, { "table": "rares", "weight": 1, "guaranteed": true },
    ] }),
    );
    let longer = amended(&chest, "/spec/pity", 11);
    assert_eq!(found_by(ODDS, &game(&[chest]), &[longer], &[]), ["lootTable/chest"]);
}

#[test]
fn an_override_or_a_variant_gets_no_odds_past_review() {
    let even = rare_entries(1.0, 1.0);
    let onto = |before: &[Manifest], put: Manifest| found_by(ODDS, &game(before), &[put], &[]);
    assert_eq!(onto(&[], lucky(&even)), BOTH);
    assert_eq!(onto(&[], lucky(&rare_entries(6.0, 2.0))), NONE);
    assert_eq!(onto(&[lucky(&even)], amended(&lucky(&even), "/name", "Luckier")), NONE);
    let for_a_few = amended(&lucky(&even), "/audience", json!({ "rollout": { "percent": 5 } }));
    assert_eq!(onto(&[for_a_few], lucky(&even)), BOTH);

    let variants = json!([{ "id": "a", "weight": 1 }, { "id": "b", "weight": 1, "overrides": [patching_rares(&even)] }]);
    let schedule = once("2027-03-01T00:00", "P7D");
    let experiment = manifest(
        "experiment/luck",
        json!({ "schedule": schedule, "spec": { "variants": variants } }),
    );
    assert_eq!(onto(&[], experiment), BOTH);

    let removing = |own: Manifest| found_by(ODDS, &game(&[own]), &[], &["override/lucky"]);
    assert_eq!(removing(lucky(&even)), BOTH);
    assert_eq!(removing(amended(&lucky(&even), "/schedule", schedule)), NONE);
}

#[test]
fn nesting_is_bounded_through_overrides_too() {
    let found = |code: &str, put: &[Manifest]| found_by(code, &game(&[]), put, &[]);
    assert_eq!(found("loot-cycle", &[holding("rares", "chest")]), BOTH);
    assert_eq!(found("loot-cycle", &[lucky(&json!([{ "table": "chest", "weight": 1 }]))]), BOTH);

    let chain =
        [holding("c", "chest"), holding("b", "c"), holding("a", "b"), holding("outermost", "a")];
    assert_eq!(found("loot-too-large", &chain[..3]), NONE);
    assert_eq!(found("loot-too-large", &chain), ["lootTable/outermost"]);
    let wide = |times| table("wide", &json!(vec![json!({ "table": "chest", "weight": 1 }); times]));
    assert_eq!(found("loot-too-large", &[wide(200)]), NONE);
    assert_eq!(found("loot-too-large", &[wide(201)]), ["lootTable/wide"]);

    let entries = json!([{ "item": "cape", "weight": 3 }, { "item": "crown", "weight": 1, "guaranteed": true }]);
    let with_pity = spec("lootTable/rares", &json!({ "entries": entries, "pity": 5 }));
    assert_eq!(found("loot-nested-pity", &[with_pity]), ["lootTable/chest"]);
}

#[test]
fn a_box_on_sale_holds_nothing_exclusive_to_a_pass() {
    let code = "exclusive-on-sale";
    let exclusive = |id: &str| amended(&cosmetic(id), "/spec/passExclusive", true);
    let opener = amended(&cosmetic("box"), "/spec/opens", "chest");
    let offer =
        spec("offer/box", &json!({ "items": [{ "item": "box" }], "prices": [usd("1.99")] }));
    let unsold = game(&[opener.clone(), exclusive("crown")]);
    assert_eq!(found_by(code, &game(&[]), &unsold, &[]), NONE);
    assert_eq!(found_by(code, &unsold, std::slice::from_ref(&offer), &[]), ["offer/box"]);

    let sold = game(&[opener, offer, exclusive("medal")]);
    assert_eq!(found_by(code, &sold, &[exclusive("crown")], &[]), ["offer/box"]);
    let medals = lucky(&json!([{ "item": "medal", "weight": 1 }]));
    assert_eq!(found_by(code, &sold, &[medals], &[]), ["offer/box"]);
}

#[test]
fn licences_and_embargoes_hold_in_tables() {
    let licence = json!({ "start": "2027-01-01T00:00:00Z", "end": "2027-09-01T00:00:00Z" });
    let tie_in = spec(
        "tieIn/royal",
        &json!({ "partner": "Royal", "approvalTicket": "L-1", "items": ["crown"], "licence": licence }),
    );
    let inside = amended(&rares(3.0, 1.0), "/schedule", once("2027-01-15T00:00", "P90D"));
    assert_eq!(
        found_by("outside-licence", &game(&[inside]), std::slice::from_ref(&tie_in), &[]),
        NONE
    );
    assert_eq!(found_by("outside-licence", &game(&[]), &[tie_in], &[]), ["lootTable/rares"]);

    let secret = amended(&rares(3.0, 1.0), "/revealAt", "2027-06-01T00:00:00Z");
    assert_eq!(found_by("embargo-leak", &game(&[]), &[secret], &[]), ["lootTable/chest"]);
}

#[test]
fn odds_that_a_rotation_a_season_or_a_segment_alters_are_a_risk() {
    let weekly = json!({ "type": "cron", "zone": "UTC", "cron": "0 10 * * MON", "duration": "P7D",
        "from": "2027-01-01T00:00" });
    let slots = json!({ "slots": [["item/cape"], ["item/crown"]] });
    let rotation = manifest("rotation/featured", json!({ "schedule": weekly, "spec": slots }));
    assert_eq!(found_by(ODDS, &game(&[]), std::slice::from_ref(&rotation), &[]), BOTH);
    let renamed = amended(&rotation, "/name", "Spotlight");
    assert_eq!(found_by(ODDS, &game(&[rotation]), &[renamed], &[]), NONE);

    let season = |start| manifest("season/summer", json!({ "schedule": once(start, "P60D") }));
    let with_it = json!({ "type": "relative", "to": "season/summer", "startDay": 1 });
    let seasonal = [season("2027-06-01T00:00"), amended(&cosmetic("crown"), "/schedule", with_it)];
    assert_eq!(found_by(ODDS, &game(&seasonal), &[season("2027-07-01T00:00")], &[]), BOTH);

    let veterans = |level: u32| {
        spec("segment/veterans", &json!({ "when": { "attribute": "level", "atLeast": level } }))
    };
    let theirs = amended(&cosmetic("crown"), "/audience", json!({ "segments": ["veterans"] }));
    let targeted = game(&[veterans(10), theirs]);
    assert_eq!(found_by(ODDS, &targeted, &[veterans(5)], &[]), BOTH);
    assert_eq!(found_by(ODDS, &targeted, &[veterans(20)], &[]), BOTH);
    assert_eq!(found_by(ODDS, &targeted, &[amended(&veterans(10), "/name", "Old")], &[]), NONE);
}

#[test]
fn flattening_a_table_that_is_off_the_air_is_other_odds() {
    let later = amended(&rares(3.0, 1.0), "/schedule", once("2027-06-01T00:00", "P1D"));
    let weighing = |item: &str, weight: u32| json!({ "item": item, "weight": weight });
    let flat =
        [table("chest", &json!([weighing("hat", 36), weighing("cape", 3), weighing("crown", 1)]))];
    assert_eq!(found_by(ODDS, &game(&[]), &flat, &[]), NONE);
    assert_eq!(found_by(ODDS, &game(&[later]), &flat, &[]), ["lootTable/chest"]);
}

#[test]
fn hiding_an_override_behind_another_is_other_odds() {
    let even = amended(&lucky(&rare_entries(1.0, 1.0)), "/spec/priority", 1);
    let plain = spec("override/plain", &patching_rares(&rare_entries(3.0, 1.0)));
    let above = [amended(&plain, "/spec/priority", 2)];
    assert_eq!(found_by(ODDS, &game(std::slice::from_ref(&even)), &above, &[]), BOTH);
    assert_eq!(found_by(ODDS, &game(&[even, plain]), &above, &[]), BOTH);
}

fn selling_the_chest() -> [Manifest; 2] {
    let offer = json!({ "items": [{ "item": "box" }], "prices": [usd("1.99")], "skus": { "steam": ["box"] } });
    [amended(&cosmetic("box"), "/spec/opens", "chest"), spec("offer/box", &offer)]
}

#[test]
fn a_box_is_not_sold_while_its_table_is_off_the_air() {
    let brief = amended(&holding("chest", "rares"), "/schedule", once("2027-06-01T00:00", "P1D"));
    assert_eq!(found_by("sold-off-the-air", &game(&[]), &selling_the_chest(), &[]), NONE);
    let sold = game(&selling_the_chest());
    assert_eq!(found_by("sold-off-the-air", &sold, &[brief], &[]), ["offer/box"]);
}

#[test]
fn a_cause_gets_the_proceeds_of_a_box_that_can_give_its_item() {
    let code = "cause-not-full";
    let drive = |skus: &[&str]| {
        let pledge = json!({
            "beneficiaries": [{ "name": "A cause", "share": "100" }], "skus": { "steam": skus },
            "basis": "gross", "currency": "USD", "percent": "100",
        });
        let schedule = once("2027-06-01T00:00", "P30D");
        manifest("charityDrive/relief", json!({ "schedule": schedule, "spec": pledge }))
    };
    let tie_in =
        json!({ "partner": "P", "approvalTicket": "T", "items": ["medal"], "drive": "relief" });
    let cause = [cosmetic("medal"), spec("tieIn/relief", &tie_in), drive(&["medal"])];
    let medals = json!([{ "item": "medal", "weight": 1 }]);

    let sold = game(&[&cause[..], &selling_the_chest()].concat());
    assert_eq!(found_by(code, &sold, &[rares(1.0, 1.0)], &[]), NONE);
    assert_eq!(found_by(code, &sold, &[table("rares", &medals)], &[]), ["tieIn/relief"]);
    assert_eq!(found_by(code, &sold, &[lucky(&medals)], &[]), ["tieIn/relief"]);
    let pledged = [table("rares", &medals), drive(&["medal", "box"])];
    assert_eq!(found_by(code, &sold, &pledged, &[]), NONE);

    let unsold = game(&[&cause[..], &[table("rares", &medals)]].concat());
    assert_eq!(found_by(code, &unsold, &selling_the_chest(), &[]), ["tieIn/relief"]);
}
