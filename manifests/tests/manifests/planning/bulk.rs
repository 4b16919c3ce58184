//! Editing, repricing, tagging, moving and retiring a selection.

use almanac_manifests::planning::bulk::{self, BulkPlan, Effect};
use almanac_manifests::{Catalogue, Finding, Manifest};
use serde_json::{Value, json};

use super::{NOW, extents, get, live_year};
use crate::support::{catalogue, instant, manifest, once};

pub fn planned(before: &Catalogue, refs: &[&str], action: Value) -> Result<BulkPlan, Finding> {
    let selected: Vec<_> = refs.iter().map(|reference| get(before, reference)).collect();
    bulk::plan(before, &selected, &serde_json::from_value(action).unwrap(), instant(NOW))
}

#[track_caller]
pub fn done(before: &Catalogue, refs: &[&str], action: Value) -> Catalogue {
    planned(before, refs, action).unwrap().applied_to(before)
}

pub fn reasons(plan: &BulkPlan) -> Vec<&str> {
    plan.skipped.keys().map(String::as_str).collect()
}

fn offer(id: &str, mut spec: Value) -> Manifest {
    spec["items"] = json!([{ "item": "hat" }]);
    manifest(&format!("offer/{id}"), json!({ "spec": spec }))
}

fn money(amount: &str, currency: &str) -> Value {
    json!({ "amount": amount, "currency": currency })
}

#[test]
fn a_price_is_rounded_to_its_unit_or_its_ending_and_never_the_wrong_way() {
    let cases = [
        ("4.99", "USD", "-10", None, "4.49"),
        ("0.15", "USD", "-10", None, "0.14"),
        ("1499", "JPY", "-10", None, "1349"),
        ("1.999", "KWD", "12.5", None, "2.249"),
        ("10", "EUR", "20", None, "12.00"),
        ("19.99", "USD", "-10", Some("0.99"), "17.99"),
        ("1499", "JPY", "-10", Some("0.99"), "1349"),
        ("1499", "JPY", "-10", Some("80"), "1380"),
        ("4.60", "USD", "-1", Some("0.99"), "3.99"),
        ("4.10", "USD", "1", Some("0.99"), "4.99"),
        ("0.50", "USD", "-10", Some("0.99"), "0.50"),
        ("4.99", "USD", "10", Some("80"), "5.49"),
        ("99.99", "USD", "10", Some("80"), "109.99"),
        ("0.99", "USD", "-50", Some("0.99"), "0.50"),
        ("1.99", "USD", "-25", Some("0.99"), "1.49"),
        ("0", "USD", "50", Some("0.99"), "0"),
    ];
    for (amount, currency, percent, ending, expected) in cases {
        let before = catalogue(&[offer("a", json!({ "prices": [money(amount, currency)] }))]);
        let action = json!({ "type": "reprice", "percent": percent, "ending": ending });
        let after = done(&before, &["offer/a"], action);
        let price = &get(&after, "offer/a").json()["spec"]["prices"][0]["amount"];
        assert_eq!(price, expected, "{amount} {currency} by {percent}% to {ending:?}");
    }
}

#[test]
fn repricing_takes_only_the_chosen_currencies_regions_and_costs() {
    let regional = json!([{ "region": "br", "amount": "20.00", "currency": "BRL" }]);
    let prices = [money("5.00", "USD"), money("5.00", "EUR")];
    let cost = json!({ "item": "gems", "quantity": 500 });
    let spec = json!({ "prices": prices, "regionalPrices": regional, "cost": cost });
    let before = catalogue(&[offer("a", spec), offer("free", json!({}))]);
    let amounts = |mut action: Value| {
        action["type"] = "reprice".into();
        let after = done(&before, &["offer/a"], action);
        let spec = &get(&after, "offer/a").json()["spec"];
        let paths =
            ["/prices/0/amount", "/prices/1/amount", "/regionalPrices/0/amount", "/cost/quantity"];
        paths.map(|path| spec.pointer(path).unwrap().to_string().replace('"', "")).join(" ")
    };
    assert_eq!(amounts(json!({ "percent": "-50" })), "2.50 2.50 10.00 500");
    assert_eq!(amounts(json!({ "percent": "-50", "of": "both" })), "2.50 2.50 10.00 250");
    assert_eq!(amounts(json!({ "amount": "1", "currencies": ["EUR"] })), "5.00 6.00 20.00 500");
    assert_eq!(amounts(json!({ "to": "9.9", "regions": ["br"] })), "5.00 5.00 9.90 500");
    assert_eq!(amounts(json!({ "amount": "-100", "of": "costs" })), "5.00 5.00 20.00 400");

    assert_eq!(
        json!(bulk::priced_in(before.manifests())),
        json!({ "currencies": ["BRL", "EUR", "USD"], "regions": ["br"], "items": ["gems"] })
    );

    let both = ["offer/a", "offer/free"];
    let mixed = planned(&before, &both, json!({ "type": "reprice", "amount": "1" }));
    assert_eq!(mixed.unwrap_err().path, "/currencies");
    let action = json!({ "type": "reprice", "amount": "-5", "currencies": ["USD"] });
    let plan = planned(&before, &both, action).unwrap();
    assert_eq!(reasons(&plan), ["It has no price.", "Its price would fall to nothing, or below."]);
}

