//! The next season of the sample game, whose second season opens on a Tuesday with its shop.

use almanac_manifests::{Kind, Severity, sample};

use super::*;

fn vanguard() -> Catalogue {
    let today = instant("2027-02-18T00:00Z").date_naive();
    let all = sample::RELEASED.iter().flat_map(|chapter| chapter.manifests(today).unwrap());
    catalogue(&all.collect::<Vec<_>>())
}

/// The plan with these unticked, and the catalogue that it leads to.
fn planned(before: &Catalogue, unticked: &[&str]) -> (Vec<Suggestion>, Catalogue) {
    let choices = unticked.iter().map(|source| (source.parse().unwrap(), false)).collect();
    let wanted = NextSeason { choices, ..NextSeason::default() };
    let plan =
        planning::next_season(before, get(before, "season/season-02"), &wanted, instant(NOW));
    let plan = plan.unwrap();
    let edit = planning::chosen_edit(&plan);
    let mut errors = checks::findings(before, &edit, instant(NOW));
    errors.retain(|finding| finding.severity == Severity::Error);
    assert_eq!(errors, []);
    (plan, before.edited(&edit))
}

#[test]
fn the_shop_and_the_challenges_open_with_the_new_season() {
    let (plan, after) = planned(&vanguard(), &[]);
    let opening = extents(&after, "season/season-04")[0].start;
    assert_eq!(opening.format("%A").to_string(), "Saturday");
    let weekly =
        plan.iter().filter(|copy| matches!(copy.source.kind, Kind::Challenge | Kind::Rotation));
    let starts =
        weekly.map(|copy| after.first_window(&copy.manifest, Span::ALWAYS).unwrap().extent.start);
    assert_eq!(starts.collect::<Vec<_>>(), [opening; 4]);
}

#[test]
fn every_sort_of_series_opens_with_any_season_but_a_weekend_keeps_its_days() {
    let during = |reference, mut schedule: Value| {
        schedule["zone"] = "UTC".into();
        schedule["during"] = "season/s-09".into();
        manifest(reference, json!({ "schedule": schedule }))
    };
    let fortnightly = json!({ "type": "rrule", "start": "2027-01-01T00:00", "rule": "FREQ=WEEKLY;INTERVAL=2;COUNT=6", "duration": "P14D" });
    let before = live_year(&[
        during("event/fortnightly", fortnightly),
        during("event/monthly", json!({ "type": "cron", "cron": "0 0 1 * *", "duration": "P1M" })),
        during(
            "event/weekend",
            json!({ "type": "cron", "cron": "0 0 * * FRI", "duration": "P3D" }),
        ),
    ]);
    for day in 11..=31 {
        let start = format!("2027-05-{day}T09:30");
        let wanted = NextSeason { start: start.parse().ok(), ..NextSeason::default() };
        let plan = planning::next_season(&before, season(&before), &wanted, instant(NOW)).unwrap();
        let after = before.edited(&planning::chosen_edit(&plan));
        for copy in ["event/s-10-fortnightly", "event/s-10-monthly", "rotation/s-10-shop"] {
            assert_eq!(extents(&after, copy)[0].start, instant(&format!("{start}Z")), "{copy}");
        }
        assert_eq!(get(&after, "event/s-10-weekend").json()["schedule"]["cron"], "0 0 * * FRI");
    }
}

#[test]
fn whatever_is_unticked_no_copy_names_the_old_season_or_is_on_the_air_for_good() {
    let before = vanguard();
    let sources: Vec<_> = planned(&before, &[]).0.into_iter().map(|copy| copy.source).collect();
    for unticked in &sources[1..] {
        let (plan, after) = planned(&before, &[&unticked.to_string()]);
        for copy in plan.iter().filter(|copy| copy.chosen).map(|copy| &copy.manifest) {
            let old = copy.links().iter().filter(|link| sources.contains(&link.target));
            assert_eq!(old.count(), 0, "{} without {unticked}", copy.reference);
            assert!(!after.is_always_available(copy), "{} without {unticked}", copy.reference);
        }
    }
}

