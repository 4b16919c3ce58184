use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::paging::crowd;
use crate::support::{Almanac, DEV, PROD, eventually};

fn event(id: &str, name: &str, schedule: &Value) -> Value {
    json!({ "kind": "event", "id": id, "name": name, "schedule": schedule })
}

fn weekends() -> Value {
    let schedule = json!({ "type": "cron", "zone": "America/Los_Angeles", "cron": "0 10 * * FRI", "duration": "P2D" });
    event("xp", "Double XP", &schedule)
}

fn siege() -> Value {
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2040-03-20T00:00", "duration": "P5D" });
    event("siege", "Siege", &schedule)
}

/// Opens the timeline as an editor, on the five weeks from 5 March 2040. Returns the browser, and
/// the width of a day in pixels.
fn open_march(server: &Almanac) -> (Browser, f64) {
    let browser = Browser::open(&format!(
        "{}/g/vanguard/dev/timeline?from=2040-03-05&zoom=month",
        server.url
    ));
    browser.click("Editor");
    let day = browser.width_of("//*[@class = 'ruler']") / 35.0;
    (browser, day)
}

fn bar(id: &str) -> String {
    format!("//button[@data-window = 'event/{id}']")
}

fn drafted_schedule(server: &Almanac) -> Value {
    let editor = server.api("editor");
    let open = editor.list(&format!("{DEV}/changes?open=true"));
    let draft = open[0]["id"].as_str().unwrap();
    editor.get(&format!("/v1/changes/{draft}")).expect(200).json()["put"][0]["schedule"].clone()
}

#[test]
fn dragging_a_window_of_a_series_moves_that_one_or_all_in_the_schedules_own_zone() {
    let server = Almanac::demo();
    server.publish(DEV, &[weekends()]);
    let (browser, day) = open_march(&server);

    // Clocks change in Los Angeles on the 11th, and a colleague publishes in mid-drag.
    browser.start_drag(&bar("xp@2040-03-09T10:00"), 3.0 * day);
    browser.see("Mon 12 Mar 2040, 10:00 to Wed 14 Mar 2040, 10:00 Los Angeles");
    server.publish(DEV, &[siege()]);
    browser.text_at(&bar("siege@2040-03-20T00:00"));
    browser.end_drag();
    browser.click("Only this one");
    browser.see("Saved to your draft");
    let moved = |key, start, end| json!([{ "key": key, "start": start, "end": end }]);
    assert_eq!(
        drafted_schedule(&server)["moved"],
        moved("2040-03-09T10:00", "2040-03-12T10:00", "2040-03-14T10:00")
    );

    browser.see("Review change");
    browser.drag(&bar("xp@2040-03-23T10:00"), day);
    browser.click("All of them");
    browser.see("Double XP is now: Saturdays at 10:00 Los Angeles");
    let schedule = drafted_schedule(&server);
    assert_eq!(schedule["cron"], "0 10 * * SAT");
    assert_eq!(
        schedule["moved"],
        moved("2040-03-10T10:00", "2040-03-13T10:00", "2040-03-15T10:00")
    );

    browser.see("Saturdays at 10:00 Los Angeles");
    browser.text_at("//section[@aria-label = 'Selected window']//td[. = '24 Mar 10:00']");
    browser.click("Skip this one");
    browser.see("Double XP skips Sat 24 Mar 2040");
    assert_eq!(drafted_schedule(&server)["except"], json!(["2040-03-24T10:00"]));
    browser.click("Undo");
    browser.see("back where it was");
    assert_eq!(drafted_schedule(&server), schedule);
}

