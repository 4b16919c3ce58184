//! Next month's event from last month's, and from a template.

use almanac_manifests::bulk::Copying;
use almanac_manifests::planning::bulk::{self, BulkPlan, Effect};
use almanac_manifests::{Catalogue, Manifest};
use serde_json::{Value, json};

use super::bulk::{done, planned, reasons};
use super::{NOW, extents, get, live_year};
use crate::support::{catalogue, edit, instant, manifest, once};

const EVENT: [&str; 1] = ["event/harvest"];

/// An event on the second Friday of January, which is placed in the season, and what is around it.
fn january() -> Catalogue {
    let in_season =
        json!({ "type": "relative", "to": "season/s-09", "startDay": 8, "duration": "P3D" });
    let with_it = json!({ "type": "relative", "to": "event/harvest", "startDay": 1 });
    let translations = json!({ "de": { "name": "Januar-Ernte", "description": "Sammle Hüte." } });
    let hat = json!([{ "item": "hat" }]);
    let code = format!("code_{}", "0".repeat(32));
    live_year(&[
        manifest(
            "event/harvest",
            json!({ "name": "January Harvest", "description": "Gather hats.", "tags": ["harvest"],
                    "translations": translations, "schedule": in_season, "revealAt": "2027-01-06T00:00:00Z" }),
        ),
        manifest(
            "offer/basket",
            json!({ "schedule": with_it, "spec": { "items": hat, "skus": { "steam": ["1"] } } }),
        ),
        manifest(
            "override/sale",
            json!({ "schedule": once("2027-01-09T00:00", "P1D"),
                    "spec": { "targets": ["offer/basket", "offer/always"], "percentOff": "20" } }),
        ),
        manifest(
            "news/soon",
            json!({ "tags": ["harvest"], "schedule": once("2027-01-06T00:00", "P2D"),
                    "spec": { "body": "January Harvest is near." } }),
        ),
        manifest(
            "gift/promo",
            json!({ "schedule": with_it, "spec": { "rewards": hat, "codes": [code] } }),
        ),
        manifest(
            "offer/unrelated",
            json!({ "schedule": once("2027-01-09T00:00", "P30D"), "spec": { "items": hat } }),
        ),
    ])
}

fn copied(plan: &BulkPlan) -> Vec<String> {
    plan.edit().refs().map(ToString::to_string).collect()
}

#[test]
fn an_event_is_copied_with_its_family_to_the_same_weekday_of_next_month() {
    let before = january();
    let plan = planned(&before, &EVENT, json!({ "type": "copy" })).unwrap();
    let copies = [
        "event/harvest-2027-02",
        "gift/promo-2027-02",
        "news/soon-2027-02",
        "offer/basket-2027-02",
        "override/sale-2027-02",
    ];
    assert_eq!(copied(&plan), copies);
    let offered = plan.steps.iter().filter(|step| matches!(step.effect, Effect::Offered));
    assert_eq!(offered.map(|step| &step.source.name).collect::<Vec<_>>(), ["unrelated"]);

    let after = plan.applied_to(&before);
    let [event, _, news, basket, sale] = copies.map(|copy| get(&after, copy).json());
    assert_eq!(event["schedule"], once("2027-02-12T00:00", "P3D"));
    assert_eq!(event["revealAt"], "2027-02-10T00:00:00Z");
    assert_eq!(event["name"], "February Harvest");
    assert_eq!(event["translations"], json!({ "de": { "description": "Sammle Hüte." } }));
    assert_eq!(news["spec"]["body"], "February Harvest is near.");
    assert_eq!(basket["schedule"]["to"], "event/harvest-2027-02");
    assert_eq!(basket["spec"]["skus"], Value::Null);
    assert_eq!(sale["spec"]["targets"], json!(["offer/basket-2027-02", "offer/always"]));
    assert_eq!(extents(&after, copies[4])[0].start, instant("2027-02-13T00:00Z"));
}

