//! A calendar's own `VTIMEZONE` says which zone it means.

use super::*;

/// A zone with summer time, as Outlook writes it. `changes` are the days on which summer and winter
/// start.
fn seasonal(winter: &str, summer: &str, changes: [&str; 2]) -> String {
    let observance = |name, from, to, day| {
        format!(
            "BEGIN:{name}\nDTSTART:16010101T020000\nTZOFFSETFROM:{from}\nTZOFFSETTO:{to}\n\
             RRULE:FREQ=YEARLY;INTERVAL=1;{day}\nEND:{name}\n"
        )
    };
    observance("DAYLIGHT", winter, summer, changes[0])
        + &observance("STANDARD", summer, winter, changes[1])
}

fn change(at: &str, from: &str, to: &str) -> String {
    format!(
        "BEGIN:STANDARD\nDTSTART:{at}T020000\nTZOFFSETFROM:{from}\nTZOFFSETTO:{to}\nEND:STANDARD\n"
    )
}

const EUROPE: [&str; 2] = ["BYDAY=-1SU;BYMONTH=3", "BYDAY=-1SU;BYMONTH=10"];
const AMERICA: [&str; 2] = ["BYDAY=2SU;BYMONTH=3", "BYDAY=1SU;BYMONTH=11"];

/// The zone of an event on `day`, or else the question's answers, or else why it is rejected.
fn zone(id: &str, observances: &str, day: &str, given: Option<&str>) -> String {
    let event = format!("SUMMARY:A\nDTSTART;TZID=\"{id}\":{day}T120000\nDURATION:PT1H");
    let own =
        format!("BEGIN:VTIMEZONE\nTZID:{}\n{observances}END:VTIMEZONE\n", id.replace(',', "\\,"));
    let file = calendar(&[&event]).replace("END:VCALENDAR", &format!("{own}END:VCALENDAR"));
    let import = try_import(file, given).unwrap();
    match (&import.taken[..], &import.questions[..]) {
        ([only], []) => only.manifest.json()["schedule"]["zone"].as_str().unwrap().into(),
        (_, [asked]) => {
            asked.answers.iter().map(|answer| &*answer.value).collect::<Vec<_>>().join(" or ")
        }
        _ => import.rejected[0].message.clone(),
    }
}

#[test]
fn a_name_that_nobody_knows_is_found_by_its_rules() {
    let southern = ["BYDAY=1SU;BYMONTH=10", "BYDAY=1SU;BYMONTH=4"];
    for (observances, expected) in [
        (seasonal("-0800", "-0700", AMERICA), "America/Los_Angeles"),
        (seasonal("+0200", "+0300", EUROPE), "Europe/Athens"),
        (seasonal("+1000", "+1100", southern), "Australia/Sydney"),
        (change("16010101", "+0530", "+0530"), "Asia/Kolkata"),
        (change("16010101", "+0900", "+0900"), "Etc/GMT-9"),
    ] {
        for id in ["Customized Time Zone 1", "tzone://Microsoft/Custom", "(GMT+1) Here, There"] {
            assert_eq!(zone(id, &observances, "20280115", Some("UTC")), expected);
        }
    }
    let central = seasonal("+0100", "+0200", EUROPE);
    assert_eq!(zone("Mine", &central, "20280115", Some("Europe/Paris")), "Europe/Paris");
    let nowhere = seasonal("+0700", "+0800", AMERICA);
    assert!(zone("Mine", &nowhere, "20280115", None).contains("those of no zone in 2028"));
}

#[test]
fn a_label_gives_way_to_its_rules_in_any_season() {
    for day in ["20280115", "20280715"] {
        assert_eq!(zone("GMT", &seasonal("+0000", "+0100", EUROPE), day, None), "Europe/London");
        assert_eq!(zone("EST", &change("19700101", "-0500", "-0500"), day, None), "Etc/GMT+5");
    }
}

#[test]
fn a_place_that_its_rules_contradict_is_asked_about() {
    let stale = seasonal("-0600", "-0500", AMERICA);
    let of = |day, given| zone("America/Mexico_City", &stale, day, given);
    assert_eq!(of("20280115", None), "America/Mexico_City");
    assert_eq!(of("20280715", None), "America/Mexico_City or America/Chicago");
    assert_eq!(of("20280715", Some("America/Mexico_City")), "America/Mexico_City");
    assert_eq!(of("20280715", Some("America/Chicago")), "America/Chicago");
    assert!(of("20280715", Some("UTC")).ends_with("zone America/Mexico_City or America/Chicago"));
}

#[test]
fn rules_that_are_only_abridged_contradict_nothing() {
    let todays = seasonal("-0500", "-0400", AMERICA);
    assert_eq!(zone("Eastern Standard Time", &todays, "20050320", None), "America/New_York");
    let one_year = change("20270328", "+0100", "+0200") + &change("20271031", "+0200", "+0100");
    assert_eq!(zone("Europe/Oslo", &one_year, "20280715", None), "Europe/Oslo");
    assert_eq!(zone("Europe/Oslo", "", "20280715", None), "Europe/Oslo");
}
