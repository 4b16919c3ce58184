//! A table's dates as points in time: with their years, their zones and their last days.

use std::collections::HashMap;

use api::{DayOrder, Ends, ImportOptions};
use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta};
use manifests::schedule::Zone;
use manifests::time::{rfc3339, tzdb};

use super::columns::{Columns, Found};
use super::fields::Field;
use super::point::Point;
use super::written::{Pair, WrittenDates};
use crate::Import;
use crate::import::{ReadError, question, which_zone};
use crate::table::Row;
use crate::values::dates::Written;
use crate::values::{key, numbers, zones};

/// Dates that recur every year are worked out in this year, because it has 29 February.
const ANY_YEAR: i32 = 2000;

/// The columns whose headings may name a zone. The time's heading wins over the date's.
const STARTS: [Field; 3] = [Field::StartTime, Field::Start, Field::Dates];
const ENDS: [Field; 2] = [Field::EndTime, Field::End];

pub struct Timing<'a> {
    pub written: &'a WrittenDates<'a>,
    columns: &'a Columns<'a>,
    pub options: &'a ImportOptions,
    day_order: Option<DayOrder>,
    /// Whether an end with no time includes that day. `None` if no date depends on it.
    pub ends: Option<Ends>,
    /// Whether `ends` was given by the user or a heading, and not guessed from the rows.
    pub are_ends_said: bool,
    /// Each row's dates, or `None` if the row has no start.
    pub ranges: Vec<Result<Option<DateRange>, ReadError>>,
    /// The zones that headings name, by column.
    headed: HashMap<usize, Zone>,
}

/// A row's start and end, with their years filled in.
#[derive(Debug, Clone, Copy)]
pub struct DateRange {
    pub start: Point,
    pub end: Option<Point>,
    /// Whether the dates have no year, and so recur every year.
    pub is_yearly: bool,
    /// Whether the row says that it has no end.
    pub is_open: bool,
}

impl<'a> Timing<'a> {
    pub fn of(
        written: &'a WrittenDates<'a>,
        options: &'a ImportOptions,
        day_order: Option<DayOrder>,
        import: &mut Import,
    ) -> Self {
        let columns = written.columns;
        let headed = headed_zones(columns, options.zone.as_ref(), import);
        let mut of_ends = columns.of(Field::End).chain(columns.of(Field::Dates));
        let said = options.ends.or(of_ends.find_map(|column| columns.all[column].heading.ends));
        let mut timing = Self {
            written,
            columns,
            options,
            day_order,
            ends: None,
            are_ends_said: said.is_some(),
            ranges: Vec::new(),
            headed,
        };
        written.explain(import);
        let range = |(pair, row): (&Result<Option<Pair>, String>, &&Row)| {
            pair.clone()?.map(|pair| timing.range(row, pair)).transpose()
        };
        timing.ranges = written.pairs.iter().zip(&columns.rows).map(range).collect();
        timing.reject_what_is_past_new_year();
        timing.ends = timing.settle_ends(said, import);
        timing
    }

    fn range(&self, row: &Row, Pair { start, end, is_open }: Pair) -> Result<DateRange, ReadError> {
        let start_cell = self.written.start_cell(row);
        let end_cell = self.columns.cell(row, Field::End).or(start_cell);
        let point = |date: Written, year: i32, cell: Option<Found>| {
            self.in_year(date, year, cell).ok_or_else(|| {
                format!("“{}” has a day that does not exist", self.written.quoted(row))
            })
        };
        let last_day = end.map(|end| point(end, ANY_YEAR, end_cell)).transpose()?;
        let wraps = last_day.zip(point(start, ANY_YEAR, start_cell).ok());
        let wraps = i32::from(wraps.is_some_and(|(end, start)| end.date < start.date));
        let own_year = start.year.or(end.and_then(|end| Some(end.year? - wraps)));
        let year = match (own_year, self.year_cell(row)) {
            (None, None) => self.options.year,
            (None, Some(found)) => {
                Some(year_in(found).ok_or_else(|| format!("{found} is not a year"))?)
            }
            (Some(own), None) => Some(own),
            (Some(own), Some(found)) if [own, own + wraps].map(Some).contains(&year_in(found)) => {
                Some(own)
            }
            (Some(_), Some(found)) => {
                return Err(self.columns.contradicts(found, "is not the year of its dates"));
            }
        };
        let first = year.unwrap_or(ANY_YEAR);
        // February of the year after ANY_YEAR has no 29th.
        let last = if year.is_some() { first + wraps } else { ANY_YEAR + 4 * wraps };
        let end = end.map(|end| point(end, end.year.unwrap_or(last), end_cell)).transpose()?;
        Ok(DateRange {
            start: point(start, first, start_cell)?,
            end,
            is_yearly: year.is_none(),
            is_open,
        })
    }

