//! Dates as they are written, which may leave the year, the time or the order of day and month open.

use std::sync::LazyLock;

use api::DayOrder;
use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use manifests::time::tzdb;
use regex::Regex;

use super::zones;
use crate::table::Cell;

mod names;

/// Longer text is not taken for a date.
const LONGEST: usize = 120;

/// Nothing can be scheduled later.
pub const LAST_YEAR: i32 = 2099;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Written {
    pub year: Option<i32>,
    pub day: Day,
    /// The time, in seconds since midnight. `24:00` is a whole day.
    pub seconds: Option<u32>,
    /// The offset in seconds east of UTC.
    pub offset: Option<i32>,
    /// The IANA zone behind an offset that is written as a name, such as `PST`.
    pub region: Option<&'static str>,
    /// Whether the date is a spreadsheet's bare serial number, which at midnight does not show
    /// whether it has a time.
    pub is_serial: bool,
}

impl Written {
    /// The offset of this time on `date`. It is the written one, unless the region has another
    /// offset on that day.
    pub fn offset_on(self, date: NaiveDate) -> Option<i32> {
        let Some(rules) = self.region.and_then(|region| tzdb::rules(&region.parse().ok()?)) else {
            return self.offset;
        };
        let civil = date.and_time(NaiveTime::MIN) + TimeDelta::seconds(self.seconds?.into());
        let east =
            |instant: manifests::time::Instant| (civil.and_utc() - instant).num_seconds() as i32;
        let as_written =
            rules.instants_showing(civil).map(east).find(|offset| Some(*offset) == self.offset);
        as_written.or(Some(east(rules.to_instant(civil))))
    }

    pub fn is_far(self) -> bool {
        self.year.is_some_and(|year| year > LAST_YEAR)
    }

    /// This date's day, at the time of `other`.
    pub fn at(self, other: Self) -> Self {
        Self { year: self.year, day: self.day, is_serial: false, ..other }
    }

