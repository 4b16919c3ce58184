use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV};

/// A season from 1 January 2040 to 31 March, with a pass of one tier.
fn first_season(server: &Almanac) {
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2040-01-01T00:00", "duration": "P90D" });
    server.publish(DEV, &[
        json!({ "kind": "season", "id": "s1", "name": "Season 1", "schedule": schedule }),
        json!({ "kind": "battlePass", "id": "s1", "name": "Season 1 Pass", "spec": { "season": "s1", "xpPerTier": 1000, "tiers": [{}] } }),
        json!({ "kind": "item", "id": "credits", "name": "Credits", "spec": { "type": "currency" } }),
        json!({ "kind": "item", "id": "cloak", "name": "Winter Cloak", "spec": { "type": "cosmetic" } }),
    ]);
}

fn published(server: &Almanac, reference: &str) -> Value {
    server.api("editor").get(&format!("{DEV}/manifests/{reference}")).expect(200).json()["manifest"]
        .clone()
}

fn publish_the_draft(browser: &Browser) {
    for button in ["Submit", "Publish", "Publish to dev"] {
        browser.click(button);
    }
    browser.see("Game servers have it");
}

#[test]
fn a_season_is_planned_with_its_pass_and_a_weekly_event_and_then_seen_in_the_time_machine() {
    let server = Almanac::demo();
    first_season(&server);
    let page = |page: &str| format!("{}/g/vanguard/dev/{page}", server.url);
    let browser = Browser::open(&page("catalogue/season/s1"));
    browser.click("Editor");
    browser.click("Plan next season");
    browser.fill("Name", "Thaw");
    browser.see("Thaw Pass");
    browser.see("Sat 31 Mar 2040, 00:00 to Fri 29 Jun 2040, 00:00 UTC");
    browser.click("Add to my draft");
    browser.see("Plan Thaw");

    // As if copied from a spreadsheet, with one slip.
    browser.go(&page("edit/battlePass/s2"));
    let cell = "//input[@aria-label = 'Tier 1 XP']";
    browser.click_at(cell);
    let table = "Tier\tXP\tFree\tPremium\n1\t500\t100 Credits\t\n2\t1,500\t\tWintr Cloak\n";
    browser.evaluate("await navigator.clipboard.writeText(input)", &table.into());
    browser.keys_at(cell, &format!("{}v", Key::Control));
    browser.see("2,000 XP for 2 tiers");
    browser.see("No one item is called “Wintr Cloak”");
    browser.fill("Tier 2 Premium", &format!("Winter Cloak{}", Key::Tab));
    browser.see("The checks find nothing wrong.");
    browser.click("Save");
    browser.see("Everything is saved.");

    browser.go(&page("new/event?start=2040-04-06T18:00&end=2040-04-07T18:00&zone=UTC"));
    browser.fill("Name", "Raid Night");
    browser.click("Weekly");
    browser.see("Fridays at 18:00 UTC");
    browser.click("Save");
    browser.see("Everything is saved.");

    browser.go(&page("timeline?from=2040-04-02&zoom=month"));
    let day = browser.width_of("//*[@class = 'ruler']") / 35.0;
    browser.drag("//button[starts-with(@data-window, 'event/raid-night@2040-04-13T18:00')]", day);
    browser.click("All of them");
    browser.see("Saturdays at 18:00 UTC");
    browser.click("Review draft");
    publish_the_draft(&browser);
    let tiers = json!([
        { "xp": 500, "free": [{ "item": "credits", "quantity": 100 }] },
        { "xp": 1500, "premium": [{ "item": "cloak" }] },
    ]);
    assert_eq!(published(&server, "battlePass/s2")["spec"]["tiers"], tiers);

    browser.go_to_page("Timeline");
    browser.type_into("At", "041520400900AM");
    browser.see("What game servers will get on 15 Apr 2040");
    browser.text_at("//tr[th = 'Events']/td[normalize-space() = 'Raid Night']");
    browser.see("day 16");
}