    /// Rejects the rows after New Year in a plan that runs from December into January, since they
    /// cannot be in the one year that was given.
    fn reject_what_is_past_new_year(&mut self) {
        let Some(year) = self.options.year.filter(|_| !self.columns.has(Field::Year)) else {
            return;
        };
        let start = |place: usize| {
            let Pair { start, end, .. } = self.written.pairs[place].clone().ok()??;
            let range = self.ranges[place].clone().ok()??;
            start
                .year
                .or(end.and_then(|end| end.year))
                .is_none()
                .then_some((place, range.start.date))
        };
        let starts: Vec<_> = (0..self.ranges.len()).filter_map(start).collect();
        let runs: Vec<_> = starts.chunk_by(|(_, one), (_, next)| one <= next).collect();
        let [[(_, first), ..], after @ [.., (_, last)]] = runs[..] else { return };
        let is_at_new_year = runs[0].last().is_some_and(|(_, day)| day.month() >= 11)
            && after.first().is_some_and(|(_, day)| day.month() <= 2);
        for (place, _) in after.iter().filter(|_| is_at_new_year && last < first) {
            let why = format!(
                "it follows New Year, so it may be in {year} or {}; write its year",
                year + 1
            );
            self.ranges[*place] = Err(why.into());
        }
    }

