use api::{DayOrder, DecimalMark};

use super::dates::{self, Written};
use super::{duration, numbers};
use crate::table::Cell;

fn told(date: Written) -> String {
    let day = date.day.in_year(date.year.unwrap_or(2000), DayOrder::DayFirst).unwrap();
    let day = day.format(if date.year.is_some() { "%F" } else { "%m-%d" });
    let time = date.seconds.map(|seconds| {
        format!(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    });
    let offset = date.offset.map(|seconds| format!(" {:+}", seconds / 60));
    format!("{day}{}{}", time.unwrap_or_default(), offset.unwrap_or_default())
}

fn read(text: &str) -> Option<String> {
    let (start, end) = dates::read(&Cell::tidy(text), false)?;
    Some(told(start) + &end.map(|end| format!(" to {}", told(end))).unwrap_or_default())
}

#[track_caller]
fn all_read_as(expected: &str, spellings: &[&str]) {
    for text in spellings {
        assert_eq!(read(text).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn a_day_is_read_however_it_is_spelled() {
    all_read_as(
        "2027-03-02",
        &[
            "2027-03-02",
            "2027/3/2",
            "2027.03.02",
            "20270302",
            "2.3.2027",
            "02/03/27",
            "46448",
            "2-Mar-27",
            "March 2, 2027",
            "Tue, Mar. 2nd 2027",
            "2 MARCH 2027",
            "2. März 2027",
            "2 de marzo de 2027",
            "mardi 2 mars 2027",
            "2027年3月2日(火)",
            "2027년 3월 2일",
            "2\u{a0}Mar\u{a0}2027",
            "2027-03-02 (Tue)",
        ],
    );
}

#[test]
fn a_time_is_read_with_its_offset() {
    all_read_as(
        "2027-03-02 10:00:00",
        &[
            "2027-03-02T10:00",
            "2027-03-02 10:00:00.000",
            "2 Mar 2027, 10am",
            "March 2, 2027 at 10:00 AM",
            "02.03.2027 10:00 Uhr",
            "46448.416666666664",
            "46448,416666666664",
            "2027年3月2日 10:00",
        ],
    );
    all_read_as(
        "2027-03-02 10:00:00 +0",
        &[
            "2027-03-02T10:00:00Z",
            "2027-03-02 10:00 UTC",
            "20270302T100000Z",
            "1803981600",
            "1803981600000",
        ],
    );
    all_read_as(
        "2027-03-02 00:30:00 -480",
        &[
            "2027-03-02T00:30-08:00",
            "2027-03-02 00:30:00-0800",
            "Mar 2 2027 12:30 am PST",
            "2027-03-02 00:30 GMT-8",
        ],
    );
    assert_eq!(
        dates::of_serial(44_986.416_666_666_664, true).unwrap().to_string(),
        "2027-03-02 10:00:00"
    );
}

#[test]
fn a_range_lends_its_month_and_its_day_from_end_to_end() {
    all_read_as(
        "03-13 to 03-17",
        &[
            "March 13 –\u{a0}March 17",
            "March 13-17",
            "13–17 March",
            "13/3 - 17/3",
            "13 Mar to 17 Mar",
            "3月13日～3月17日",
        ],
    );
    all_read_as("12-22 to 2028-01-05", &["Dec 22 – Jan 5, 2028"]);
    all_read_as("03-03 to 2027-03-07", &["March 3 – 7, 2027", "3-7 March 2027"]);
    all_read_as("2027-03-02 to 2027-03-09", &["2027-03-02 - 2027-03-09", "2027-03-02..2027-03-09"]);
    all_read_as("2027-03-02 10:00:00 to 2027-03-02 12:00:00", &["2027-03-02 10:00-12:00"]);
}

#[test]
fn what_only_looks_like_a_date_is_none() {
    let not_dates = [
        "2nd Saturday of April",
        "August 7;\nAugust 14",
        "March 2027",
        "NA",
        "2027",
        "12",
        "1.8E+12",
        "Week 3",
        "2027-03-02 25:00",
        "2027-03-02 13:00 pm",
        "2027-03-02 10:00 IST",
        "10:00",
        "1.0.0",
        "28 – 3 March",
    ];
    for text in not_dates {
        assert_eq!(read(text), None, "{text}");
    }
}

#[test]
fn a_number_shows_its_decimal_mark_or_leaves_it_open() {
    use DecimalMark::{Comma, Point};
    use numbers::Marks::{Either, Only, Plain};
    let marks =
        ["5", "4,99", "1.234,50", "1,234,567", "0,125", "1,500", "1.500"].map(numbers::marks);
    assert_eq!(
        marks,
        [Plain, Only(Comma), Only(Comma), Only(Point), Only(Comma), Either(Comma), Either(Point)]
    );
    assert_eq!(numbers::decimal("1 234,50", Comma).unwrap(), "1234.50");
    assert_eq!(numbers::decimal("1,23.5", Point), None);
}

#[test]
fn a_duration_needs_its_unit() {
    assert_eq!(duration("1 day and 12 hours", None).unwrap(), "P1DT12H");
    assert_eq!(duration("2", Some("weeks")).unwrap(), "P14D");
    assert_eq!(duration("1:30", None).unwrap(), "PT1H30M");
    assert_eq!(["3", "3m", "1.5 months"].map(|text| duration(text, None)), [None, None, None]);
    assert_eq!(duration("1.5 days", None).unwrap(), "P1DT12H");
    assert_eq!(duration("0,5", Some("hours")).unwrap(), "PT30M");
}
