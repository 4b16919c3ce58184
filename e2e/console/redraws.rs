//! What a page keeps while colleagues work and answers are slow.

use std::fs;

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, PROD, event, scratch};

fn open(server: &Almanac, who: &str, page: &str) -> Browser {
    let browser = Browser::open(&format!("{}/g/vanguard/{page}", server.url));
    browser.click(who);
    browser
}

fn draft(server: &Almanac, environment: &str) -> Value {
    let editor = server.api("editor");
    let open = editor.list(&format!("{environment}/changes?state=draft"));
    editor.get(&format!("/v1/changes/{}", open[0]["id"].as_str().unwrap())).expect(200).json()
}

fn remove(server: &Almanac, reference: &str) {
    let change = server.approved(DEV, &json!({ "title": "Remove", "remove": [reference] }));
    server.api("editor").post(&format!("{change}/publish"), &json!({})).expect(200);
}

#[test]
fn compare_keeps_its_ticks_and_focus_and_never_widens_them_to_everything() {
    let server = Almanac::demo();
    server.publish(DEV, &[event("b"), event("c")]);
    let browser = open(&server, "Editor", "dev/compare?baseRelease=0");
    browser.click("Take the event “Event b”");
    server.publish(DEV, &[event("a")]);
    browser.see("They differ in 3 manifests.");
    browser.see("Roll back 1 manifest to release 0");
    let ticked = "return [...document.querySelectorAll('main input:checked')]
        .map(tick => [tick.parentElement.innerText.trim(), tick === document.activeElement])";
    assert_eq!(browser.evaluate(ticked, &Value::Null), json!([["Take the event “Event b”", true]]));

    remove(&server, "event/b");
    browser.see("Nothing that you ticked differs any more.");
    assert_eq!(browser.value_of("Its release"), "0");
    assert_eq!(browser.count("//button[starts-with(., 'Roll back')]"), 0);
    browser.click("Clear the ticks");
    browser.see("Roll back everything to release 0");
}

#[test]
fn a_list_keeps_the_focus_on_its_row_and_its_rows_through_an_outage() {
    let server = Almanac::demo();
    server.publish(DEV, &[event("a")]);
    server.publish(DEV, &[event("b")]);
    let browser = open(&server, "Admin", "dev/releases");
    browser.keys_at("//tr[td/strong = '1']//button", &Key::Shift.to_string());
    server.publish(DEV, &[event("c")]);
    browser.text_at("//tr[td/strong = '2']//button");
    let row = "return document.activeElement.closest('tr')?.querySelector('strong').innerText";
    assert_eq!(browser.evaluate(row, &Value::Null), "1");

    browser.go_to_page("Log");
    browser.click("Raw entry");
    browser.see("The proof that it is in the signed log");
    server.approved(DEV, &json!({ "title": "Latecomer", "put": [event("d")] }));
    browser.see("Latecomer");
    let outage = "const send = fetch;
        window.fetch = (request) => request.url.includes('/log?') ? Promise.reject(new TypeError()) : send(request);";
    browser.evaluate(outage, &Value::Null);
    server.publish(DEV, &[event("e")]);
    browser.see("Almanac could not be reached.");
    assert_eq!(browser.count("//tr[@class = 'raw']"), 1);
}

#[test]
fn undo_on_the_timeline_takes_back_its_own_step_and_no_later_edit() {
    let server = Almanac::demo();
    server.publish(DEV, &[event("gala")]);
    let browser = open(&server, "Editor", "dev/timeline?from=2090-02-20&zoom=month");
    let a_day_later = format!("{}{}", Key::Right, Key::Enter);
    let edit_elsewhere = |edit: fn(&mut Value)| {
        let draft = draft(&server, DEV);
        let mut gala = draft["put"][0].clone();
        edit(&mut gala);
        let path = format!("/v1/changes/{}", draft["id"].as_str().unwrap());
        let body = json!({ "put": [gala] }).to_string();
        let editor = server.api("editor").header("content-type", "application/json");
        editor.send("PATCH", &path, body.as_bytes()).expect(200);
    };

    // The page is slow to learn of the draft that the first move opens.
    let bar = "//button[@data-window = 'event/gala@2090-03-01T10:00']";
    browser.text_at(bar);
    browser.hold_requests("GET /v1/changes/");
    browser.keys_at(bar, &a_day_later);
    browser.see("Review change");
    browser.keys_at_the_focus(&a_day_later);
    browser.see("is now Fri 3 Mar 2090");
    browser.release_requests();

    edit_elsewhere(|gala| {
        gala["description"] = "Fireworks".into();
        gala["schedule"]["duration"] = "P9D".into();
    });
    browser.click("Undo");
    browser.see("back where it was");
    let mut expected = event("gala");
    expected["description"] = "Fireworks".into();
    expected["schedule"]["duration"] = "P9D".into();
    expected["schedule"]["start"] = "2090-03-02T10:00".into();
    assert_eq!(draft(&server, DEV)["put"][0], expected);

    browser.keys_at(
        "//button[contains(@aria-label, '2 Mar 2090')][contains(@aria-label, '11 Mar 2090')]",
        &a_day_later,
    );
    browser.see("is now Fri 3 Mar 2090");
    edit_elsewhere(|gala| gala["schedule"]["start"] = "2090-03-08T10:00".into());
    browser.click("Undo");
    browser.see("Its schedule has been edited since");
    assert_eq!(draft(&server, DEV)["put"][0]["schedule"]["start"], "2090-03-08T10:00");
}