#[test]
fn keys_resize_a_window_aloud_and_dragging_an_empty_stretch_opens_the_editor() {
    let server = Almanac::demo();
    server.publish(DEV, &[siege()]);
    let (browser, day) = open_march(&server);
    let siege = bar("siege@2040-03-20T00:00");

    browser.keys_at(&siege, &format!("{}{}", Key::Left, Key::Escape));
    browser.text_at("//*[@aria-live][. = 'Cancelled.']");
    browser.keys_at(&siege, &format!("{}{}{}", Key::Shift, Key::Right, Key::Right));
    browser.text_at(
        "//*[@aria-live][starts-with(., 'Tue 20 Mar 2040, 00:00 to Tue 27 Mar 2040, 00:00 UTC')]",
    );
    browser.keys_at_the_focus(&Key::Enter.to_string());
    browser.see("Saved to your draft");
    let expected =
        json!({ "type": "once", "zone": "UTC", "start": "2040-03-20T00:00", "duration": "P7D" });
    assert_eq!(drafted_schedule(&server), expected);

    // The focus has followed the window into the draft.
    browser.see("Review change");
    browser.keys_at_the_focus(&format!("{}{}", Key::Right, Key::Enter));
    browser.see("Siege is now Wed 21 Mar 2040, 00:00 to Wed 28 Mar 2040, 00:00 UTC");

    browser.click("Week");
    browser.see("19 Mar 2040 to 25 Mar 2040");
    browser.drag("//section[header/h2 = 'Themes']/div", 5.0 * day);
    let address = eventually("the editor", || {
        Some(browser.address()).filter(|address| address.contains("/new/"))
    });
    assert!(
        address.ends_with("/new/theme?start=2040-03-22T12:00&end=2040-03-23T12:00&zone=UTC"),
        "{address}"
    );
}

#[test]
fn a_move_is_refused_while_the_one_before_it_is_being_saved() {
    let server = Almanac::demo();
    server.publish(DEV, &[siege(), weekends()]);
    let (browser, _) = open_march(&server);
    let hold_writes = "const send = fetch, released = new Promise(go => window.release = go);
        window.fetch = async (request, options) => {
            if ((request.method ?? 'GET') !== 'GET') { document.body.dataset.held = ''; await released; }
            return send(request, options);
        };";
    browser.evaluate(hold_writes, &Value::Null);
    let a_day_later = format!("{}{}", Key::Right, Key::Enter);

    browser.keys_at(&bar("siege@2040-03-20T00:00"), &a_day_later);
    browser.text_at("//body[@data-held]");
    browser.keys_at(&bar("xp@2040-03-09T10:00"), &a_day_later);
    browser.see("The last edit is still being saved.");
    browser.evaluate("release()", &Value::Null);
    browser.see("Saved to your draft");
    assert_eq!(drafted_schedule(&server)["start"], "2040-03-21T00:00");
}