    /// Gives `end`, which is only a time, this date's day. An earlier time runs past midnight.
    pub fn until(self, end: Self) -> Self {
        let night = if end.seconds < self.seconds { 86_400 } else { 0 };
        self.at(Self { seconds: end.seconds.map(|seconds| seconds + night), ..end })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Day {
    Known {
        month: u32,
        day: u32,
    },
    /// Two numbers in an unknown order, such as `03/04`. With dots, the day usually comes first.
    Either {
        first: u32,
        second: u32,
        is_dotted: bool,
    },
    /// A day with no month, which can only be one end of a range, as in `3–7 March`.
    Alone(u32),
    /// No day at all, as at the end of `3 March 10:00–12:00`.
    #[default]
    Unsaid,
}

impl Day {
    /// The order of day and month, if only one is possible.
    pub fn proves(self) -> Option<DayOrder> {
        match self {
            Self::Either { first: 13.., second: ..=12, .. } => Some(DayOrder::DayFirst),
            Self::Either { first: ..=12, second: 13.., .. } => Some(DayOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn is_ambiguous(self) -> bool {
        matches!(self, Self::Either { first, second, .. } if first != second && first.max(second) <= 12)
    }

    pub fn in_year(self, year: i32, order: DayOrder) -> Option<NaiveDate> {
        let (month, day) = match (self, order) {
            (Self::Known { month, day }, _) => (month, day),
            (Self::Either { first, second, .. }, DayOrder::MonthFirst) => (first, second),
            (Self::Either { first, second, .. }, DayOrder::DayFirst) => (second, first),
            (Self::Alone(_) | Self::Unsaid, _) => return None,
        };
        NaiveDate::from_ymd_opt(year, month, day)
    }

    fn is_whole(self) -> bool {
        matches!(self, Self::Known { .. } | Self::Either { .. })
    }
}

/// Reads a cell that holds one date, or a start with its end.
pub fn read(cell: &Cell, counts_from_1904: bool) -> Option<(Written, Option<Written>)> {
    let text = Some(cell.text.to_lowercase()).filter(|text| text.len() <= LONGEST)?;
    let single = counted(&text, counts_from_1904).or_else(|| spelled(&text));
    match single.filter(|date| date.day.is_whole()) {
        Some(date) => Some((date, None)),
        None => range(&text).map(|(start, end)| (start, Some(end))),
    }
}

/// Whether a cell for an end says that there is none: in a word, or with a date past [`LAST_YEAR`].
pub fn is_no_end(cell: &Cell) -> bool {
    const WORDS: &str =
        "never none ongoing permanent open forever indefinite indefinitely infinity ∞";
    let text = cell.text.to_lowercase();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,e+".contains(&byte));
    // A serial, `99991231`, seconds or milliseconds since 1970, or the largest that a program can count.
    let is_a_far_count = |count: f64| matches!(count, 73_051.0..2_958_467.0 | 21_000_101.0..=99_991_231.0 | 4.1024448e9..2.6e11 | 4.1024448e12..2.6e14 | 9e15..1e16 | 9e18..);
    WORDS.split(' ').any(|word| word == text)
        || is_plain && text.replace(',', ".").parse().is_ok_and(is_a_far_count)
        || read(cell, false).is_some_and(|(date, end)| end.is_none() && date.is_far())
}

/// A time of day by itself, as text or as a spreadsheet's fraction of a day.
pub fn time(cell: &Cell) -> Option<Written> {
    let fraction = cell
        .text
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|fraction| (0.0..1.0).contains(fraction));
    match fraction {
        Some(part) => {
            Some(Written { seconds: Some((part * 86_400.0).round() as u32), ..Written::default() })
        }
        None if cell.text.len() > LONGEST => None,
        None => spelled(&cell.text.to_lowercase()).filter(|time| time.day == Day::Unsaid),
    }
}

/// The time of a spreadsheet's serial number. It is rounded to the second, since 10:00 is stored as
/// a little less.
pub fn of_serial(days: f64, counts_from_1904: bool) -> Option<NaiveDateTime> {
    let (year, month, day) = if counts_from_1904 { (1904, 1, 1) } else { (1899, 12, 30) };
    let seconds = TimeDelta::try_seconds((days * 86_400.0).round() as i64)?;
    NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(0, 0, 0)?.checked_add_signed(seconds)
}

fn serial(date: Written) -> Written {
    Written { seconds: date.seconds.filter(|seconds| *seconds > 0), is_serial: true, ..date }
}

/// Reads a date that is a number, going by its size: a spreadsheet's serial of 1970 to 2099, or a
/// Unix time from 2001 on, in seconds or milliseconds.
fn counted(text: &str, counts_from_1904: bool) -> Option<Written> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    let number: f64 = text.replace(',', ".").parse().ok().filter(|_| is_plain)?;
    let whole = |civil: NaiveDateTime, offset| Written {
        year: Some(civil.year()),
        day: Day::Known { month: civil.month(), day: civil.day() },
        seconds: Some(civil.num_seconds_from_midnight()),
        offset,
        ..Written::default()
    };
    let seconds = match number {
        24_107.0..73_051.0 => {
            return Some(serial(whole(of_serial(number, counts_from_1904)?, None)));
        }
        1e9..4.2e9 => number,
        1e12..4.2e12 => number / 1000.0,
        _ => return None,
    };
    Some(whole(DateTime::from_timestamp(seconds as i64, 0)?.naive_utc(), Some(0)))
}

fn range(text: &str) -> Option<(Written, Written)> {
    static DIVIDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[-–—~〜～→]|\.\.| (to|until|till|through|thru|bis|au|al|a) ")
            .expect("a pattern")
    });
    DIVIDER.find_iter(text).find_map(|divider| {
        let mut start = spelled(&text[..divider.start()])?;
        let mut end = spelled(&text[divider.end()..])?;
        match (start.day, end.day) {
            (Day::Alone(day), Day::Known { month, day: last }) if day <= last => {
                start.day = Day::Known { month, day }
            }
            (Day::Known { month, day: first }, Day::Alone(day)) if first <= day => {
                end.day = Day::Known { month, day }
            }
            (_, Day::Unsaid) if start.seconds.is_some() => {
                end = start.until(end);
            }
            _ => {}
        }
        if start.offset.is_none() {
            start.offset = end.offset;
            start.region = end.region;
        }
        (start.day.is_whole() && end.day.is_whole()).then_some((start, end))
    })
}

/// Reads a date, a time or both from `text`, which must be in lower case.
fn spelled(text: &str) -> Option<Written> {
    static COMPACT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d)(z?))?$").expect("a pattern")
    });
    let text = names::in_ascii(text.trim());
    let text = match COMPACT.captures(&text) {
        Some(parts) if parts.get(4).is_some() => COMPACT.replace(&text, "$1-$2-$3 $4:$5:$6$7"),
        Some(_) => COMPACT.replace(&text, "$1-$2-$3"),
        None => text.as_str().into(),
    };
    let (date, time) = split_time(&text)?;
    let (year, day) =
        if date.is_empty() && time.seconds.is_some() { (None, Day::Unsaid) } else { day(date)? };
    Some(Written { year, day, ..time })
}

