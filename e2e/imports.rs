//! Importing a calendar.

use serde_json::json;

use crate::support::{Almanac, DEV};

const CALENDAR: &str = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n\
    BEGIN:VEVENT\r\nUID:siege-hour\r\nSUMMARY:Siege Hour\r\n\
    DTSTART:20900816T180000\r\nDTEND:20900816T190000\r\nEND:VEVENT\r\n\
    BEGIN:VEVENT\r\nUID:broken\r\nSUMMARY:Broken\r\nDTSTART:soon\r\nEND:VEVENT\r\n\
    END:VCALENDAR\r\n";

#[test]
fn a_calendar_becomes_a_change_whose_local_windows_reach_the_timeline_and_the_snapshot() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let import =
        |query: &str| editor.send("POST", &format!("{DEV}/imports?{query}"), CALENDAR.as_bytes());
    assert_eq!(import("filename=plan.ics").problem(422)["findings"][0]["path"], "/zone");

    let imported = import("filename=plan.ics&zone=local").expect(201);
    assert_eq!(imported.json()["title"], "Import plan.ics");
    assert_eq!(imported.json()["rejected"][0]["row"], 9);
    for step in ["submit", "publish"] {
        editor.post(&format!("{}/{step}", imported.header("location")), &json!({})).expect(200);
    }

    let timeline =
        editor.list(&format!("{DEV}/timeline?from=2090-08-01T00:00Z&to=2090-09-01T00:00Z"));
    let window = json!({
        "ref": "event/siege-hour", "name": "Siege Hour", "key": "2090-08-16T18:00",
        "localStart": "2090-08-16T18:00", "localEnd": "2090-08-16T19:00",
        "start": "2090-08-16T04:00:00Z", "end": "2090-08-17T07:00:00Z", "zone": "local",
    });
    assert_eq!(timeline, [window]);
    let snapshot = editor.get(&format!("{DEV}/snapshot?at=2090-08-16T12:00Z")).expect(200).json();
    assert_eq!(snapshot["live"]["conditional"], json!(["event/siege-hour"]));
    assert_eq!(snapshot["windows"][0]["localStart"], "2090-08-16T18:00");
    assert_eq!(import("zone=local").expect(201).json()["diff"], json!([]), "nothing is duplicated");
}