#[test]
fn extending_a_season_shifts_the_followers_that_are_ticked() {
    let server = Almanac::demo();
    first_season(&server);
    let dated = |kind: &str, name: &str, start: &str| {
        let schedule = json!({ "type": "once", "zone": "UTC", "start": start, "duration": "P30D" });
        json!({ "kind": kind, "id": name, "name": name, "schedule": schedule })
    };
    server.publish(
        DEV,
        &[
            dated("season", "Thaw", "2040-03-31T00:00"),
            dated("event", "Opening", "2040-04-01T00:00"),
            dated("event", "Halloween", "2040-10-15T00:00"),
        ],
    );
    let browser = Browser::open(&format!("{}/g/vanguard/dev/catalogue/season/s1", server.url));
    browser.click("Editor");
    browser.click("Extend this season");
    browser.fill("Days to add", "10");
    browser.see("to Tue 10 Apr 2040, 00:00 UTC");
    browser.click("Opening");
    browser.see("3 edits.");
    browser.click("Add to my draft");
    publish_the_draft(&browser);
    let starts = ["season/Thaw", "event/Opening", "event/Halloween"]
        .map(|name| published(&server, name)["schedule"]["start"].clone());
    assert_eq!(starts, ["2040-04-10T00:00", "2040-04-11T00:00", "2040-10-15T00:00"]);
}

/// A shop that opens with the first season, on Sundays, and skips its third week.
fn first_shop(server: &Almanac) {
    let offer = |id: &str| json!({ "kind": "offer", "id": id, "name": id, "spec": { "items": [{ "item": "cloak" }] } });
    let schedule = json!({
        "type": "cron", "zone": "UTC", "cron": "0 0 * * SUN", "duration": "P7D", "during": "season/s1",
        "except": ["2040-01-15T00:00"],
    });
    let slots = json!({ "slots": [["offer/Hat"], ["offer/Scarf"]] });
    let shop = json!({ "kind": "rotation", "id": "shop", "name": "Shop", "schedule": schedule, "spec": slots });
    server.publish(DEV, &[offer("Hat"), offer("Scarf"), shop]);
}

/// The windows in which an offer is on sale, in January 2040 and the days before.
fn sale_windows(server: &Almanac, offer: &str) -> Vec<Value> {
    let address = format!("{DEV}/timeline?from=2039-12-20T00:00Z&to=2040-01-31T00:00Z");
    let windows = server.api("editor").get(&address).expect(200).json()["items"].clone();
    let own = windows.as_array().unwrap().iter().filter(|window| window["ref"] == offer);
    own.map(|window| window["start"].clone()).collect()
}

fn editor_at(server: &Almanac, page: &str) -> Browser {
    let browser = Browser::open(&format!("{}/g/vanguard/dev/{page}", server.url));
    browser.click("Editor");
    browser
}

#[test]
fn an_extension_shows_each_window_that_moves_and_no_other() {
    let server = Almanac::demo();
    first_season(&server);
    first_shop(&server);
    let schedule =
        json!({ "type": "relative", "to": "season/s1", "startDay": 45, "duration": "P3D" });
    server.publish(
        DEV,
        &[json!({ "kind": "event", "id": "party", "name": "Party", "schedule": schedule })],
    );
    let browser = editor_at(&server, "catalogue/season/s1");
    browser.click("Extend this season");
    let moved = |name: &str| format!("//ul[contains(@class, 'moves')]/li[p/strong = '{name}']");
    let pass = browser.text_at(&moved("Season 1 Pass"));
    assert!(pass.contains("to Sat 31 Mar 2040") && pass.contains("to Sat 7 Apr 2040"), "{pass}");
    let offer = browser.text_at(&moved("Hat"));
    assert!(offer.contains("A new window") && offer.contains("Sun 1 Apr 2040"), "{offer}");
    assert_eq!(browser.count(&moved("Party")) + browser.count(&moved("Scarf")), 0);
}

