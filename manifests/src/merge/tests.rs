use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

#[track_caller]
fn clean(base: &Value, mine: &Value, theirs: &Value) -> Value {
    let merged = merge(base, mine, theirs);
    assert_eq!(merged.clashes, []);
    merged.value
}

fn reward(item: &str, quantity: u32) -> Value {
    json!({ "item": item, "quantity": quantity })
}

#[test]
fn both_additions_to_a_list_are_kept_and_one_made_twice_is_kept_once() {
    let tags = |tags: &[&str]| json!({ "tags": tags });
    assert_eq!(
        clean(&tags(&["a"]), &tags(&["a", "m", "x"]), &tags(&["a", "t", "x"])),
        tags(&["a", "t", "m", "x"])
    );
    assert_eq!(clean(&json!({}), &tags(&["m"]), &tags(&["t"])), tags(&["t", "m"]));
    assert_eq!(clean(&tags(&["a"]), &json!({}), &tags(&["a", "t"])), tags(&["t"]));
}

#[test]
fn an_edit_follows_its_row_when_a_colleague_moves_or_adds_rows() {
    let hat = reward("hat", 1);
    let cap = reward("cap", 1);
    let gem = reward("gem", 5);
    let merged =
        clean(&json!([hat, cap]), &json!([reward("hat", 2), cap]), &json!([gem, cap, hat]));
    assert_eq!(merged, json!([gem, cap, reward("hat", 2)]));
}

#[test]
fn rows_with_no_name_are_told_apart_by_their_place() {
    let tier = |xp: u32| json!({ "xp": xp });
    let base = json!([tier(1), tier(1), tier(1)]);
    let merged =
        clean(&base, &json!([tier(5), tier(1), tier(7)]), &json!([tier(1), tier(6), tier(1)]));
    assert_eq!(merged, json!([tier(5), tier(6), tier(7)]));
    let merged = clean(
        &base,
        &json!([tier(1), tier(1), tier(1), tier(9)]),
        &json!([tier(1), tier(6), tier(1)]),
    );
    assert_eq!(merged, json!([tier(1), tier(6), tier(1), tier(9)]));
}

#[test]
fn one_field_of_one_row_is_the_smallest_thing_that_clashes() {
    let base = json!([reward("hat", 1)]);
    let mine = json!([reward("cap", 1), reward("hat", 2)]);
    let Merged { mut value, clashes, .. } =
        merge(&base, &mine, &json!([reward("hat", 3), reward("gem", 1)]));
    assert_eq!(clashes, [Clash { path: "/1/quantity".into(), mine: 2.into(), theirs: 3.into() }]);
    clashes[0].take_theirs(&mut value);
    assert_eq!(value, json!([reward("cap", 1), reward("hat", 3), reward("gem", 1)]));
}

#[test]
fn a_quantity_never_lands_on_another_item_and_an_edit_is_not_lost_to_a_removal() {
    let base = json!([reward("gem", 1)]);
    let replaced = merge(&base, &json!([reward("hat", 1)]), &json!([reward("gem", 500)]));
    assert_eq!(
        replaced.clashes,
        [Clash { path: "/0".into(), mine: reward("hat", 1), theirs: reward("gem", 500) }]
    );

    let base = json!([reward("gem", 1), reward("hat", 1)]);
    let theirs = json!([reward("gem", 500), reward("hat", 1), reward("cap", 1)]);
    let removed = merge(&base, &json!([reward("hat", 1)]), &theirs);
    let mine = json!([reward("hat", 1), reward("cap", 1)]);
    assert_eq!(removed.clashes, [Clash { path: String::new(), mine, theirs }]);
}

#[test]
fn rows_of_one_item_are_told_apart_by_the_rest_of_them() {
    let row = |quantity: u32, weight: u32| json!({ "item": "credits", "quantity": quantity, "weight": weight });
    let base = json!([row(50, 70), row(200, 25)]);
    let theirs = json!([row(50, 60), row(200, 25)]);
    let inserted = clean(&base, &json!([row(10, 70), row(50, 70), row(200, 25)]), &theirs);
    assert_eq!(inserted, json!([row(10, 70), row(50, 60), row(200, 25)]));
    assert_eq!(
        clean(&base, &json!([row(200, 25), row(50, 70)]), &theirs),
        json!([row(200, 25), row(50, 60)])
    );
}

#[test]
fn among_tiers_that_repeat_an_edit_finds_its_own_or_the_list_is_a_question() {
    let tiers = |costs: &[u32]| Value::from_iter(costs.iter().map(|xp| json!({ "xp": xp })));
    let base = tiers(&[1, 2, 1, 2, 1, 2, 1, 2, 1]);
    let theirs = tiers(&[1, 2, 1, 2, 1, 6, 1, 2, 1]);
    let merged = clean(&base, &tiers(&[1, 7, 2, 1, 2, 1, 2, 1, 2, 9]), &theirs);
    assert_eq!(merged, tiers(&[1, 7, 2, 1, 2, 1, 6, 1, 2, 9]));

    let mine = tiers(&[200, 300, 400, 500]);
    let theirs = tiers(&[100, 250, 300, 400]);
    let raised = merge(&tiers(&[100, 200, 300, 400]), &mine, &theirs);
    assert_eq!(raised.clashes, [Clash { path: String::new(), mine, theirs }]);
}

#[test]
fn a_specs_mode_is_a_field_like_any_other_and_a_prices_currency_is_not() {
    let spec = |mode: &str, multiplier: u32| json!({ "spec": { "mode": mode, "xpMultiplier": multiplier } });
    assert_eq!(clean(&spec("duel", 2), &spec("heist", 2), &spec("duel", 3)), spec("heist", 3));
    let price = |amount: &str, currency: &str| json!({ "price": { "amount": amount, "currency": currency } });
    assert_eq!(
        merge(&price("5", "USD"), &price("5", "JPY"), &price("6", "USD")).clashes[0].path,
        "/price"
    );
}

/// Rewards of a few items, so that the lists share and repeat rows.
fn list() -> impl Strategy<Value = Value> {
    let row = (0..6u8, 1..3u32).prop_map(|(item, quantity)| reward(&item.to_string(), quantity));
    prop::collection::vec(row, 0..6).prop_map(Value::from)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::with_cases(2000) })]

    #[test]
    fn no_row_that_either_side_wrote_is_lost_without_a_question(base in list(), mine in list(), theirs in list()) {
        prop_assert_eq!(&clean(&base, &mine, &base), &mine);
        prop_assert_eq!(&clean(&base, &base, &theirs), &theirs);
        let Merged { value, clashes, .. } = merge(&base, &mine, &theirs);
        let mut their_way = value.clone();
        clashes.iter().for_each(|clash| clash.take_theirs(&mut their_way));
        let rows = |list: &Value| list.as_array().cloned().unwrap_or_default();
        for (side, outcome) in [(&mine, &value), (&theirs, &their_way)] {
            for row in rows(side).iter().filter(|row| !rows(&base).contains(row)) {
                prop_assert!(rows(outcome).contains(row), "{row} is not in {outcome}");
            }
        }
    }
}
