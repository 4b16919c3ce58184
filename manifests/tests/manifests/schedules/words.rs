use super::*;

#[test]
fn schedules_are_described_in_plain_words() {
    let skipping =
        json!({ "from": "2027-01-01T00:00", "except": ["2027-01-04T09:00"], "preview": "P1D" });
    for (schedule, words) in [
        (cron(LOS_ANGELES, "0 10 * * FRI", "P3D"), "Fridays at 10:00 Los Angeles, for 3 days"),
        (
            cron("local", "0 9,18 * * 6,0", "PT1H"),
            "Saturdays and Sundays at 09:00 and 18:00 local time, for 1 hour",
        ),
        (
            cron("UTC", "0 0 1,22 3 *", "P1D"),
            "On the 1st and 22nd of March at 00:00 UTC, for 1 day",
        ),
        (cron("UTC", "*/15 * * * *", "PT5M"), "Every 15 minutes, UTC, for 5 minutes"),
        (
            cron("UTC", "0 9-17 * * 1-5", "PT5M"),
            "Weekdays every hour from 09:00 to 17:59 UTC, for 5 minutes",
        ),
        (
            with(cron("UTC", "0 9 * * *", "PT1H"), &skipping),
            "Every day at 09:00 UTC, for 1 hour, from 1 January 2027 at 00:00, 1 window skipped, \
             previewed 1 day before",
        ),
        (
            once("Asia/Tokyo", "2027-01-12T10:00", "P90D"),
            "12 January 2027 at 10:00 Tokyo, for 90 days",
        ),
        (
            json!({ "type": "yearly", "zone": "UTC", "first": "12-01", "last": "02-29" }),
            "Every year from 1 December to the end of February, UTC",
        ),
    ] {
        assert_eq!(read::schedule(&schedule).unwrap().in_words(), words);
    }
}

#[test]
fn a_rule_is_described_in_plain_words() {
    for (rule, words) in [
        (
            "FREQ=WEEKLY;INTERVAL=2;COUNT=3",
            "Every other week on Tuesday at 18:00 Berlin, for 1 hour, starting 16 March 2027, 3 times",
        ),
        (
            "FREQ=YEARLY;BYMONTH=1,7;BYDAY=2SA",
            "Every year on the 2nd Saturday in January and July at 18:00",
        ),
        ("FREQ=MONTHLY;BYMONTHDAY=-1,15", "Every month on the 15th and last day of the month at"),
        (
            "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13",
            "Every month on Friday if it is the 13th day of the month",
        ),
        (
            "FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=-1",
            "Every month on Saturday and Sunday (only the last of those) at",
        ),
        (
            "FREQ=HOURLY;INTERVAL=5",
            "Every 5 hours, Berlin, for 1 hour, starting 16 March 2027 at 18:00",
        ),
    ] {
        let said =
            read::schedule(&rrule("Europe/Berlin", "2027-03-16T18:00", rule)).unwrap().in_words();
        assert!(said.starts_with(words), "{said}");
    }
}

#[test]
fn what_hangs_on_a_date_or_a_manifest_is_described_in_plain_words() {
    let relative = |fields| with(json!({ "type": "relative", "to": "season/one" }), &fields);
    for (schedule, words) in [
        (
            lunar("Asia/Shanghai", "chinese", -1, "P7D"),
            "From 1 day before each Chinese New Year, Shanghai, for 7 days",
        ),
        (relative(json!({ "startDay": 45 })), "From day 45 of season/one until it ends"),
        (
            relative(json!({ "afterEnd": "P10D", "duration": "P90D" })),
            "From 10 days after season/one ends, for 90 days",
        ),
        (
            with(cron("UTC", "0 9 * * 1", "P7D"), &json!({ "during": "season/one" })),
            "Mondays at 09:00 UTC, for 7 days, during season/one",
        ),
    ] {
        assert_eq!(read::schedule(&schedule).unwrap().in_words(), words);
    }
}
