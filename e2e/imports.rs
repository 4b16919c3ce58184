//! Importing and exporting over HTTP, and the calendar feed.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use crate::support::{Almanac, DEV, PROD};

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
    assert_eq!(import("zone=local").expect(200).json()["unchanged"], 1, "nothing is duplicated");
}

#[test]
fn a_table_is_previewed_asked_about_and_then_opens_a_change_with_the_rows_that_can_be_read() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let size = demo.log_size();
    let table = "Name;Start;End;Owner\nGala;03/04/2090;05/04/2090;QA\nRaid;TBD;;QA\n";
    let import = |query: &str| {
        editor.send("POST", &format!("{DEV}/imports?zone=UTC&{query}"), table.as_bytes())
    };
    let findings = import("").problem(422)["findings"].clone();
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("column D (“Owner”) is not understood.")
    );
    let question = &findings[1];
    assert_eq!((&question["code"], &question["path"]), (&json!("question"), &json!("/dayOrder")));
    assert!(question["message"].as_str().unwrap().contains("B2 (“03/04/2090”)"));
    let preview = import("dayOrder=dayFirst&preview=true").expect(200).json();
    assert_eq!(
        (&preview["table"]["columns"][3]["field"], &preview["table"]["ends"]),
        (&json!(null), &json!("included"))
    );
    assert_eq!(demo.log_size(), size);

    let imported = import("dayOrder=dayFirst&columns=D:tags").expect(201).json();
    assert_eq!(
        (&imported["put"][0]["schedule"]["end"], &imported["put"][0]["tags"]),
        (&json!("2090-04-06T00:00"), &json!(["QA"]))
    );
    assert_eq!(imported["rejected"][0]["row"], 3);
    editor.send("POST", &format!("{DEV}/imports"), "a\n".repeat(200_002).as_bytes()).problem(413);
}

#[test]
fn a_second_import_knows_the_answers_the_rows_and_the_draft_of_the_first() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let colleague = demo.api("admin");
    let table = "Name,Start,Shuts,Owner\nRush,2090-01-06,2090-01-08,QA\nRush,2090-02-03,2090-02-05,QA\n\
                 Gala,2090-02-14,2090-02-15,Art\nHunt,2090-03-01,2090-03-09,Art\n";
    let route = |query: &str| format!("{DEV}/imports?zone=UTC&{query}");
    let keyed = demo.api("editor").header("idempotency-key", "first");
    let first =
        || keyed.send("POST", &route("columns=C:end&leaveOut=rest"), table.as_bytes()).expect(201);
    let opened = first();

    let size = demo.log_size();
    let repeated = colleague.send("POST", &route(""), table.as_bytes()).expect(200).json();
    assert_eq!((&repeated["repeats"], demo.log_size()), (&opened.json()["id"], size));
    for step in ["submit", "publish"] {
        editor.post(&format!("{}/{step}", opened.header("location")), &json!({})).expect(200);
    }
    assert_eq!(first().json()["id"], opened.json()["id"], "a lost answer is given again");

    let revised = table
        .replace("2090-02-14,2090-02-15", "2090-02-21,2090-02-22")
        .replace("Hunt,2090-03-01,2090-03-09,Art\n", "");
    let moved = colleague.send("POST", &route(""), revised.as_bytes()).expect(201).json();
    assert_eq!(moved["put"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&moved["put"][0]["id"], &moved["gone"][0]["ref"]),
        (&json!("gala"), &json!("event/hunt"))
    );

    let next_year = table.replace("2090", "2091");
    let asked = editor.send("POST", &route(""), next_year.as_bytes()).problem(422);
    assert_eq!(asked["findings"][0]["path"], "/unclear");
    let added = editor.send("POST", &route("unclear=new"), next_year.as_bytes()).expect(201).json();
    assert!(
        added["put"]
            .as_array()
            .unwrap()
            .iter()
            .all(|manifest| manifest["id"].as_str().unwrap().contains("2091"))
    );
}

#[test]
fn any_list_exports_to_those_who_may_read_it_and_manifests_import_back_unchanged() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    for format in ["csv", "xlsx"] {
        let exported = editor.get(&format!("{PROD}/manifests?format={format}")).expect(200);
        assert_eq!(
            exported.header("content-disposition"),
            format!("attachment; filename=\"manifests.{format}\"")
        );
        let preview = editor
            .send("POST", &format!("{PROD}/imports?preview=true"), &exported.bytes)
            .expect(200)
            .json();
        let all = editor.list(&format!("{PROD}/manifests")).len();
        assert_eq!(
            json!([
                preview["new"],
                preview["edited"],
                preview["unchanged"],
                preview["rejectedCount"]
            ]),
            json!([0, 0, all, 0])
        );
    }
    demo.approved(
        DEV,
        &json!({ "title": "=cmd|' /C calc'!A0", "put": [crate::support::event("a")] }),
    );
    let changes = editor.get(&format!("{DEV}/changes?format=csv")).expect(200).text;
    assert!(
        changes.starts_with("\u{feff}id,game,environment,title,") && changes.contains(",'=cmd"),
        "{changes}"
    );
    let log = demo.api("auditor").get("/v1/log/index?format=csv&limit=1").expect(200).text;
    assert_eq!(log.lines().count() as u64, demo.log_size() + 1);
    editor.get("/v1/log/index?format=csv").problem(403);
    editor.get(&format!("{PROD}/ladders/duel?format=csv")).problem(422);
}

#[test]
fn a_feed_shows_what_is_revealed_and_not_stopped_until_its_link_is_revoked() {
    let demo = Almanac::demo();
    let day = |days| Utc::now().date_naive() + TimeDelta::days(days);
    let event = |id: &str| {
        let schedule = json!({ "type": "once", "zone": "UTC", "start": format!("{}T18:00", day(10)), "duration": "PT1H" });
        json!({ "kind": "event", "id": id, "name": id, "schedule": schedule })
    };
    let mut secret = event("surprise");
    secret["revealAt"] = format!("{}T00:00:00Z", day(5)).into();
    demo.publish(DEV, &[event("gala"), event("broken"), secret]);
    let admin = demo.api("admin");
    admin
        .post(&format!("{DEV}/stops"), &json!({ "ref": "event/broken", "reason": "x" }))
        .expect(201);
    let request =
        json!({ "name": "Team", "game": "vanguard", "environment": "dev", "scope": "calendar" });
    let issued = admin.post("/v1/tokens", &request).expect(201).json();
    let token = issued["token"].as_str().unwrap();
    let feed = |token: &str| demo.anonymous().get(&format!("/v1/calendars/{token}.ics"));

    let text = feed(token).expect(200).text;
    assert_eq!(text.matches("BEGIN:VEVENT").count(), 1);
    assert!(
        text.contains("SUMMARY:gala")
            && text.contains(&format!("DTSTART:{}T180000Z", day(10).format("%Y%m%d")))
    );
    feed(&demo.token("server")).problem(404);
    demo.anonymous().bearer(token).get(&format!("{DEV}/snapshot")).problem(403);
    admin.delete(&format!("/v1/tokens/{}", issued["id"].as_str().unwrap())).expect(204);
    feed(token).problem(404);
}