    fn year_cell<'r>(&self, row: &'r Row) -> Option<Found<'r>> {
        const EVERY: [&str; 8] = ["any", "all", "every", "everyyear", "yearly", "annual", "na", ""];
        self.columns.cell(row, Field::Year).filter(|found| !EVERY.contains(&&*key(found.text())))
    }

    fn in_year(&self, date: Written, year: i32, cell: Option<Found>) -> Option<Point> {
        let headed = cell.and_then(|cell| self.columns.heading(cell).day_order);
        let order = headed.or(self.day_order).or(date.day.proves()).unwrap_or(DayOrder::DayFirst);
        Some(Point::on(date.day.in_year(year, order)?, date))
    }

    /// Decides whether an end with no time includes that day. It does not if each row ends on the
    /// day that the next starts.
    fn settle_ends(&self, said: Option<Ends>, import: &mut Import) -> Option<Ends> {
        let mut all: Vec<_> = self.ranges.iter().flatten().flatten().collect();
        let is_a_day = |column| {
            self.columns
                .sample(column)
                .any(|found| self.written.date(found).is_ok_and(|date| date.seconds.is_none()))
        };
        let has_days = all.iter().any(|range| range.end.is_some_and(|end| !end.has_time()))
            || all.is_empty() && self.columns.of(Field::End).any(is_a_day);
        if !has_days {
            return None;
        }
        all.sort_by_key(|range| range.start.date);
        let meet = |[one, next]: &[&DateRange; 2]| {
            one.end.is_some_and(|end| end.date == next.start.date && end.date > one.start.date)
        };
        let is_chain = all.len() > 1 && all.array_windows().all(meet);
        let ends = said.unwrap_or(if is_chain { Ends::Excluded } else { Ends::Included });
        import.note(match (ends, said) {
            (Ends::Included, _) => "An end that has no time is the last day, and is included.",
            (Ends::Excluded, None) => {
                "Each end is the next row's start, so the end day is not included."
            }
            (Ends::Excluded, Some(_)) => "An end that has no time is not included.",
        });
        Some(ends)
    }

    pub fn includes_ends(&self) -> bool {
        self.ends != Some(Ends::Excluded)
    }

    /// The zone that the headings name for starts. If only the end's heading names one, it holds
    /// for both.
    pub fn zone_of_starts(&self) -> Option<&Zone> {
        self.headed_zone(&STARTS).or(self.headed_zone(&ENDS))
    }

    pub fn zone_of_ends(&self) -> Option<&Zone> {
        self.headed_zone(&ENDS).or(self.headed_zone(&STARTS))
    }

    fn headed_zone(&self, fields: &[Field]) -> Option<&Zone> {
        fields
            .iter()
            .flat_map(|field| self.columns.of(*field))
            .find_map(|column| self.headed.get(&column))
    }

    /// The zone that the row, its headings or the user names.
    pub fn named_zone(&self, row: &Row) -> Result<Option<Zone>, String> {
        let Some(found) = self.columns.cell(row, Field::Zone) else {
            return Ok(self.zone_of_starts().or(self.options.zone.as_ref()).cloned());
        };
        zones::zone(found.text()).map(Some).map_err(|why| format!("{found}: {why}"))
    }

    /// The zone of a schedule that starts at `point`.
    pub fn zone(&self, row: &Row, point: Point, cell: Option<Found>) -> Result<Zone, ReadError> {
        let is_own = self.columns.cell(row, Field::Zone).is_some();
        match self.named_zone(row)? {
            Some(zone) if is_own || point.offset.is_none() || zone.name().is_some() => Ok(zone),
            _ if point.offset.is_some() => Ok(zones::zone("UTC")?),
            _ => Err(which_zone(&cell.map(|cell| cell.to_string()).unwrap_or_default())),
        }
    }

    /// What the clocks of `zone` show at `end`. An end with no zone is on the same clocks as
    /// `start`.
    pub fn end_in(&self, zone: &Zone, start: Point, end: Point) -> Result<NaiveDateTime, String> {
        let region = start.region.map(zones::zone).transpose()?;
        let clocks = self.headed_zone(&ENDS).or(region.as_ref());
        // An end must not inherit the offset of `zone` itself, which differs after a clock change.
        let is_foreign = |offset: &i32| zones::offset_at(zone, start.civil()) != Ok(*offset);
        let inherited = start.offset.filter(|offset| clocks.is_none() && is_foreign(offset));
        Point { offset: end.offset.or(inherited), ..end }
            .on_clock_of(zone, clocks.or(self.zone_of_starts()))
    }

    /// The exclusive form of `end`: the next midnight, if `end` is a day that is included.
    pub fn past(&self, end: Point) -> Point {
        if !end.has_time() && self.includes_ends() { end.next_day() } else { end }
    }

    /// Resolves a date that stands alone in its cell, and so needs a year.
    pub fn point(&self, found: Found, date: Written) -> Result<Point, String> {
        let point =
            date.year.or(self.options.year).and_then(|year| self.in_year(date, year, Some(found)));
        point.ok_or_else(|| format!("{found} is not a whole date"))
    }

    pub fn day(&self, found: Found) -> Result<NaiveDate, String> {
        Ok(self.point(found, self.written.date(found)?)?.date)
    }

    /// A date of a schedule, such as `until`, on that schedule's clocks.
    pub fn civil(&self, row: &Row, found: Found) -> Result<NaiveDateTime, ReadError> {
        let point = self.point(found, self.written.date(found)?)?;
        let written_in = self.headed.get(&found.column);
        if point.offset.is_none() && written_in.is_none() {
            return Ok(point.civil());
        }
        let zone =
            self.named_zone(row)?.ok_or_else(|| which_zone(&format!("the schedule of {found}")))?;
        Ok(point.on_clock_of(&zone, written_in)?)
    }

    pub fn instant(&self, row: &Row, found: Found) -> Result<String, ReadError> {
        let point = self.point(found, self.written.date(found)?)?;
        if let Some(offset) = point.offset {
            return Ok(rfc3339(point.civil().and_utc() - TimeDelta::seconds(offset.into())));
        }
        let headed = self.headed.get(&found.column).cloned();
        let zone = headed.map_or_else(|| self.zone(row, point, Some(found)), Ok)?;
        let rules = zone.name().and_then(tzdb::rules);
        let rules = rules
            .ok_or(format!("{found} needs an offset, since it is one instant for everyone"))?;
        Ok(rfc3339(rules.to_instant(point.civil())))
    }

    pub fn which_year(&self, row: &Row) -> ReadError {
        let cell = self.written.start_cell(row).map(|cell| cell.to_string()).unwrap_or_default();
        ReadError::Question(question("year", format!("{cell} has no year. Which is meant?"), &[]))
    }
}

/// Formats a date as `02-29`.
pub fn month_day(date: NaiveDate) -> String {
    format!("{:02}-{:02}", date.month(), date.day())
}

fn year_in(found: Found) -> Option<i32> {
    let year = i32::try_from(numbers::whole(found.cell)?).ok();
    year.filter(|year| (1970..2100).contains(year))
}

/// The zone that each column's heading names. `given` stands in for a name such as CST, which
/// several zones share.
fn headed_zones(
    columns: &Columns,
    given: Option<&Zone>,
    import: &mut Import,
) -> HashMap<usize, Zone> {
    let timed = columns.holding(|holds| holds.is_dated() || holds.is_time_of_day());
    let zone_of = |column: usize| {
        let named = zones::zone(columns.all[column].heading.zone.as_ref()?).ok();
        let zone = named.or_else(|| {
            let doubt = format!("{} names no one zone", columns.called(column));
            match given {
                Some(zone) => import.note(format!("{doubt}, so it is read in {zone}.")),
                None => {
                    let message = format!("{doubt}. Which is meant, such as America/Chicago?");
                    import.ask(question("zone", message, &[]));
                }
            }
            given.cloned()
        });
        Some((column, zone?))
    };
    timed.filter_map(zone_of).collect()
}