#[test]
fn five_thousand_are_repriced_and_the_same_action_then_has_another_digest() {
    let spec = json!({ "prices": [money("10.00", "USD")] });
    let offers: Vec<_> =
        (0..5000).map(|number| offer(&format!("o{number}"), spec.clone())).collect();
    let before = catalogue(&offers);
    let action = serde_json::from_value(json!({ "type": "reprice", "percent": "-10" })).unwrap();
    let plan_of = |catalogue: &Catalogue, count: usize| {
        let selected: Vec<_> = catalogue.manifests().take(count).collect();
        bulk::plan(catalogue, &selected, &action, instant(NOW)).unwrap()
    };
    let plan = plan_of(&before, 5000);
    assert_eq!(plan.edit().put.len(), 5000);
    assert_eq!(plan_of(&before, 2).digest(), plan_of(&before, 2).digest());
    assert_ne!(plan_of(&plan.applied_to(&before), 2).digest(), plan_of(&before, 2).digest());
}

#[test]
fn a_field_is_set_and_cleared_where_a_kind_has_it() {
    let before = live_year(&[]);
    let edit =
        |field: &str, value: Value| json!({ "type": "edit", "field": field, "value": value });
    let both = ["item/hat", "offer/always"];
    let plan = planned(&before, &both, edit("/spec/rarity", json!("epic"))).unwrap();
    assert_eq!(reasons(&plan), ["Offers have no such field."]);
    assert_eq!(plan.edit().put[0].json()["spec"]["rarity"], "epic");

    let narrowed = done(&before, &both, edit("/audience/regions", json!(["eu"])));
    assert_eq!(get(&narrowed, "item/hat").json()["audience"], json!({ "regions": ["eu"] }));
    assert_eq!(done(&narrowed, &both, edit("/audience/regions", Value::Null)), before);

    let plan = planned(&before, &["item/hat"], edit("/spec/type", Value::Null)).unwrap();
    assert_eq!(reasons(&plan), ["The result would not be valid: type is required."]);
    for field in ["/id", "/spec", "/spec/colour", "rarity", "/"] {
        assert_eq!(planned(&before, &both, edit(field, json!("x"))).unwrap_err().path, "/field");
    }
}

#[test]
fn tags_are_added_once_and_removed() {
    let before = live_year(&[]);
    let add = json!({ "type": "tag", "add": ["winter", "winter"] });
    let tagged = done(&before, &["item/hat"], add.clone());
    assert_eq!(get(&tagged, "item/hat").tags, ["winter"]);
    assert_eq!(
        reasons(&planned(&tagged, &["item/hat"], add).unwrap()),
        ["It is like that already."]
    );
    assert_eq!(
        done(&tagged, &["item/hat"], json!({ "type": "tag", "remove": ["winter"] })),
        before
    );
}