#[test]
fn what_goes_with_an_unticked_copy_is_said() {
    let before = vanguard();
    let copy = |unticked: &str, source: &str| {
        let plan = planned(&before, &[unticked]).0;
        plan.into_iter().find(|copy| copy.source.to_string() == source).unwrap()
    };
    let offer = copy("rotation/s2-shop", "offer/bobble-hat");
    assert!(offer.is_blocked && !offer.chosen);
    assert_eq!(offer.notes, ["It takes its turns in Cold Front Shop, which is not copied."]);

    let challenge = copy("battlePass/season-02", "challenge/s2-giant-slayer");
    assert!(challenge.chosen && challenge.manifest.json()["spec"]["pass"].is_null());
    assert_eq!(
        challenge.notes,
        ["Its XP counts towards no pass, as Cold Front Pass is not copied."]
    );

    let shop = copy("offer/bobble-hat", "rotation/s2-shop");
    assert_eq!(
        shop.manifest.json()["spec"]["slots"],
        json!([["offer/season-04-icebreaker-shield"], ["offer/season-04-snowblind-goggles"]])
    );
    assert_eq!(shop.notes, ["It goes round without Bobble Hat."]);
}

#[test]
fn copies_have_names_of_their_own_and_do_not_pile_up_seasons() {
    let (_, after) = planned(&vanguard(), &[]);
    assert_eq!(get(&after, "event/season-04-s2-patch-party").name, "Patch Party (Season 4)");
    assert_eq!(get(&after, "rotation/season-04-s2-shop").name, "Season 4 Shop");
    let fourth = get(&after, "season/season-04");
    let again =
        planning::next_season(&after, fourth, &NextSeason::default(), instant(NOW)).unwrap();
    assert!(again.iter().any(|copy| copy.manifest.name == "Patch Party (Season 5)"));
}

#[test]
fn a_copy_keeps_its_translations_and_leaves_its_store_skus() {
    let translations = json!({ "de": { "name": "Hut" } });
    let spec = json!({ "items": [{ "item": "hat" }], "skus": { "steam": ["hat"] } });
    let before = live_year(&[manifest(
        "offer/weekly",
        json!({ "translations": translations, "spec": spec }),
    )]);
    let plan =
        planning::next_season(&before, season(&before), &NextSeason::default(), instant(NOW));
    let copy = plan.unwrap().into_iter().find(|copy| copy.source.id.as_str() == "weekly").unwrap();
    assert_eq!(copy.manifest.json()["spec"], json!({ "items": [{ "item": "hat" }] }));
    assert_eq!(copy.manifest.json()["translations"], translations);
    assert_eq!(copy.notes, ["Its store SKUs are not copied. Give it its own."]);
}

#[test]
fn a_seasons_gift_is_copied_but_its_news_and_its_codes_only_if_staff_choose() {
    let opening = |reference, spec: Value| {
        let schedule = json!({ "type": "relative", "to": "season/s-09", "startDay": 1 });
        manifest(reference, json!({ "schedule": schedule, "spec": spec }))
    };
    let rewards = json!([{ "item": "gems" }]);
    let codes = [almanac_manifests::kinds::CodeId(1)];
    let before = live_year(&[
        opening("gift/coded", json!({ "rewards": rewards, "codes": codes })),
        opening("gift/welcome", json!({ "rewards": rewards })),
        opening("news/welcome", json!({ "body": "Hello" })),
    ]);
    let plan =
        planning::next_season(&before, season(&before), &NextSeason::default(), instant(NOW));
    let plan = plan.unwrap();
    let copies = plan.iter().filter(|copy| matches!(copy.source.kind, Kind::Gift | Kind::News));
    assert_eq!(Vec::from_iter(copies.map(|copy| copy.chosen)), [false, true, false]);
}
