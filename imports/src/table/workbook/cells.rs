//! A stored value and its format, as a cell.

use calamine::DataRef;
use chrono::{NaiveDateTime, NaiveTime};

use super::Purpose;
use super::number_format::NumberFormat;
use crate::table::{Cell, Sort};
use crate::values::dates;

/// What a cell is read with, besides its value.
pub struct CellContext<'a> {
    pub format: &'a NumberFormat,
    pub purpose: Purpose,
    pub is_formula: bool,
    pub counts_from_1904: bool,
}

pub fn of_excel(data: &DataRef, context: &CellContext) -> Cell {
    let CellContext { format, purpose, is_formula, counts_from_1904 } = *context;
    let zone = format.zone.as_deref();
    match data {
        DataRef::Empty => Cell::default(),
        DataRef::Int(number) => format.cell(*number as f64, purpose, is_formula),
        DataRef::Float(number) => format.cell(*number, purpose, is_formula),
        DataRef::Bool(flag) => flag.to_string().into(),
        DataRef::SharedString(text) if purpose == Purpose::Texts => (*text).to_owned().into(),
        DataRef::String(text) if purpose == Purpose::Texts => text.clone().into(),
        DataRef::SharedString(text) => Cell::tidy(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::tidy(text)
        }
        DataRef::Error(error) => error.to_string().into(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            in_zone(time_of(time.as_f64() * 86_400.0), zone)
        }
        DataRef::DateTime(time) => dates::of_serial(time.as_f64(), counts_from_1904).map_or_else(
            || Cell::number(time.as_f64()),
            |civil| in_zone(date(civil, format.shows_hours), zone),
        ),
    }
}

pub fn in_zone(cell: Cell, zone: Option<&str>) -> Cell {
    let Some(zone) = zone else { return cell };
    Cell { text: format!("{} {zone}", cell.text), ..cell }
}

/// A date cell. At midnight, it has a time only if the sheet shows one.
pub fn date(civil: NaiveDateTime, shows_hours: bool) -> Cell {
    let is_timed = shows_hours || civil.time() != NaiveTime::MIN;
    let text = if is_timed { civil.to_string() } else { civil.date().to_string() };
    Cell { text, sort: Sort::Date }
}

/// A time of day, or a length of time.
pub fn time_of(seconds: f64) -> Cell {
    let sign = if seconds <= -0.5 { "-" } else { "" };
    let seconds = seconds.abs().round() as u64;
    format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).into()
}
