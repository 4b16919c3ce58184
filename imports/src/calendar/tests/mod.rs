use api::ImportOptions;
use manifests::time::Span;
use manifests::{Catalogue, Edit};
use serde_json::{Value, json};

use crate::{Import, Unreadable, read};

mod occurrences;
mod zones;

fn calendar(events: &[&str]) -> String {
    let events = events.iter().map(|lines| format!("BEGIN:VEVENT\n{lines}\nEND:VEVENT\n"));
    format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", events.collect::<String>()).replace('\n', "\r\n")
}

fn try_import(file: impl AsRef<[u8]>, zone: Option<&str>) -> Result<Import, Unreadable> {
    let options =
        ImportOptions { zone: zone.map(|name| name.parse().unwrap()), ..Default::default() };
    read(file.as_ref(), &options, &Catalogue::default())
}

fn onto(published: &[Value], file: impl AsRef<[u8]>, options: Value) -> Import {
    let put =
        published.iter().map(|manifest| manifests::read::manifest(manifest).unwrap()).collect();
    let published = Catalogue::default().edited(&Edit { put, ..Edit::default() });
    read(file.as_ref(), &serde_json::from_value(options).unwrap(), &published).unwrap()
}

#[track_caller]
fn only_manifest(file: impl AsRef<[u8]>) -> Value {
    let import = try_import(file, Some("Asia/Seoul")).unwrap();
    assert_eq!((import.taken.len(), import.rejected), (1, Vec::new()));
    import.taken[0].manifest.json().clone()
}

#[track_caller]
fn schedule(times: &str) -> Value {
    only_manifest(calendar(&[&format!("SUMMARY:A\n{times}")]))["schedule"].clone()
}

const HOUR: &str = "DTSTART:20270112T100000\nDTEND:20270112T110000";

#[test]
fn an_all_day_event_ends_at_the_start_of_its_dtend_in_the_given_zone() {
    let expected = json!({
        "type": "once", "zone": "Asia/Seoul", "start": "2027-12-24T00:00", "end": "2027-12-27T00:00",
    });
    assert_eq!(schedule("DTSTART;VALUE=DATE:20271224\nDTEND;VALUE=DATE:20271227"), expected);
    assert_eq!(schedule("DTSTART;VALUE=DATE:20271224")["duration"], "P1D");
}

#[test]
fn a_time_keeps_its_own_zone_and_an_end_in_another_is_converted() {
    let flight = schedule("DTSTART;TZID=\"Europe/Berlin\":20270112T100000\nDTEND:20270112T120000Z");
    assert_eq!(
        (&flight["zone"], &flight["end"]),
        (&json!("Europe/Berlin"), &json!("2027-01-12T13:00"))
    );
    assert_eq!(schedule("DTSTART:20270112T100000Z\nDURATION:PT90M")["zone"], "UTC");
}

#[test]
fn text_is_unescaped_and_an_alarm_is_not_the_event() {
    let alarm = "BEGIN:VALARM\nDESCRIPTION:Ring\nDURATION:PT5M\nEND:VALARM";
    let manifest = only_manifest(calendar(&[&format!("{alarm}\nsummary:One\\, two\\; 3\n{HOUR}")]));
    assert_eq!(
        (&manifest["name"], &manifest["description"]),
        (&json!("One, two; 3"), &Value::Null)
    );
    let described = calendar(&[&format!("SUMMARY:A\nDESCRIPTION:a\\nb\\\\n\n{HOUR}")]);
    assert_eq!(only_manifest(described)["notes"], "From the calendar:\na\nb\\n");
}

#[test]
fn a_line_folded_inside_a_character_reads_whole() {
    let file = calendar(&[&format!("SUMMARY:@\n{HOUR}")]);
    let (before, after) = file.split_once('@').unwrap();
    let file = [before.as_bytes(), b"\xE6\x98\r\n \xA5", after.as_bytes()].concat();
    assert_eq!(only_manifest(file)["name"], "春");
}

