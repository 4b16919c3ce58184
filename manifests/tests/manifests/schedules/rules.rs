//! RFC 5545 rules.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn every_other_tuesday_keeps_its_hour_across_a_clock_change() {
    let schedule = rrule("Europe/Berlin", "2027-03-16T18:00", "FREQ=WEEKLY;INTERVAL=2;COUNT=3");
    assert_eq!(
        starts(&schedule, "2027-01-01", "2028-01-01"),
        ["2027-03-16 17:00", "2027-03-30 16:00", "2027-04-13 16:00"]
    );
}

#[test]
fn until_is_in_utc_and_includes_its_own_instant() {
    let until = |time: &str| {
        let weekly =
            rrule("Europe/Berlin", "2027-03-16T18:00", &format!("FREQ=WEEKLY;UNTIL={time}"));
        starts(
            &with(weekly, &json!({ "except": ["2027-03-30T18:00"] })),
            "2027-01-01",
            "2028-01-01",
        )
    };
    assert_eq!(
        until("20270406T160000Z"),
        ["2027-03-16 17:00", "2027-03-23 17:00", "2027-04-06 16:00"]
    );
    assert_eq!(until("20270406T155959Z").len(), 2);
}

#[test]
fn the_second_saturday_of_each_quarter() {
    let schedule =
        rrule("Asia/Kolkata", "2027-01-09T09:00", "FREQ=YEARLY;BYMONTH=1,4,7,10;BYDAY=2SA");
    assert_eq!(
        starts(&schedule, "2027-01-01", "2028-01-01"),
        ["2027-01-09 03:30", "2027-04-10 03:30", "2027-07-10 03:30", "2027-10-09 03:30"]
    );
}

/// `;NAME=` with some of `values`, or nothing.
fn part(name: &'static str, values: &'static [&'static str]) -> impl Strategy<Value = String> {
    let given =
        subsequence(values, 1..=2).prop_map(move |some| format!(";{name}={}", some.join(",")));
    prop_oneof![2 => Just(String::new()), 1 => given]
}

fn rule() -> impl Strategy<Value = String> {
    let weekdays = || part("BYDAY", &["MO", "WE", "SA", "SU"]);
    let numbered = || part("BYDAY", &["1MO", "2SA", "-1FR", "-2SU"]);
    let month_days = || part("BYMONTHDAY", &["1", "13", "31", "-1", "-20"]);
    let months = || part("BYMONTH", &["1", "3", "7", "12"]);
    let positions = || part("BYSETPOS", &["1", "2", "-1"]);
    let none = || Just(String::new());
    let days = prop_oneof![
        (Just("HOURLY"), weekdays(), months(), part("BYMINUTE", &["0", "45"])),
        (Just("DAILY"), weekdays(), months(), month_days()),
        (Just("WEEKLY"), weekdays(), months(), none()),
        (Just("MONTHLY"), weekdays(), month_days(), positions()),
        (Just("MONTHLY"), numbered(), months(), none()),
        (Just("YEARLY"), numbered(), months(), positions()),
        (Just("YEARLY"), weekdays(), months(), month_days()),
        (Just("YEARLY"), weekdays(), part("BYWEEKNO", &["2", "20", "-3"]), none()),
        (Just("YEARLY"), none(), part("BYYEARDAY", &["1", "60", "-1"]), none()),
    ];
    let count = select(&["", "", ";COUNT=9"][..]);
    (days, 1..5, part("BYHOUR", &["0", "9", "23"]), select(&["MO", "SU"][..]), count).prop_map(
        |((frequency, a, b, c), interval, hours, week, count)| {
            format!("FREQ={frequency};INTERVAL={interval}{a}{b}{c}{hours};WKST={week}{count}")
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(5545), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rules_give_what_the_rrule_crate_gives(rule in rule(), day in 0..400_i64, hour in 0..24_i64) {
        let start = days("2027-01-01", "2028-01-01").from + chrono::TimeDelta::minutes((day * 24 + hour) * 60 + 30);
        let Ok(schedule) = read::schedule(&rrule("UTC", &start.format("%FT%R").to_string(), &rule)) else {
            return Err(TestCaseError::reject("it never occurs"));
        };
        let oracle: ::rrule::RRuleSet = format!("DTSTART:{}\nRRULE:{rule}", start.format("%Y%m%dT%H%M%SZ")).parse().unwrap();
        let theirs = oracle.into_iter().take(40).map(|time| time.to_utc());
        let theirs: Vec<_> = theirs.take_while(|time| *time < days("2099-01-01", "2099-01-02").from).collect();
        // Compare from the middle on, since the point of our own expansion is not to walk from the
        // start.
        let later = &theirs[theirs.len() / 2..];
        prop_assume!(!later.is_empty());
        let span = Span { from: later[0], to: Span::at(later[later.len() - 1]).to };
        let ours = Plan::new(&schedule, tzdb::rules(&"UTC".parse().unwrap()).as_ref(), None).windows(span);
        let ours: Vec<_> = ours.iter().map(|window| window.extent.start).filter(|start| *start >= span.from).collect();
        prop_assert_eq!(ours, later);
    }
}
