//! Grouping a change by what changed, and finding the edits that are unlike the rest.

use std::collections::BTreeSet;

use almanac_projections::review::groups;
use api::{ChangeGroup, GroupEffect, LikeFindings};
use manifests::{Catalogue, Edit, Finding, Manifest, Severity};
use serde_json::{Value, json};

fn offer(number: usize, cents: usize) -> Value {
    let amount = format!("{}.{:02}", cents / 100, cents % 100);
    json!({
        "kind": "offer", "id": format!("o{number:03}"), "name": format!("Offer {number}"),
        "spec": { "items": [{ "item": "token" }], "prices": [{ "amount": amount, "currency": "USD" }] },
    })
}

/// 200 offers that cost 10.00, 11.00 and so on, with `price` applied to those cents.
fn offers(price: impl Fn(usize) -> usize) -> Vec<Value> {
    (0..200).map(|number| offer(number, price(1000 + 100 * number))).collect()
}

fn reviewed(before: Vec<Value>, after: Vec<Value>, remove: &[&str]) -> Vec<ChangeGroup> {
    let edit = |put: Vec<Value>| Edit {
        put: put.into_iter().map(|json| Manifest::from_json(json).unwrap()).collect(),
        ..Edit::default()
    };
    let published = Catalogue::default().edited(&edit(before));
    let remove = remove.iter().map(|reference| reference.parse().unwrap()).collect();
    let change = Edit { remove, ..edit(after) };
    groups(change.entries(), &published).iter().map(|group| group.view(0..8)).collect()
}

/// How many rows stand out, and the id of the first row.
fn standing_out(group: &ChangeGroup) -> (usize, &str) {
    (group.unusual, group.rows[0].reference.id.as_str())
}

#[test]
fn a_rounded_repricing_is_one_group_in_which_nothing_stands_out() {
    let found = reviewed(offers(|cents| cents), offers(|cents| cents * 9 / 10 - 1), &[]);
    let [group] = &found[..] else { panic!("{} groups", found.len()) };
    assert_eq!((group.totals.put, group.rows.len(), group.unusual), (200, 8, 0));
    assert_eq!(group.fields[0].path, "/spec/prices/*/amount");
    assert_eq!(group.fields[0].percent, Some([-10.1, -10.0]));
    assert_eq!(group.rows[0].numbers[0].unit.as_deref(), Some("USD"));
}

#[test]
fn one_sly_price_comes_first_whatever_the_pattern_of_the_rest() {
    let patterns: [fn(usize) -> usize; 3] = [|cents| cents * 9 / 10, |cents| cents + 100, |_| 499];
    for pattern in patterns {
        let mut after = offers(pattern);
        after[137] = offer(137, pattern(14_700) * 95 / 100);
        let found = reviewed(offers(|cents| cents), after, &[]);
        assert_eq!(standing_out(&found[0]), (1, "o137"));
        assert_eq!(found[0].rows[0].unusual, ["/spec/prices/0/amount"]);
    }
}

#[test]
fn two_large_sets_of_edits_are_two_groups_and_what_fits_neither_comes_first() {
    let mut after = offers(|cents| if cents < 13_000 { cents * 9 / 10 } else { cents / 10 });
    after[137] = offer(137, 7_350);
    let found = reviewed(offers(|cents| cents), after, &[]);
    let summary = |group: &ChangeGroup| (group.totals.put, group.fields[0].percent.unwrap());
    assert_eq!(
        found.iter().map(summary).collect::<Vec<_>>(),
        [(1, [-50.0; 2]), (79, [-90.0; 2]), (120, [-10.0; 2])]
    );
    assert_ne!(found[1].id, found[2].id);
}

#[test]
fn a_price_that_leaves_its_equals_stands_out_though_rounding_scatters_the_rest() {
    let points = [(499, 399), (999, 899), (1999, 1799), (4999, 4499)];
    let point = |cents: usize| points[cents / 100 % 4];
    // The first is as deep a cut as that of 4.99, and the second is a price that others get too.
    for sly in [1599, 899] {
        let mut after = offers(|cents| point(cents).1);
        after[136] = offer(136, sly);
        let found = reviewed(offers(|cents| point(cents).0), after, &[]);
        assert_eq!(standing_out(&found[0]), (1, "o136"));
        assert_eq!(found.iter().map(|group| group.unusual).sum::<usize>(), 1);
        let first_prices =
            found.last().unwrap().diff[..3].iter().map(|edit| edit.after.to_string());
        assert_eq!(first_prices.collect::<BTreeSet<_>>().len(), 3, "repeats come last");
    }
}

#[test]
fn a_removal_and_an_edit_of_another_field_come_before_the_crowd() {
    let mut after = offers(|cents| cents / 2);
    after.pop();
    after[50]["spec"]["items"][0]["quantity"] = 1000.into();
    let found = reviewed(offers(|cents| cents), after, &["offer/o199"]);
    let summary =
        |group: &ChangeGroup| (group.effect, group.fields.len(), group.totals.manifests());
    assert_eq!(
        found.iter().map(summary).collect::<Vec<_>>(),
        [(GroupEffect::Removed, 0, 1), (GroupEffect::Edited, 2, 1), (GroupEffect::Edited, 1, 198)]
    );
}

#[test]
fn an_odd_tag_among_edits_and_an_odd_price_among_new_offers_stand_out() {
    let mut tagged = offers(|cents| cents);
    tagged.iter_mut().for_each(|offer| offer["tags"] = json!(["spring"]));
    tagged[90]["tags"] = json!(["sprung"]);
    assert_eq!(standing_out(&reviewed(offers(|cents| cents), tagged, &[])[0]), (1, "o090"));

    let mut new = offers(|cents| 499 + cents % 700);
    new[42] = offer(42, 5);
    assert_eq!(standing_out(&reviewed(Vec::new(), new, &[])[0]), (1, "o042"));
}

#[test]
fn findings_fold_by_severity_and_code_with_the_worst_first() {
    let finding =
        |severity, code: &str| Finding { severity, code: code.into(), ..Finding::invalid("", "") };
    let sorts = LikeFindings::of([
        finding(Severity::Warning, "price"),
        finding(Severity::Risk, "price"),
        finding(Severity::Warning, "price"),
    ]);
    let counts: Vec<_> = sorts.iter().map(|sort| (sort.severity, sort.count)).collect();
    assert_eq!(counts, [(Severity::Risk, 1), (Severity::Warning, 2)]);
}
