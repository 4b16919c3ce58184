use tempfile::TempDir;

use super::browser::Browser;
use crate::support::Almanac;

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
    browser.attach("Calendar file", &file);
    browser.choose("Time zone", "Each player’s local time");
    browser.click("Import");
    browser.see("holds 2 events");
    browser.see("Line 15");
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

    browser.click("Catalogue");
    browser.click(MARKUP);
    browser.see("History");
    shows_markup_as_text();
    browser.click("Log");
    browser.see("published release 1");
    shows_markup_as_text();
}
