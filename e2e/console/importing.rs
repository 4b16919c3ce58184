use tempfile::TempDir;

use super::browser::Browser;
use crate::support::{Almanac, DEV};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

const CALENDAR: &str = "\
BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:raid-hour
SUMMARY:Raid Hour
DTSTART:20400307T180000
DTEND:20400307T190000
END:VEVENT
BEGIN:VEVENT
UID:markup
SUMMARY:<img src=x onerror=alert(1)>
DTSTART;VALUE=DATE:20400308
DTEND;VALUE=DATE:20400312
END:VEVENT
BEGIN:VEVENT
UID:undated
SUMMARY:Some day
END:VEVENT
END:VCALENDAR
";

#[test]
fn an_imported_calendar_shows_on_the_timeline_and_markup_in_a_name_stays_text() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("spring.ics");
    std::fs::write(&file, CALENDAR).unwrap();
    let server = Almanac::demo();
    let browser = Browser::open(&server.url);
    let shows_markup_as_text = || {
        browser.see(MARKUP);
        assert_eq!(browser.count("//img"), 0);
    };

    browser.click("Editor");
    browser.choose("Environment", "dev");
    browser.see("Nothing published yet");
    browser.click("Import");
    browser.attach("File", &file);
    browser.choose("Time zone", "Each player’s local time");
    browser.see("Row 15");
    browser.see("local time");
    shows_markup_as_text();
    browser.click("Import 2 manifests");
    browser.see("holds 2 manifests");
    browser.click("Review the change");
    shows_markup_as_text();
    browser.click("Submit");
    browser.click("Publish");
    browser.click("Publish to dev");
    browser.see("This is release 1.");

    browser.click("See it on the timeline");
    browser.click("Raid Hour: Wed 7 Mar 2040, 18:00 to 19:00 local time");
    browser.see("Worldwide: Wed 7 Mar 2040, 04:00 to Thu 8 Mar 2040, 07:00 UTC");
    shows_markup_as_text();

    // The days in view, the selected window and the zone all survive a reload.
    browser.choose("Your time zone", "Asia/Tokyo");
    browser.reload();
    browser.see("Worldwide: Wed 7 Mar 2040, 13:00 to Thu 8 Mar 2040, 16:00 Tokyo");

    browser.go_to_page("Catalogue");
    browser.click(MARKUP);
    browser.see("History");
    shows_markup_as_text();
    browser.go_to_page("Log");
    browser.see("published release 1");
    shows_markup_as_text();
}

#[test]
fn the_wizard_asks_what_is_ambiguous_and_lets_columns_and_dates_be_corrected() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("seasons.csv");
    let table = "Our seasons\n\nName;Start;End;Lead-in\nOne;01/02/2090;01/05/2090;10\nTwo;01/05/2090;01/08/2090;\n";
    std::fs::write(&file, table).unwrap();
    let server = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/dev/import", server.url));
    browser.click("Editor");
    browser.attach("File", &file);
    browser.choose("Its rows are", "Seasons");
    browser.see("B4 (“01/02/2090”) can be read either way.");
    browser.see_disabled("Import");
    browser.click("The day");
    browser.see("names no time zone.");
    browser.choose("Time zone", "Europe/Berlin");
    browser.see("Column D (“Lead-in”) is not understood.");
    browser.click("Leave it out");
    browser.see("Each end is the next row's start");
    browser.choose("An end with no time is", "The last day");
    browser.see("is the last day, and is included");
    browser.choose("An end with no time is", "The day after the last");
    browser.choose("Column D holds", "Pre-season days");
    browser
        .text_at("//main[contains(., 'is not included') and not(contains(., 'Left out: column'))]");
    browser.click("Import 2 manifests");
    browser.click("Review the change");
    browser.see("Season · Two");

    let editor = server.api("editor");
    let change = editor.list(&format!("{DEV}/changes")).remove(0);
    let one = editor.get(&format!("/v1/changes/{}", change["id"].as_str().unwrap())).json()["put"]
        [0]
    .clone();
    assert_eq!(
        (&one["schedule"]["end"], &one["spec"]["preSeasonDays"]),
        (&"2090-05-01T00:00".into(), &10.into())
    );
    browser.go_to_page("Seasons");
    browser.text_at("//a[. = 'Excel'][contains(@href, 'manifests?format=xlsx') and contains(@href, 'kind=season')]");
}

#[test]
fn the_wizard_shows_what_a_revised_sheet_moves_and_drops_and_asks_nothing_twice() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("tasks.csv");
    let table = "Name,Objective,Start (UTC),Owner,Ticket\nScout,Find the camp,2090-01-06,QA,L-1\n\
                 Scout,Find the mine,2090-02-03,QA,L-2\nMedic,Heal ten,2090-02-14,Art,L-3\nPilot,Fly far,2090-03-01,Art,L-4\n";
    std::fs::write(&file, table).unwrap();
    let server = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/dev/import", server.url));
    browser.click("Editor");
    browser.choose("Its rows are", "Challenges");
    browser.attach("File", &file);
    browser.click("Leave out all 2 that are asked about");
    browser.click("Import 4 manifests");
    browser.see("holds 4 manifests");

    browser.attach("File", &file);
    browser.see("is open and already holds all this.");
    browser.see_disabled("Import");
    let editor = server.api("editor");
    let change = editor.list(&format!("{DEV}/changes")).remove(0);
    for step in ["submit", "publish"] {
        let route = format!("/v1/changes/{}/{step}", change["id"].as_str().unwrap());
        editor.post(&route, &serde_json::json!({})).expect(200);
    }

    std::fs::write(
        &file,
        table.replace("02-14", "02-20").replace("Pilot,Fly far,2090-03-01,Art,L-4\n", ""),
    )
    .unwrap();
    browser.attach("File", &file);
    browser.see("0 new, 1 moved, 0 edited, 2 unchanged");
    browser.see("1 no longer in the file");
    browser.click("Make it a new one");
    browser.see("2 no longer in the file");
    browser.click("Take it for challenge/medic");
    browser.click("Import 1 manifest");
    browser.see("holds 1 manifest");
}