#[test]
fn saving_a_tie_in_waits_for_its_picture() {
    let server = Almanac::demo();
    let folder = scratch();
    let tie_in = server.api("editor").list(&format!("{PROD}/manifests?kind=tieIn")).remove(0);
    let pictures = |manifest: &Value| manifest["spec"]["artwork"].as_array().map_or(0, Vec::len);
    let page = format!("prod/edit/{}", tie_in["ref"].as_str().unwrap());
    let browser = open(&server, "Editor", &page);
    browser.fill("Description", "With a new picture");
    fs::write(folder.path().join("new.gif"), super::tie_ins::GIF).unwrap();
    browser.hold_requests("POST .*/artwork$");
    browser.attach("Add a picture", &folder.path().join("new.gif"));
    browser.see("A picture is still being uploaded.");
    browser.see_disabled("Save");
    browser.see_disabled("Save and review");
    browser.release_requests();
    browser.click("Save");
    browser.see("Everything is saved.");
    assert_eq!(pictures(&draft(&server, PROD)["put"][0]), pictures(&tie_in["manifest"]) + 1);
}

#[test]
fn what_is_typed_during_a_first_save_or_just_before_a_reload_is_kept() {
    let server = Almanac::demo();
    let browser = open(&server, "Editor", "prod/edit/battlePass/season-01");
    browser.fill("Tier 2 XP", "4321");
    browser.reload();
    browser.see("Your unsaved work from earlier is back.");
    assert_eq!(browser.value_of("Tier 2 XP").replace(',', ""), "4321");

    browser.go(&format!("{}/g/vanguard/dev/new/event", server.url));
    browser.fill("Name", "Gala");
    browser.hold_requests("POST .*/changes$");
    browser.click("Save");
    browser.wait_for_a_held_request();
    browser.fill("Name", "Grand gala");
    browser.release_requests();
    browser.see("Edit Gala");
    assert_eq!([browser.value_of("Name"), browser.value_of("Id")], ["Grand gala", "gala"]);
}

#[test]
fn a_reading_that_names_a_change_just_published_gets_the_catalogue() {
    let server = Almanac::demo();
    let editor = server.api("editor");
    let published = server.publish(DEV, &[event("gala")]);
    let id = published["id"].as_str().unwrap();
    let span = "from=2090-01-01T00:00:00Z&to=2091-01-01T00:00:00Z";
    for path in [
        "manifests?",
        "manifests/event/gala?",
        "manifests/event/gala/uses?",
        &format!("timeline?{span}&"),
    ] {
        let plain =
            editor.get(&format!("{DEV}/{}", path.trim_end_matches(['?', '&']))).expect(200).json();
        assert_eq!(editor.get(&format!("{DEV}/{path}change={id}")).expect(200).json(), plain);
    }
    editor
        .post(&format!("{DEV}/checks"), &json!({ "put": [event("fair")], "change": id }))
        .expect(200);
    let preview = json!({
        "schedule": event("gala")["schedule"], "from": "2090-01-01T00:00:00Z", "to": "2091-01-01T00:00:00Z",
        "game": "vanguard", "environment": "dev", "change": id,
    });
    editor.post("/v1/schedules/preview", &preview).expect(200);
    editor.get(&format!("{PROD}/manifests?change={id}")).problem(422);
}