#[test]
fn every_way_of_saving_gives_the_same_manifest() {
    let file = calendar(&[&format!("SUMMARY:Fête d'\n été\n{HOUR}")]);
    let expected = only_manifest(&file);
    assert_eq!((&expected["id"], &expected["name"]), (&json!("fete-d-ete"), &json!("Fête d'été")));
    let marked = format!("\u{feff}{file}");
    for saved in [
        file.replace("\r\n", "\n").into_bytes(),
        file.replace("\r\n", "\r").into_bytes(),
        file.replace("\r\n", "\r\n\r\n").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.clone().into_bytes(),
    ] {
        assert_eq!(only_manifest(saved), expected);
    }
    let legacy = encoding_rs::WINDOWS_1252.encode(&file).0;
    assert_eq!(try_import(&legacy, Some("UTC")).unwrap().questions[0].parameter, "encoding");
    let options = json!({ "zone": "Asia/Seoul", "encoding": "windows-1252" });
    assert_eq!(onto(&[], &legacy, options).taken[0].manifest.json(), &expected);
}

#[test]
fn a_uid_that_is_no_id_becomes_one_that_no_other_uid_becomes() {
    let id =
        |uid| only_manifest(calendar(&[&format!("UID:{uid}\nSUMMARY:A\n{HOUR}")]))["id"].clone();
    assert_eq!(id("raid_2027.1"), "raid_2027.1");
    assert!(id("x1@a.example").as_str().unwrap().starts_with("x1-"));
    assert_ne!(id("x1@a.example"), id("x1@b.example"));
}

#[test]
fn what_cannot_be_read_is_listed_by_line_and_the_rest_goes_on() {
    for (lines, reason) in [
        (format!("SUMMARY:B\nRRULE:FREQ=SECONDLY\n{HOUR}"), "B: expected FREQ to be"),
        (format!("UID:b\nSUMMARY:B\nRECURRENCE-ID:20270112T100000\n{HOUR}"), "not in this file"),
        (format!("SUMMARY:B\nRRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2\n{HOUR}"), "COUNT is ambiguous"),
        (format!("SUMMARY:B\nSTATUS:CANCELLED\n{HOUR}"), "B: it is cancelled"),
        (format!("SUMMARY:a\n{HOUR}"), "row 2 already has the id a"),
        (format!("SUMMARY:B\n{HOUR}\nDTEND:20270113T000000"), "it has DTEND twice"),
        (format!("SUMMARY:B\nstray words\n{HOUR}"), "\"stray words\" is not NAME:value"),
        (HOUR.into(), "no SUMMARY"),
        ("SUMMARY:B\nDTSTART:20270230T100000".into(), "\"20270230T100000\", which is not a date"),
        ("SUMMARY:B\nDTSTART:20270112T100000".into(), "no DTEND or DURATION"),
        ("SUMMARY:B\nDTSTART;TZID=Mars:20270112T100000".into(), "\"Mars\" is not an IANA zone"),
        ("SUMMARY:B\nDTSTART:20270112\nDTEND:20270111".into(), "must come after the start"),
    ] {
        let import =
            try_import(calendar(&[&format!("SUMMARY:A\n{HOUR}"), &lines]), Some("UTC")).unwrap();
        assert_eq!((import.taken.len(), import.rejected[0].row), (1, 7));
        assert!(import.rejected[0].message.contains(reason), "{:?}", import.rejected);
    }
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    let file = calendar(&[&format!("SUMMARY:A\n{HOUR}")]);
    let import = try_import(file.split_once("END:VEVENT").unwrap().0, Some("UTC")).unwrap();
    assert!(import.taken.is_empty() && import.rejected[0].message.contains("cut short"));
}

#[test]
fn a_zone_is_never_guessed() {
    let floating = calendar(&[&format!("SUMMARY:A\n{HOUR}")]);
    let asked = try_import(&floating, None).unwrap().questions;
    assert!(asked[0].parameter == "zone" && asked[0].message.contains("line 2"), "{asked:?}");
    let kept_in =
        floating.replace("VCALENDAR\r\nBEGIN", "VCALENDAR\r\nX-WR-TIMEZONE:Asia/Tokyo\r\nBEGIN");
    assert_eq!(
        try_import(kept_in, None).unwrap().taken[0].manifest.json()["schedule"]["zone"],
        "Asia/Tokyo"
    );
}

