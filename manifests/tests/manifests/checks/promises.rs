//! Promises to players, partners and charities are kept.

use super::*;

#[test]
fn paid_value_reduced() {
    let pass = |tiers: Value| {
        spec("battlePass/a", &json!({ "season": "one", "xpPerTier": 1000, "tiers": tiers }))
    };
    let hat = json!([{ "item": "hat" }]);
    let gold = |quantity: u32| json!([{ "item": "gold", "quantity": quantity }]);
    let sold = pass(json!([{ "free": gold(100) }, { "premium": hat }]));
    let flagged = |start: &str, edited: &Manifest| {
        let before = [timed("season/one", start, "P90D", &json!({})), sold.clone()];
        found_by("paid-value-reduced", &before, std::slice::from_ref(edited), &[])
    };
    for worse in [
        pass(json!([{ "free": gold(99) }, { "premium": hat }])),
        pass(json!([{ "premium": gold(100) }, { "premium": hat }])),
        pass(json!([{ "free": gold(100) }, {}, { "premium": hat }])),
        pass(json!([{ "free": gold(100) }])),
        amended(&sold, "/spec/xpPerTier", 1001),
    ] {
        assert_eq!(flagged("2027-02-01T12:00", &worse), ["battlePass/a"], "{}", worse.json());
        assert_eq!(flagged("2027-02-01T12:01", &worse), NONE, "it has not begun");
    }
    for no_worse in [
        pass(json!([{ "free": gold(100), "premium": hat }, {}])),
        pass(json!([{ "free": gold(101), "xp": 900 }, { "free": hat, "xp": 1100 }, {}])),
    ] {
        assert_eq!(flagged("2027-02-01T12:00", &no_worse), NONE, "{}", no_worse.json());
    }
}