#[test]
fn a_move_keeps_the_clock_over_summer_time_and_moves_what_is_anchored_once() {
    let berlin = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2027-03-20T10:00", "duration": "P5D" });
    let day_two =
        json!({ "type": "relative", "to": "event/gala", "startDay": 2, "duration": "P1D" });
    let secret =
        |schedule: &Value| json!({ "schedule": schedule, "revealAt": "2027-03-18T09:00:00Z" });
    let before = catalogue(&[
        manifest("event/gala", secret(&berlin)),
        manifest("event/selected", json!({ "schedule": day_two })),
        manifest("event/unselected", secret(&day_two)),
    ]);
    let both = ["event/selected", "event/gala"];
    let plan = planned(&before, &both, json!({ "type": "move", "to": "2027-04-03" })).unwrap();
    let after = plan.applied_to(&before);
    assert_eq!(extents(&after, "event/gala")[0].start, instant("2027-04-03T08:00Z"));
    assert_eq!(extents(&after, "event/selected")[0].start, instant("2027-04-04T08:00Z"));
    assert!(matches!(plan.steps[1].effect, Effect::Follows));
    for secret in ["event/gala", "event/unselected"] {
        assert_eq!(get(&after, secret).reveal_at, Some(instant("2027-04-01T08:00Z")));
    }

    let alone = done(&before, &["event/selected"], json!({ "type": "move", "days": 2 }));
    assert_eq!(get(&alone, "event/selected").json()["schedule"]["startDay"], 4);
    let early = planned(&before, &["event/selected"], json!({ "type": "move", "days": -2 }));
    assert_eq!(
        reasons(&early.unwrap()),
        ["It is placed within gala, and cannot start before that."]
    );
}

#[test]
fn what_has_only_a_reveal_moves_that_and_is_not_ended_before_it() {
    let secret = json!({ "revealAt": "2027-03-18T09:00:00Z", "spec": { "type": "cosmetic" } });
    let before = live_year(&[manifest("item/secret", secret)]);
    let plan = planned(&before, &["item/hat", "item/secret"], json!({ "type": "move", "days": 7 }))
        .unwrap();
    assert_eq!(plan.edit().put[0].reveal_at, Some(instant("2027-03-25T09:00Z")));
    assert_eq!(reasons(&plan), ["It is always available, and has no dates."]);
    let plan =
        planned(&before, &["item/secret"], json!({ "type": "retire", "at": "2027-03-01T00:00Z" }));
    assert_eq!(reasons(&plan.unwrap()), ["It has not started by then. Remove it instead."]);
}

#[test]
fn a_series_and_its_members_move_once_with_their_season() {
    let before = live_year(&[]);
    let all = ["offer/weekly", "rotation/shop", "battlePass/s-09", "season/s-09"];
    let after = done(&before, &all, json!({ "type": "move", "days": 3 }));
    for reference in all {
        let starts = |catalogue: &Catalogue, days: i64| -> Vec<_> {
            let windows = extents(catalogue, reference).into_iter();
            windows.map(|window| window.start + chrono::TimeDelta::days(days)).collect()
        };
        assert_eq!(starts(&after, 0), starts(&before, 3), "{reference}");
    }
}

#[test]
fn retiring_ends_each_sort_of_schedule_at_that_instant() {
    let relative = json!({ "type": "relative", "to": "season/s-09", "startDay": 3 });
    let before = live_year(&[
        manifest("event/once", json!({ "schedule": once("2027-01-20T00:00", "P60D") })),
        manifest("event/relative", json!({ "schedule": relative })),
    ]);
    let at = "2027-02-09T12:00Z";
    let ending = ["event/once", "event/relative", "rotation/shop", "offer/always"];
    let after = done(&before, &ending, json!({ "type": "retire", "at": at }));
    for reference in ending {
        assert_eq!(
            extents(&after, reference).last().unwrap().end,
            Some(instant(at)),
            "{reference}"
        );
        assert!(after.is_on_air(get(&after, reference), instant(NOW)), "{reference}");
    }
    let later = planned(&before, &["offer/finale"], json!({ "type": "retire", "at": at })).unwrap();
    assert_eq!(reasons(&later), ["It has not started by then. Remove it instead."]);
}

#[test]
fn only_what_nothing_else_uses_is_removed() {
    let before = live_year(&[]);
    let selected = ["item/hat", "offer/always", "offer/finale", "offer/weekly"];
    let plan = planned(&before, &selected, json!({ "type": "retire", "remove": true })).unwrap();
    let removed: Vec<_> = plan.edit().remove.iter().map(ToString::to_string).collect();
    assert_eq!(removed, ["offer/always", "offer/finale"]);
    assert_eq!(reasons(&plan), ["It is still used by shop.", "It is still used by weekly."]);
}
