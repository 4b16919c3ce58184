//! No occurrence of a series is lost or made up.

use super::*;

/// The starts of the windows of a calendar's one event, on its own clock and without the year.
#[track_caller]
fn starts(events: &[&str], zone: &str) -> Vec<String> {
    let events: Vec<_> = events.iter().map(|lines| format!("UID:a\nSUMMARY:A\n{lines}")).collect();
    let file = calendar(&events.iter().map(String::as_str).collect::<Vec<_>>());
    let import = try_import(file, Some(zone)).unwrap();
    assert_eq!(import.rejected, []);
    let schedule = import.taken[0].manifest.schedule.as_ref().unwrap();
    let rules = schedule.zone().unwrap().name().and_then(manifests::time::tzdb::rules);
    let windows =
        manifests::schedule::Plan::new(schedule, rules.as_ref(), None).windows(Span::ALWAYS);
    let civil = |start| rules.as_ref().unwrap().to_civil(start).format("%m-%d %H").to_string();
    windows.iter().map(|window| civil(window.extent.start)).collect()
}

fn rejection(lines: &str) -> String {
    let import = try_import(calendar(&[&format!("SUMMARY:A\n{lines}")]), Some("UTC")).unwrap();
    import.rejected[0].message.clone()
}

#[test]
fn an_all_day_series_keeps_its_last_day_whatever_zone_wrote_its_until() {
    // Midnight on 7 May in Auckland, Berlin, London and Honolulu, and then that day's last second.
    let midnights = ["0506T120000Z", "0506T220000Z", "0507T000000Z", "0507T100000Z"];
    let last_seconds = ["0507T145959Z", "0507T182959Z", "0507T235959Z", "0508T065959Z", "0507"];
    for until in midnights.into_iter().chain(last_seconds) {
        let event = format!("DTSTART;VALUE=DATE:20280505\nRRULE:FREQ=DAILY;UNTIL=2028{until}");
        for zone in ["Asia/Tokyo", "UTC", "America/Los_Angeles"] {
            assert_eq!(starts(&[&event], zone), ["05-05 00", "05-06 00", "05-07 00"], "{until}");
        }
    }
    let skipping = "DTSTART;VALUE=DATE:20280505\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20280505T220000Z";
    assert_eq!(starts(&[skipping], "UTC"), ["05-05 00", "05-07 00"]);
}

const MORNINGS: &str = "DTSTART;TZID=Asia/Tokyo:20280505T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY";

#[test]
fn a_date_just_past_the_rules_end_is_added() {
    let event = format!("{MORNINGS};UNTIL=20280506T235959Z\nRDATE:20280507T000000Z");
    assert_eq!(starts(&[&event], "UTC"), ["05-05 09", "05-06 09", "05-07 09"]);
}

#[test]
fn a_day_that_is_taken_out_loses_all_its_occurrences() {
    let event = format!(
        "{MORNINGS};BYHOUR=9,21;COUNT=4\nRDATE;TZID=Asia/Tokyo:20280505T150000\nEXDATE;VALUE=DATE:20280505"
    );
    assert_eq!(starts(&[&event], "UTC"), ["05-06 09", "05-06 21"]);
}

#[test]
fn a_series_that_is_emptied_is_rejected_unless_it_has_added_dates() {
    let emptied = format!("{MORNINGS};UNTIL=20280505T235959Z\nEXDATE:20280505T000000Z");
    assert_eq!(rejection(&emptied), "A: each of its occurrences is taken out");
    assert_eq!(starts(&[&format!("{emptied}\nRDATE:20280601T030000Z")], "UTC"), ["06-01 12"]);
}

#[test]
fn the_latest_revision_of_an_occurrence_stands_in_any_order() {
    let series = format!("{MORNINGS};COUNT=2");
    let moved = |revision, hour| {
        format!("SEQUENCE:{revision}\nRECURRENCE-ID:20280506T000000Z\nDTSTART:20280506T{hour}0000Z")
    };
    assert_eq!(starts(&[&moved(10, "05"), &series, &moved(9, "03")], "UTC")[1], "05-06 14");
    assert_eq!(starts(&[&series, &moved(2, "00"), &moved(1, "03")], "UTC")[1], "05-06 09");
}

#[test]
fn a_duration_beside_an_end_must_be_nothing_or_agree() {
    for duration in ["PT0S", "PT1H"] {
        assert_eq!(schedule(&format!("{HOUR}\nDURATION:{duration}"))["end"], "2027-01-12T11:00");
    }
    assert!(rejection(&format!("{HOUR}\nDURATION:PT2H")).contains("disagree"));
}

#[test]
fn an_end_past_2099_is_no_end() {
    let open = json!({ "type": "once", "zone": "UTC", "start": "2028-05-05T09:00" });
    for end in ["DTEND:21000101T000000Z", "DTEND;VALUE=DATE:99991231", "DURATION:P36500D"] {
        assert_eq!(schedule(&format!("DTSTART:20280505T090000Z\n{end}")), open, "{end}");
    }
    assert_eq!(schedule(&format!("{MORNINGS};UNTIL=45001231T000000Z"))["rule"], "FREQ=DAILY");
}

#[test]
fn outlook_may_name_an_occurrence_by_its_midnight_and_cancel_it_in_its_title() {
    let series = format!("{MORNINGS};COUNT=2");
    let moved = "RECURRENCE-ID;TZID=Asia/Tokyo:20280506T000000\nDTSTART:20280506T050000Z";
    assert_eq!(starts(&[&series, moved], "UTC"), ["05-05 09", "05-06 14"]);

    let cancelled = "UID:a\nSUMMARY:Canceled: A\nRECURRENCE-ID:20280506T000000Z\nSTATUS:CONFIRMED";
    let manifest = only_manifest(calendar(&[&format!("UID:a\nSUMMARY:A\n{series}"), cancelled]));
    assert_eq!(manifest["schedule"]["except"], json!(["2028-05-06T09:00"]));
}

#[test]
fn a_series_is_not_taken_without_an_occurrence_that_cannot_be_read() {
    let series = format!("UID:a\nSUMMARY:A\n{MORNINGS}");
    let broken = "UID:a\nRECURRENCE-ID:20280506T000000Z\nSTATUS:CANCELLED\nstray words";
    let import = try_import(calendar(&[&series, broken]), None).unwrap();
    assert!(import.taken.is_empty() && import.rejected[0].message.contains("altered on line 9"));
}

#[test]
fn a_rule_that_ends_before_its_start_gives_nothing() {
    let refusal = rejection(&format!("{MORNINGS};UNTIL=20280504T145959Z"));
    assert!(refusal.contains("ends before its start"), "{refusal}");
}
