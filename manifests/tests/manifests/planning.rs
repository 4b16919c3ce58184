//! Planning the next season, extending one, and acting on a selection.

use almanac_manifests::planning::{self, Choices, NextSeason, Suggestion};
use almanac_manifests::time::Span;
use almanac_manifests::{Catalogue, Extent, Manifest, checks};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once};

mod bulk;
mod copies;
mod extension;
mod next_season;
mod targeting;

const NOW: &str = "2027-02-01T00:00Z";

/// A catalogue whose season runs from 1 January to 1 April, with `more` added.
fn live_year(more: &[Manifest]) -> Catalogue {
    let weekly = json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * FRI", "duration": "P7D", "during": "season/s-09", "except": ["2027-01-08T00:00"] });
    let hat = json!({ "items": [{ "item": "hat" }] });
    let all = [
        manifest(
            "season/s-09",
            json!({ "name": "Season 9: Frost", "schedule": once("2027-01-01T00:00", "P90D"), "spec": { "preSeasonDays": 10 } }),
        ),
        manifest(
            "battlePass/s-09",
            json!({ "name": "Frost Pass", "spec": { "season": "s-09", "tiers": [{ "xp": 1 }] } }),
        ),
        manifest("challenge/win", json!({ "spec": { "objective": "Win", "pass": "s-09" } })),
        manifest("item/hat", json!({ "spec": { "type": "cosmetic" } })),
        manifest("offer/weekly", json!({ "spec": hat })),
        manifest(
            "offer/finale",
            json!({ "schedule": once("2027-03-25T00:00", "P7D"), "spec": hat }),
        ),
        manifest("offer/always", json!({ "spec": hat })),
        manifest(
            "rotation/shop",
            json!({ "schedule": weekly, "spec": { "slots": [["offer/weekly"]] } }),
        ),
    ];
    catalogue(&[&all[..], more].concat())
}

fn season(catalogue: &Catalogue) -> &Manifest {
    get(catalogue, "season/s-09")
}

#[track_caller]
fn get<'a>(catalogue: &'a Catalogue, reference: &str) -> &'a Manifest {
    catalogue.get(&reference.parse().unwrap()).unwrap()
}

/// Every window that a manifest ever has.
fn extents(catalogue: &Catalogue, reference: &str) -> Vec<Extent> {
    let windows = catalogue.windows(get(catalogue, reference), Span::ALWAYS);
    windows.iter().map(|window| window.extent).collect()
}

/// What the chosen suggestions write, by ref, once the checks have found nothing in them.
#[track_caller]
fn accepted(before: &Catalogue, suggestions: Vec<Suggestion>) -> Value {
    let put: Vec<_> = suggestions
        .into_iter()
        .filter(|suggestion| suggestion.chosen)
        .map(|suggestion| suggestion.manifest)
        .collect();
    assert_eq!(checks::findings(before, &edit(before, &put, &[]), instant(NOW)), []);
    put.iter().map(|manifest| (manifest.reference.to_string(), manifest.json().clone())).collect()
}

fn refs(written: &Value) -> Vec<&str> {
    written.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_next_season_is_a_copy_that_names_its_own_parts_and_follows_the_last() {
    let before = live_year(&[]);
    let plan =
        planning::next_season(&before, season(&before), &NextSeason::default(), instant(NOW));
    let written = accepted(&before, plan.unwrap());
    assert_eq!(
        refs(&written),
        [
            "battlePass/s-10",
            "challenge/s-10-win",
            "offer/s-10-finale",
            "offer/s-10-weekly",
            "rotation/s-10-shop",
            "season/s-10"
        ]
    );
    assert_eq!(written["season/s-10"]["name"], "Season 10");
    assert_eq!(
        written["season/s-10"]["schedule"],
        json!({ "type": "relative", "to": "season/s-09", "afterEnd": "P10D", "duration": "P90D" })
    );
    assert_eq!(written["challenge/s-10-win"]["spec"]["pass"], "s-10");
    assert_eq!(written["offer/s-10-finale"]["schedule"]["start"], "2027-07-03T00:00");
    let shop = &written["rotation/s-10-shop"];
    assert_eq!(
        (&shop["spec"]["slots"], &shop["schedule"]["during"]),
        (&json!([["offer/s-10-weekly"]]), &json!("season/s-10"))
    );
}

#[test]
fn a_shop_with_nothing_to_sell_is_not_copied_and_a_taken_id_is_refused() {
    let before = live_year(&[]);
    let plan = |wanted| planning::next_season(&before, season(&before), &wanted, instant(NOW));
    let choices = Choices::from([("offer/weekly".parse().unwrap(), false)]);
    let written = accepted(&before, plan(NextSeason { choices, ..NextSeason::default() }).unwrap());
    assert_eq!(
        refs(&written),
        ["battlePass/s-10", "challenge/s-10-win", "offer/s-10-finale", "season/s-10"]
    );
    let refusal =
        plan(NextSeason { id: "S-09".parse().ok(), ..NextSeason::default() }).unwrap_err();
    assert_eq!(refusal[0].path, "/id");
}

#[test]
fn an_extension_moves_what_follows_and_lengthens_what_ended_with_it_but_leaves_holidays() {
    let before = live_year(&[
        manifest("season/s-10", json!({ "schedule": once("2027-04-01T00:00", "P90D") })),
        manifest("event/halloween", json!({ "schedule": once("2027-10-31T00:00", "P1D") })),
    ]);
    let extended = |choices: Choices| {
        accepted(&before, planning::extension(&before, season(&before), 7, &choices).unwrap())
    };
    let written = extended(Choices::new());
    assert_eq!(refs(&written), ["offer/finale", "season/s-09", "season/s-10"]);
    assert_eq!(written["season/s-09"]["schedule"], once("2027-01-01T00:00", "P97D"));
    assert_eq!(written["season/s-10"]["schedule"], once("2027-04-08T00:00", "P90D"));
    assert_eq!(written["offer/finale"]["schedule"], once("2027-03-25T00:00", "P14D"));

    let with_holiday = extended(Choices::from([("event/halloween".parse().unwrap(), true)]));
    assert_eq!(with_holiday["event/halloween"]["schedule"]["start"], "2027-11-07T00:00");
}

#[test]
fn offers_of_a_partners_items_are_not_copied_unless_asked_for() {
    let tie_in = json!({ "spec": { "partner": "P", "items": ["hat"], "approvalTicket": "T" } });
    let before = live_year(&[manifest("tieIn/hat", tie_in)]);
    let plan =
        planning::next_season(&before, season(&before), &NextSeason::default(), instant(NOW));
    assert!(
        refs(&accepted(&before, plan.unwrap()))
            .iter()
            .all(|reference| !reference.starts_with("offer/"))
    );
}