#[test]
fn importing_again_keeps_what_staff_added() {
    let mut edited = only_manifest(calendar(&[&format!("UID:a\nSUMMARY:Old\n{HOUR}")]));
    edited["spec"] = json!({ "xpMultiplier": 2 });
    edited["schedule"]["preview"] = "P1D".into();
    let put = vec![manifests::read::manifest(&edited).unwrap()];
    let published = Catalogue::default().edited(&Edit { put, ..Edit::default() });

    let file = calendar(&[&format!("UID:a\nSUMMARY:New\n{HOUR}")]);
    let options = ImportOptions { zone: "Asia/Seoul".parse().ok(), ..Default::default() };
    edited["name"] = "New".into();
    assert_eq!(
        read(file.as_bytes(), &options, &published).unwrap().taken[0].manifest.json(),
        &edited
    );
}

#[test]
fn windows_zones_and_vendors_prefixes_are_read() {
    for tzid in
        ["W. Europe Standard Time", "/mozilla.org/20050126_1/Europe/Berlin", "europe/berlin"]
    {
        assert_eq!(
            schedule(&format!("DTSTART;TZID={tzid}:20270112T100000\nDURATION:PT1H"))["zone"],
            "Europe/Berlin"
        );
    }
}

#[test]
fn a_series_keeps_its_exceptions_its_additions_and_its_moved_occurrences() {
    let own = "UID:raid\nSUMMARY:Raid";
    let file = calendar(&[
        &format!(
            "{own}\nRECURRENCE-ID:20270126T170000Z\nDTSTART:20270127T190000Z\nDTEND:20270127T220000Z"
        ),
        &format!(
            "{own}\nDTSTART;TZID=Europe/Berlin:20270112T180000\nDTEND;TZID=Europe/Berlin:20270112T200000\n\
             RRULE:FREQ=WEEKLY;UNTIL=20270406T160000Z\nEXDATE:20270119T170000Z,20270330T160000Z\n\
             EXDATE;VALUE=DATE:20270202,20270203\nRDATE;VALUE=PERIOD:20270501T100000Z/PT5H"
        ),
        &format!("{own}\nRECURRENCE-ID;TZID=Europe/Berlin:20270209T180000\nSTATUS:CANCELLED"),
    ]);
    let expected = json!({
        "type": "rrule", "zone": "Europe/Berlin", "start": "2027-01-12T18:00", "duration": "PT2H",
        "rule": "FREQ=WEEKLY;UNTIL=20270406T160000Z",
        "except": ["2027-01-19T18:00", "2027-02-02T18:00", "2027-02-09T18:00", "2027-03-30T18:00"],
        "moved": [{ "key": "2027-01-26T18:00", "start": "2027-01-27T20:00", "end": "2027-01-27T23:00" }],
        "also": [{ "start": "2027-05-01T12:00", "end": "2027-05-01T17:00" }],
    });
    assert_eq!(only_manifest(&file)["schedule"], expected);
    assert!(
        try_import(&file, None).unwrap().notes[0].contains("no occurrence at 2027-02-03T18:00")
    );
}

#[test]
fn a_first_occurrence_counts_though_its_rule_would_not_give_it() {
    let yearly =
        schedule("DTSTART:20271224\nDTEND:20271227\nRRULE:FREQ=YEARLY;BYMONTH=7;BYMONTHDAY=4");
    assert_eq!(yearly["duration"], "P3D");
    assert_eq!(yearly["also"], json!([{ "start": "2027-12-24T00:00", "end": "2027-12-27T00:00" }]));
}

#[test]
fn an_exported_name_folds_at_75_octets_and_reads_back() {
    let name = format!("{}; a\\b, c", "春".repeat(30));
    let window = json!({
        "ref": "event/spring", "name": name, "zone": "local", "key": "2027-03-01T18:00",
        "start": "2027-03-01T04:00:00Z", "end": "2027-03-02T07:00:00Z",
        "localStart": "2027-03-01T18:00", "localEnd": "2027-03-01T19:00",
    });
    let feed = super::feed(
        "vanguard/prod",
        &[serde_json::from_value(window).unwrap()],
        Span::ALWAYS,
        Span::ALWAYS.to,
    );
    assert!(feed.split("\r\n").all(|line| line.len() <= 75), "{feed}");
    let read = only_manifest(feed);
    assert_eq!(
        (&read["name"], &read["schedule"]["end"]),
        (&json!(name), &json!("2027-03-01T19:00"))
    );
}