#[test]
fn the_time_machine_shows_an_instant_for_an_audience_and_the_past_as_it_really_was() {
    let server = Almanac::demo();
    let mut console_only = siege();
    console_only["audience"] = json!({ "platforms": ["xbox"] });
    let settings = json!({ "kind": "settings", "id": "vanguard", "name": "Settings", "spec": { "platforms": ["pc", "xbox"] } });
    let lasting = |name| {
        event("fair", name, &json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" }))
    };
    server.publish(DEV, &[settings, console_only, lasting("Old Fair")]);
    let then = server.api("editor").get(&format!("{DEV}/releases/1")).json()["publishedAt"].clone();
    server.publish(DEV, &[lasting("New Fair")]);
    let (browser, day) = open_march(&server);
    let events = |names: &str| {
        browser.text_at(&format!("//tr[th = 'Events']/td[normalize-space() = '{names}']"))
    };

    browser.drag("//*[@role = 'slider']", 16.0 * day);
    browser.see("What game servers will get on 2");
    events("New Fair Siege (some players)");
    browser.choose("Platform", "xbox");
    events("New Fair Siege");
    browser.keys_at("//*[@role = 'slider']", &Key::PageUp.to_string());
    events("New Fair");
    browser.choose("Platform", "pc");
    browser.text_at("//*[@data-windows = '1']");
    browser.click("Calendar");
    browser.see("All month");

    browser.go(&format!("{}/g/vanguard/dev/servers?at={}", server.url, then.as_str().unwrap()));
    browser.see("What game servers really got");
    events("Old Fair");
    browser.click("Back to now");
    events("New Fair");
}

#[test]
fn a_pan_slides_the_bars_that_stay_in_view_and_draws_them_where_a_fresh_page_would() {
    let server = Almanac::demo();
    server.publish(DEV, &[weekends(), siege()]);
    let (browser, day) = open_march(&server);
    browser.text_at(&bar("siege@2040-03-20T00:00"));
    let siege = "document.querySelector('[data-window^=\"event/siege\"]')";
    browser.evaluate(&format!("window.siege = {siege}"), &Value::Null);
    browser.drag("//*[@class = 'ruler']", -10.0 * day);
    browser.text_at(&bar("xp@2040-04-13T10:00"));
    assert_eq!(browser.evaluate(&format!("return window.siege === {siege}"), &Value::Null), true);

    eventually("the address has the new dates", || {
        browser.address().contains("from=2040-03-1").then_some(())
    });
    let places = || {
        let script = "return [...document.querySelectorAll('.window')]
            .map(bar => [bar.ariaLabel, bar.getBoundingClientRect().left])";
        serde_json::from_value::<Vec<(String, f64)>>(browser.evaluate(script, &Value::Null))
            .unwrap()
    };
    let panned = places();
    browser.reload();
    browser.text_at(&bar("xp@2040-04-13T10:00"));
    let fresh = places();
    assert_eq!(panned.len(), fresh.len());
    for ((label, left), (fresh_label, fresh_left)) in panned.iter().zip(&fresh) {
        assert!(label == fresh_label && (left - fresh_left).abs() < 0.5, "{panned:?} {fresh:?}");
    }
}

#[test]
fn a_filter_makes_a_year_with_too_many_windows_fit() {
    let server = Almanac::demo();
    server.publish(DEV, &[crowd(), vec![siege()]].concat());
    let year = "timeline?from=2040-01-01&zoom=year";
    let browser = Browser::open(&format!("{}/g/vanguard/dev/{year}", server.url));
    browser.click("Editor");
    browser.see("filter by kind or by name");
    browser.fill("Find", "siege");
    browser.text_at("//*[@data-windows = '1']");
    browser.expect_refusals(422);
}

#[test]
fn the_windows_are_fetched_again_only_when_they_may_have_moved() {
    let server = Almanac::demo();
    let editor = server.api("editor");
    server.publish(DEV, &[siege()]);
    let changes = [DEV, PROD]
        .map(|place| server.approved(place, &json!({ "title": "XP", "put": [weekends()] })));
    let (browser, _) = open_march(&server);
    browser.text_at(&bar("siege@2040-03-20T00:00"));
    browser.see("Nothing starts or ends in the next five weeks.");
    let fetched = browser.requests_to("/timeline?");
    for change in &changes {
        let looks = browser.requests_to("/dev/stops");
        editor.post(&format!("{change}/comments"), &json!({ "text": "Fine" })).expect(201);
        eventually("the page looks again", || {
            (browser.requests_to("/dev/stops") > looks).then_some(())
        });
        browser.text_at("//*[@data-windows][@aria-busy = 'false']");
    }
    assert_eq!(browser.requests_to("/timeline?"), fetched);

    let stop = json!({ "ref": "event/siege", "reason": "A test" });
    editor.post(&format!("{DEV}/stops"), &stop).expect(201);
    browser.see("Siege · stopped");
}

#[test]
fn a_pan_over_a_crowded_lane_keeps_its_bars_and_lets_none_overlap() {
    let server = Almanac::demo();
    let single = |number: usize| {
        let start = format!("2040-03-{:02}T{:02}:00", 5 + number % 27, number % 11);
        let schedule = json!({ "type": "once", "zone": "UTC", "start": start, "duration": "PT8H" });
        event(&format!("e{number}"), &format!("Event {number}"), &schedule)
    };
    server.publish(DEV, &(0..600).map(single).collect::<Vec<_>>());
    let (browser, day) = open_march(&server);
    browser.text_at("//*[@data-windows = '600']");
    browser.evaluate("window.before = [...document.querySelectorAll('.window')]", &Value::Null);
    browser.drag("//*[@class = 'ruler']", -1.5 * day);
    browser.text_at("//*[@data-windows < 600]");

    let script = "const boxes = [...document.querySelectorAll('.window')].map(bar => bar.getBoundingClientRect());
        const overlaps = (one, other) => one !== other && one.top === other.top
            && one.left < other.right - 1 && other.left < one.right - 1;
        return {
            shareKept: before.filter(bar => bar.isConnected).length / before.length,
            overlap: boxes.some(one => boxes.some(other => overlaps(one, other))),
        }";
    let after = browser.evaluate(script, &Value::Null);
    assert!(after["shareKept"].as_f64().unwrap() > 0.7 && after["overlap"] == false, "{after}");
}