fn tie_in() -> Manifest {
    spec("tieIn/a", &json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T" }))
}

fn hat_offer() -> Manifest {
    timed(
        "offer/hat",
        "2027-03-01T00:00",
        "P7D",
        &json!({ "items": [{ "item": "hat" }], "skus": { "apple": ["hat"] } }),
    )
}

#[test]
fn outside_licence_dates() {
    let licensed = |start: &str, end: &str, giver: &[Manifest]| {
        let licence = json!({ "start": format!("2027-{start}Z"), "end": format!("2027-{end}Z") });
        found_by(
            "outside-licence",
            &[amended(&tie_in(), "/spec/licence", licence), cosmetic("hat")],
            giver,
            &[],
        )
    };
    let start = "03-01T00:00:00";
    let end = "03-08T00:00:00";
    assert_eq!(licensed(start, end, &[hat_offer()]), NONE);
    assert_eq!(licensed("03-01T00:00:01", end, &[hat_offer()]), ["offer/hat"]);
    assert_eq!(licensed(start, "03-07T23:59:59", &[hat_offer()]), ["offer/hat"]);

    let for_ever =
        spec("challenge/a", &json!({ "objective": "Win", "rewards": [{ "item": "hat" }] }));
    assert_eq!(licensed(start, end, std::slice::from_ref(&for_ever)), ["challenge/a"]);
    let weeks = |rule: &str| {
        let schedule = json!({ "type": "rrule", "zone": "UTC", "start": "2027-02-22T00:00", "rule": rule, "duration": "P7D" });
        let slots = json!({ "slots": [[], ["challenge/a"]] });
        [for_ever.clone(), manifest("rotation/a", json!({ "schedule": schedule, "spec": slots }))]
    };
    assert_eq!(licensed(start, end, &weeks("FREQ=WEEKLY;COUNT=3")), NONE);
    assert_eq!(licensed(start, end, &weeks("FREQ=WEEKLY;COUNT=4")), ["challenge/a"]);
}

#[test]
fn licence_expiring() {
    let ending = |end: &str| {
        let licensed =
            amended(&tie_in(), "/spec/licence", json!({ "end": format!("2027-{end}Z") }));
        found("licence-expiring", &[licensed, cosmetic("hat")])
    };
    assert_eq!(ending("03-03T12:00:00"), ["tieIn/a"]);
    assert_eq!(ending("03-03T12:00:01"), NONE);
}

#[test]
fn an_event_stays_inside_a_licence_if_its_mode_does() {
    let played_on = |platforms: &[&str]| {
        let mode = manifest("mode/duel", json!({ "audience": { "platforms": platforms } }));
        let rewards = json!({ "mode": "duel", "rewards": [{ "item": "hat" }] });
        let event = timed("event/cup", "2027-03-01T00:00", "P7D", &rewards);
        let licensed = amended(&tie_in(), "/spec/platform", "pc");
        found("outside-licence", &[licensed, cosmetic("hat"), mode, event])
    };
    assert_eq!(played_on(&["pc"]), NONE);
    assert_eq!(played_on(&["pc", "xbox"]), ["event/cup"]);
}

#[test]
fn outside_licence_platform_and_regions() {
    let limited = amended(
        &amended(&tie_in(), "/spec/platform", "pc"),
        "/spec/licence",
        json!({ "regions": ["eu", "na"] }),
    );
    let offered = |audience: Value| {
        found(
            "outside-licence",
            &[limited.clone(), cosmetic("hat"), amended(&hat_offer(), "/audience", audience)],
        )
    };
    assert_eq!(offered(json!({ "platforms": ["pc"], "regions": ["eu"] })), NONE);
    for wider in [
        json!({ "platforms": ["pc"] }),
        json!({ "platforms": ["pc", "xbox"], "regions": ["eu"] }),
        json!({ "platforms": ["pc"], "regions": ["eu", "asia"] }),
    ] {
        assert_eq!(offered(wider), ["offer/hat"]);
    }
}

fn drive(id: &str, start: &str) -> Manifest {
    let pledge = json!({
        "beneficiaries": [{ "name": "Harbour Relief", "share": "100" }],
        "skus": { "apple": ["hat", "cap"] }, "basis": "netOfTax", "currency": "USD", "minimum": usd("1000"),
    });
    timed(&format!("charityDrive/{id}"), start, "P7D", &pledge)
}

#[test]
fn cause_not_full() {
    let full = drive("a", "2027-03-01T00:00");
    let led_by = |drive: Manifest| {
        found(
            "cause-not-full",
            &[amended(&tie_in(), "/spec/drive", "a"), cosmetic("hat"), hat_offer(), drive],
        )
    };
    assert_eq!(led_by(amended(&full, "/spec/percent", "99.9")), ["tieIn/a"]);
    assert_eq!(led_by(amended(&full, "/spec/cap", usd("1000000"))), ["tieIn/a"]);
    assert_eq!(led_by(amended(&full, "/spec/skus", json!({ "steam": ["hat"] }))), ["tieIn/a"]);
    assert_eq!(led_by(amended(&full, "/spec/percent", "100.0")), NONE);
}

#[test]
fn pledge_reduced() {
    let code = "pledge-reduced";
    let begun = [drive("a", "2027-02-01T12:00")];
    let planned = [drive("a", "2027-02-01T12:01")];
    for (pointer, less) in [
        ("/spec/percent", json!("99")),
        ("/spec/basis", json!("netReceipts")),
        ("/spec/minimum", usd("999")),
        ("/spec/cap", usd("5000")),
        ("/spec/skus", json!({ "apple": ["hat"] })),
        ("/spec/beneficiaries", json!([{ "name": "Another", "share": "100" }])),
        ("/schedule/duration", json!("P6D")),
    ] {
        assert_eq!(
            found_by(code, &begun, &[amended(&begun[0], pointer, less.clone())], &[]),
            ["charityDrive/a"],
            "{pointer}"
        );
        assert_eq!(
            found_by(code, &planned, &[amended(&planned[0], pointer, less)], &[]),
            NONE,
            "{pointer}"
        );
    }
    assert_eq!(found_by(code, &begun, &[], &["charityDrive/a"]), ["charityDrive/a"]);
    for (pointer, more) in [
        ("/spec/basis", json!("gross")),
        ("/spec/minimum", usd("1001")),
        ("/schedule/duration", json!("P8D")),
    ] {
        assert_eq!(
            found_by(code, &begun, &[amended(&begun[0], pointer, more)], &[]),
            NONE,
            "{pointer}"
        );
    }
}

#[test]
fn charity_cadence() {
    let warned = |starts: &[&str]| {
        let drives = starts.iter().map(|day| drive(day, &format!("{day}T00:00")));
        let all: Vec<_> =
            drives.chain([spec("settings/a", &json!({ "charityDrivesPerYear": 1 }))]).collect();
        found("charity-cadence", &all).len()
    };
    assert_eq!(warned(&["2027-03-01", "2027-12-31"]), 1, "two in 2027");
    assert_eq!(warned(&["2027-03-01", "2029-01-01"]), 1, "none in 2028");
    assert_eq!(warned(&["2026-03-01"]), 1, "none this year");
    assert_eq!(warned(&["2027-03-01", "2028-01-01"]), 0);
}