#[test]
fn what_is_unticked_is_left_out_and_a_gift_never_loses_its_lock() {
    let before = january();
    let choices = json!({ "offer/basket": false, "event/harvest": false });
    let action = json!({ "type": "copy", "name": "Spring Fair", "start": "2027-04-02T18:00", "choices": choices });
    let after = done(&before, &EVENT, action);
    let copy = |id: &str| get(&after, &format!("{id}-2027-04")).json();
    assert_eq!(copy("event/harvest")["name"], "Spring Fair");
    assert_eq!(copy("news/soon")["spec"]["body"], "Spring Fair is near.");
    assert_eq!(copy("override/sale")["spec"]["targets"], json!(["offer/always"]));
    assert_eq!(
        copy("gift/promo")["spec"]["codes"],
        get(&before, "gift/promo").json()["spec"]["codes"]
    );

    let with_a_member = planned(&before, &[EVENT[0], "offer/weekly"], json!({ "type": "copy" }));
    assert_eq!(
        reasons(&with_a_member.unwrap()),
        ["It takes its turns in shop, which is not copied."]
    );
    assert!(planned(&before, &["item/hat"], json!({ "type": "copy" })).is_err());
}

#[test]
fn a_copys_text_has_the_new_month_in_the_games_language_and_keeps_its_dates() {
    let cases = [
        (
            "en",
            "2027-01",
            "January hats, all January. JANUARY ONLY!",
            "March hats, all March. MARCH ONLY!",
            false,
        ),
        ("en", "2027-12", "The best of December 2027", "The best of February 2028", false),
        (
            "en",
            "2027-05",
            "May the best win in May. You may too.",
            "May the best win in July. You may too.",
            false,
        ),
        ("en", "2027-01", "January hats, from 8 January", "March hats, from 8 January", true),
        ("en", "2027-01", "Until February 2nd", "Until February 2nd", true),
        ("de-AT", "2027-01", "Die Januar-Ernte", "Die März-Ernte", false),
        ("es", "2027-01", "Enero: desde el 8 de enero", "Marzo: desde el 8 de enero", true),
        ("ja", "2027-01", "今年の1月と11月", "今年の3月と11月", false),
    ];
    for (language, month, text, expected, has_a_date) in cases {
        let schedule = once(&format!("{month}-08T00:00"), "P3D");
        let before = catalogue(&[
            manifest("settings/settings", json!({ "spec": { "sourceLanguage": language } })),
            manifest(EVENT[0], json!({ "description": text, "schedule": schedule })),
        ]);
        let start = instant(&format!("{month}-08T00:00Z")) + chrono::Months::new(2);
        let action = json!({ "type": "copy", "start": start.format("%FT%R").to_string() });
        let plan = planned(&before, &EVENT, action).unwrap();
        assert_eq!(plan.edit().put[0].json()["description"], expected);
        assert_eq!(plan.steps[0].notes.len(), usize::from(has_a_date), "{text}");
    }
}

#[test]
fn a_template_outlasts_its_sources_and_is_used_again_without_a_clash() {
    let before = january();
    let sources = ["offer/basket", "event/harvest"];
    let held: Vec<Manifest> =
        bulk::template(&before, &sources.map(|source| get(&before, source)), instant(NOW)).unwrap();
    let gone = [&sources[..], &["gift/promo", "override/sale"]].concat();
    let mut catalogue = before.edited(&edit(&before, &[], &gone));
    let mut use_it = |start: Option<&str>| {
        let wanted =
            Copying { start: start.map(|start| start.parse().unwrap()), ..Copying::default() };
        let (plan, _) = bulk::from_template(&catalogue, &held, &wanted, instant(NOW)).unwrap();
        catalogue = plan.applied_to(&catalogue);
        copied(&plan)
    };
    assert_eq!(use_it(None), ["event/harvest-2027-02", "offer/basket-2027-02"]);
    assert_eq!(use_it(None), ["event/harvest-2027-03", "offer/basket-2027-03"]);
    assert_eq!(
        use_it(Some("2027-03-26T00:00")),
        ["event/harvest-2027-03-2", "offer/basket-2027-03-2"]
    );
    assert_eq!(extents(&catalogue, "offer/basket-2027-03")[0].start, instant("2027-03-12T00:00Z"));
}