#[test]
fn of_two_events_with_one_uid_the_later_revision_is_taken() {
    let [old, new] = [1, 2]
        .map(|sequence| format!("UID:a\nSEQUENCE:{sequence}\nSUMMARY:Take {sequence}\n{HOUR}"));
    assert_eq!(only_manifest(calendar(&[&old, &new]))["name"], "Take 2");
}

#[test]
fn a_description_is_for_staff_unless_the_user_says_otherwise() {
    let file = |pin| calendar(&[&format!("UID:a\nSUMMARY:A\nDESCRIPTION:PIN {pin}\n{HOUR}")]);
    let import = |published: &[Value], pin, descriptions: Option<&str>| {
        let options = json!({ "zone": "UTC", "descriptions": descriptions });
        onto(published, file(pin), options).taken[0].manifest.json().clone()
    };
    let texts = |manifest: &Value| json!([manifest["description"], manifest["notes"]]);
    let mut private = import(&[], 1, None);
    assert_eq!(texts(&private), json!([null, "From the calendar:\nPIN 1"]));
    assert_eq!(texts(&import(&[], 1, Some("leaveOut"))), json!([null, null]));

    private["notes"] = "Ask legal\n\nFrom the calendar:\nPIN 1".into();
    assert_eq!(import(&[private], 2, None)["notes"], "Ask legal\n\nFrom the calendar:\nPIN 2");

    let public = [import(&[], 1, Some("public"))];
    assert_eq!(texts(&public[0]), json!(["PIN 1", null]));
    assert_eq!(import(&public, 1, None)["description"], "PIN 1");
    assert!(onto(&public, file(1), json!({ "zone": "UTC" })).notes[1].contains("public already"));
    assert_eq!(import(&public, 1, Some("notes"))["description"], Value::Null);
}

#[test]
fn what_is_private_or_cancelled_is_withheld_and_says_if_it_is_published() {
    let file = |lines: &str| calendar(&[&format!("UID:a\n{lines}\n{HOUR}")]);
    let public = only_manifest(file("SUMMARY:A\nCLASS:public"));
    for (lines, reason) in [
        ("SUMMARY:A\nCLASS:PRIVATE", "marked PRIVATE"),
        ("SUMMARY:A\nCLASS:CONFIDENTIAL", "marked CONFIDENTIAL"),
        ("SUMMARY:Canceled: A", "it is cancelled"),
    ] {
        for published in [&[][..], std::slice::from_ref(&public)] {
            let import = onto(published, file(lines), json!({ "zone": "UTC" }));
            let message = &import.rejected[0].message;
            assert!(import.taken.is_empty() && message.contains(reason), "{message}");
            assert_eq!(message.contains("event/a stays published"), !published.is_empty());
        }
    }
}

#[test]
fn of_two_copies_with_one_sequence_the_later_modified_stands() {
    let copy =
        |name, month| format!("UID:a\nSUMMARY:{name}\nLAST-MODIFIED:2026{month}01T000000Z\n{HOUR}");
    assert_eq!(only_manifest(calendar(&[&copy("Old", "01"), &copy("New", "06")]))["name"], "New");
}

#[test]
fn a_misquoted_address_or_a_long_description_costs_no_event() {
    let address = r#"X-APPLE-STRUCTURED-LOCATION;X-TITLE="The "Hall"":geo:1,2"#;
    let long = "é".repeat(25_000);
    let manifest =
        only_manifest(calendar(&[&format!("SUMMARY:A\n{address}\nDESCRIPTION:{long}\n{HOUR}")]));
    let notes = manifest["notes"].as_str().unwrap();
    assert!(notes.chars().count() == 20_000 && notes.ends_with("é…"));
}