/// Splits `text` into the date's text and the parsed time.
fn split_time(text: &str) -> Option<(&str, Written)> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"(?<hour>\d\d?)(?:[:h](?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?)?";
        let half = r"(?: ?(?<half>[ap])\.?m\.?)?(?: uhr)?";
        let zone = r"(?:(?<gap> )?\(?(?<zone>[a-z]{1,4})?(?:(?<sign>[+-])(?<east>\d\d?)(?::?(?<part>\d\d))?)?\)?)";
        Regex::new(&format!(r"(?:^|\d(?<iso>t)|[ ,@]){clock}{half}{zone}$")).expect("a pattern")
    });
    let Some(found) = TIME
        .captures(text)
        .filter(|captures| captures.name("minute").or(captures.name("half")).is_some())
    else {
        return Some((text, Written::default()));
    };
    let word = |name| found.name(name).map(|group| group.as_str());
    let number = |name| word(name).and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0);
    let hour = match (word("half"), number("hour")) {
        (None, hour) => hour,
        (Some(half), hour @ 1..=12) => hour % 12 + if half == "p" { 12 } else { 0 },
        (Some(_), _) => return None,
    };
    let seconds = hour * 3600 + number("minute") * 60 + number("second");
    let east = (number("east") * 3600 + number("part") * 60).cast_signed();
    let offset = match (word("zone"), word("sign")) {
        (None, None) => None,
        (Some(zone), None) => Some(names::offset(zone)?),
        // `10:00-12:00` is two hours of a day, unless it is written as a program would.
        (None, Some("-")) if ["iso", "second", "gap"].map(word) == [None; 3] => return None,
        (None | Some("utc" | "gmt"), Some(sign)) => Some(if sign == "-" { -east } else { east }),
        (Some(_), Some(_)) => return None,
    };
    let is_real = number("minute").max(number("second")).max(number("part")) < 60
        && seconds <= 86_400
        && east <= 14 * 3600;
    let date = &text[..found.name("iso").or(found.name("hour"))?.start()];
    let region = word("zone").and_then(zones::region);
    let time = Written { seconds: Some(seconds), offset, region, ..Written::default() };
    is_real.then(|| (date.trim_end_matches([' ', ',', '@']), time))
}

#[derive(Clone, Copy)]
enum Part {
    /// A number, and how many digits it is written with.
    Number(u32, usize),
    Month(u32),
}

fn day(text: &str) -> Option<(Option<i32>, Day)> {
    use Part::{Month, Number};
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9]+|[a-z]+").expect("a pattern"));
    let marks: String = PIECE.split(text).collect();
    if !marks.chars().all(|mark| " .,/-()".contains(mark)) {
        return None;
    }
    let mut pieces: Vec<_> = PIECE.find_iter(text).map(|piece| piece.as_str()).collect();
    // A weekday is ignored only at the start or the end: "2nd Saturday of April" is no date.
    pieces.pop_if(|last| names::is_weekday(last));
    let pieces = pieces.iter().enumerate().filter(|(place, piece)| {
        !(names::is_filler(piece) || *place == 0 && names::is_weekday(piece))
    });
    let part = |(_, piece): (_, &&str)| {
        piece
            .parse()
            .ok()
            .map(|number| Number(number, piece.len()))
            .or_else(|| names::month(piece).map(Month))
    };
    let parts: Vec<_> = pieces.map(part).collect::<Option<_>>()?;

    let bare = text.trim_end_matches(|character: char| !character.is_ascii_digit());
    let dividers: Vec<_> = bare.chars().filter(|character| "./-".contains(*character)).collect();
    let is_even = dividers
        .last()
        .is_some_and(|last| dividers.iter().rev().take(2).all(|divider| divider == last));
    let either =
        |first, second| Day::Either { first, second, is_dotted: dividers.last() == Some(&'.') };
    let (year, day) = match parts[..] {
        [Number(year, 4), Number(month, ..=2) | Month(month), Number(day, ..=2)]
        | [Number(day, ..=2), Month(month), Number(year, 2 | 4)]
        | [Month(month), Number(day, ..=2), Number(year, 4)] => {
            (Some(year), Day::Known { month, day })
        }
        [Number(day, ..=2), Month(month)] | [Month(month), Number(day, ..=2)] => {
            (None, Day::Known { month, day })
        }
        [Number(first, ..=2), Number(second, ..=2), Number(year, 2 | 4)] if is_even => {
            (Some(year), either(first, second))
        }
        [Number(first, ..=2), Number(second, ..=2)] if dividers == ['/'] || text.ends_with('.') => {
            (None, either(first, second))
        }
        [Number(day, ..=2)] => (None, Day::Alone(day)),
        [Number(day, ..=2), Number(year, 4)] if dividers.is_empty() => {
            (Some(year), Day::Alone(day))
        }
        _ => return None,
    };
    Some((year.map(|year| if year < 100 { 2000 + year } else { year }.cast_signed()), day))
}