#[test]
fn unticking_the_shop_unticks_its_offers_until_it_is_ticked_again() {
    let server = Almanac::demo();
    first_season(&server);
    first_shop(&server);
    let browser = editor_at(&server, "catalogue/season/s1");
    browser.click("Plan next season");
    browser.see("Saturdays at 00:00 UTC");
    browser.see("5 edits.");
    browser.click("Shop (Season 2)");
    browser.see("It takes its turns in Shop, which is not copied.");
    browser.see("2 edits.");
    browser.click("Shop (Season 2)");
    browser.see("5 edits.");
    browser.click("Hat (Season 2)");
    browser.see("It goes round without Hat.");
    browser.click("Add to my draft");
    publish_the_draft(&browser);
    assert_eq!(
        published(&server, "rotation/s2-shop")["spec"]["slots"],
        json!([["offer/s2-Scarf"]])
    );
}

#[test]
fn pasted_rows_go_to_their_tiers_and_a_half_typed_cell_outlasts_a_reload() {
    let server = Almanac::demo();
    first_season(&server);
    let browser = editor_at(&server, "edit/battlePass/s1");
    let paste = |table: &str| {
        let cell = "//input[@aria-label = 'Tier 1 XP']";
        browser.click_at(cell);
        browser.evaluate("await navigator.clipboard.writeText(input)", &table.into());
        browser.keys_at(cell, &format!("{}v", Key::Control));
    };
    paste("Tier\tXP\n3\t300\n5\t500\nTotal\t800\n");
    browser.see("Row 4: it is a total, and not a tier.");
    browser.see("1,000 XP for 1 tier");
    browser.click("Paste the rest");
    browser.see("3,800 XP for 5 tiers");
    assert_eq!(browser.value_of("Tier 5 XP"), "500");

    paste("Tier\tXP\n1\t100\n2\t200\n");
    browser.see("2,100 XP for 5 tiers");
    browser.click("Remove the tiers after 2");
    browser.see("300 XP for 2 tiers");

    browser.fill("Tier 2 Free", "100 Credits; Winter Cl");
    assert_eq!(browser.value_of("Tier 2 Free"), "100 Credits; Winter Cl");
    browser.reload();
    browser.text_at("//datalist/option[@value = 'Credits']");
    assert_eq!(browser.value_of("Tier 2 Free"), "100 × Credits; Winter Cl");
}

#[test]
fn a_rotation_keeps_its_turns_and_its_skipped_week_on_the_timeline_and_in_the_editor() {
    let server = Almanac::demo();
    first_season(&server);
    first_shop(&server);
    let browser = editor_at(&server, "timeline?from=2040-01-02&zoom=month");
    let day = browser.width_of("//*[@class = 'ruler']") / 35.0;
    browser.drag("//button[starts-with(@data-window, 'rotation/shop@2040-01-22T00:00')]", -day);
    browser.click("All of them");
    browser.see("Saturdays at 00:00 UTC");
    browser.click("Review draft");
    publish_the_draft(&browser);
    assert_eq!(
        sale_windows(&server, "offer/Hat"),
        ["2039-12-31T00:00:00Z", "2040-01-21T00:00:00Z"]
    );

    browser.go(&format!("{}/g/vanguard/dev/edit/rotation/shop", server.url));
    browser.type_into("Starts at", "0930AM");
    browser.see("Saturdays at 09:30 UTC");
    browser.click("Save");
    browser.see("Everything is saved.");
    browser.click("Review draft");
    publish_the_draft(&browser);
    assert_eq!(
        sale_windows(&server, "offer/Hat"),
        ["2039-12-31T09:30:00Z", "2040-01-21T09:30:00Z"]
    );
}

#[test]
fn days_that_are_not_a_whole_number_above_zero_are_named_as_such() {
    let demo = Almanac::demo();
    let browser =
        Browser::open(&format!("{}/g/vanguard/prod/catalogue/season/season-03", demo.url));
    browser.click("Editor");
    browser.click("Extend this season");
    for days in ["-3", "1.5"] {
        browser.fill("Days to add", "7");
        browser.text_at("//main[not(contains(., 'whole number of days'))]");
        browser.fill("Days to add", days);
        browser.see("whole number of days, 1 or more");
    }
}
