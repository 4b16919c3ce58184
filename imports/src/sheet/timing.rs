//! A table's dates. How they are read is settled for all rows at once.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use manifests::schedule::Zone;
use manifests::time::{Civil, rfc3339, tzdb};
use projections::api::{DayOrder, Ends, Field, ImportOptions};
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::date_headings::Headings;
use crate::Import;
use crate::import::{DAY_ORDERS, Snag, excerpt, question, which_zone};
use crate::table::Row;
use crate::values::dates::{self, Day, Written};
use crate::values::{self, key, numbers, zones};

/// Dates that come round every year are worked out in one that has 29 February.
const ANY_YEAR: i32 = 2000;

pub struct Timing<'a> {
    columns: &'a Columns<'a>,
    options: &'a ImportOptions,
    counts_from_1904: bool,
    /// `None` if no date depends on it.
    pub day_order: Option<DayOrder>,
    pub ends: Option<Ends>,
    /// By row.
    pub stretches: Vec<Result<Option<Stretch>, Snag>>,
    headings: Headings,
}

#[derive(Debug, Clone, Copy)]
pub struct Stretch {
    pub start: Point,
    pub end: Option<Point>,
    pub is_yearly: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Point {
    pub date: NaiveDate,
    seconds: Option<u32>,
    offset: Option<i32>,
}

type Pair = (Written, Option<Written>);

impl<'a> Timing<'a> {
    pub fn of(
        columns: &'a Columns<'a>,
        options: &'a ImportOptions,
        counts_from_1904: bool,
        import: &mut Import,
    ) -> Self {
        let headings = Headings::read(columns, options.zone.as_ref(), import);
        let said = options.day_order.or(headings.day_order);
        let mut timing = Self {
            columns,
            options,
            counts_from_1904,
            day_order: None,
            ends: None,
            stretches: Vec::new(),
            headings,
        };
        let mut pairs: Vec<_> = columns.rows.iter().map(|row| timing.pair(row)).collect();
        timing.day_order = timing.settle_day_order(&pairs, said, import);

        // A serial at midnight has a time if the other in its row does.
        for (start, end) in pairs.iter_mut().flatten().flatten() {
            let Some(end) = end.as_mut().filter(|end| start.is_serial && end.is_serial) else {
                continue;
            };
            if start.seconds.or(end.seconds).is_some() {
                (start.seconds, end.seconds) = (start.seconds.or(Some(0)), end.seconds.or(Some(0)));
            }
        }
        timing.explain(&pairs, import);
        let stretch = |(pair, row): (Result<Option<Pair>, Snag>, &&Row)| {
            pair?.map(|it| timing.stretch(row, it)).transpose()
        };
        timing.stretches = pairs.into_iter().zip(&columns.rows).map(stretch).collect();
        timing.ends = timing.settle_ends(import);
        timing
    }

    /// Says how the forms were read that someone could have meant otherwise.
    fn explain(&self, pairs: &[Result<Option<Pair>, Snag>], import: &mut Import) {
        let written = |index: usize| self.written(self.columns.rows[index]);
        if let Some((index, region)) = each(pairs).find_map(|(at, it)| Some((at, it.region?))) {
            import.note(format!(
                "“{}” is read on the clocks of {region}, summer time included.",
                written(index)
            ));
        }
        let numbered = each(pairs).find(|(_, it)| matches!(it.day, Day::Either { .. }));
        if let Some((index, year)) = numbered.and_then(|(at, it)| Some((at, it.year?)))
            && !written(index).contains(&year.to_string())
        {
            import.note(format!("The year comes last, so “{}” is in {year}.", written(index)));
        }
    }

    pub fn start_cell<'r>(&self, row: &'r Row) -> Option<Found<'r>> {
        self.columns.cell(row, Field::Start).or(self.columns.cell(row, Field::Dates))
    }

    /// Its dates as the file has them.
    pub fn written(&self, row: &Row) -> String {
        let cells = |fields: &[Field]| {
            let found = fields.iter().filter_map(|it| self.columns.cell(row, *it));
            found.map(|it| excerpt(it.text())).collect::<Vec<_>>().join(" ")
        };
        let mut sides = vec![
            cells(&[Field::Dates, Field::Start, Field::StartTime]),
            cells(&[Field::End, Field::EndTime, Field::Duration]),
        ];
        sides.retain(|side| !side.is_empty());
        sides.join(" → ")
    }

    fn pair(&self, row: &Row) -> Result<Option<Pair>, Snag> {
        let end = self.columns.cell(row, Field::End).filter(|it| !is_open_end(it.text()));
        let Some(first) = self.start_cell(row) else {
            return end
                .map_or(Ok(None), |end| Err(format!("it has an end, {end}, and no start").into()));
        };
        let (mut start, in_range) = self.date(first)?;
        let mut end = match (in_range, end.map(|it| self.date(it)).transpose()?) {
            (_, Some((_, Some(_)))) | (Some(_), Some(_)) => return Err("it has two ends".into()),
            (in_range, own) => in_range.or(own.map(|(end, _)| end)),
        };
        let time = |field| {
            let found = self.columns.cell(row, field);
            found
                .map(|it| {
                    dates::time(it.cell).ok_or_else(|| format!("{it} is not a time such as 18:00"))
                })
                .transpose()
        };
        if let Some(time) = time(Field::StartTime)? {
            start = start.at(time);
        }
        if let Some(time) = time(Field::EndTime)? {
            end = Some(end.map_or(start.until(time), |end| end.at(time)));
        }
        Ok(Some((start, end)))
    }

    fn date(&self, found: Found) -> Result<Pair, String> {
        dates::read(found.cell, self.counts_from_1904).ok_or_else(|| {
            match found.text().rsplit_once(' ').filter(|(_, last)| zones::seems_one(last)) {
                Some((_, last)) => {
                    format!("in {found}, {last} names no one zone; write an offset such as -06:00")
                }
                None => format!(
                    "{found} is not a date such as 2027-03-02, or a range such as March 2 – April 5"
                ),
            }
        })
    }

    fn settle_day_order(
        &self,
        pairs: &[Result<Option<Pair>, Snag>],
        said: Option<DayOrder>,
        import: &mut Import,
    ) -> Option<DayOrder> {
        let reveals = self.columns.rows.iter().enumerate().filter_map(|(index, row)| {
            Some((index, self.date(self.columns.cell(row, Field::RevealAt)?).ok()?.0))
        });
        let mut days: Vec<_> =
            each(pairs).chain(reveals).map(|(index, it)| (index, it.day)).collect();
        days.retain(|(_, day)| matches!(day, Day::Either { .. }));
        days.first()?;
        let cell_of = |(index, day): &(usize, Day)| {
            let fields = [Field::Start, Field::Dates, Field::End, Field::RevealAt];
            let mut cells = fields
                .into_iter()
                .filter_map(|it| self.columns.cell(self.columns.rows[*index], it));
            let holds = |found: &Found| {
                self.date(*found).is_ok_and(|(start, end)| {
                    start.day == *day || end.is_some_and(|it| it.day == *day)
                })
            };
            cells.find(holds).map(|it| it.to_string()).unwrap_or_default()
        };
        let proof = |order| days.iter().find(|(_, day)| day.proves() == Some(order)).map(cell_of);
        let undotted = |day: &Day| !matches!(day, Day::Either { is_dotted: true, .. });
        let doubtful = days.iter().find(|(_, day)| day.is_ambiguous() && undotted(day));
        let doubt = match (said, proof(DayOrder::DayFirst), proof(DayOrder::MonthFirst), doubtful) {
            (Some(order), ..) => return Some(order),
            (_, Some(cell), None, _) => {
                import.note(format!("Dates have the day first, as {cell} shows."));
                return Some(DayOrder::DayFirst);
            }
            (_, None, Some(cell), _) => {
                import.note(format!("Dates have the month first, as {cell} shows."));
                return Some(DayOrder::MonthFirst);
            }
            (_, None, None, None) => {
                import.note("Dates are read with the day first.");
                return Some(DayOrder::DayFirst);
            }
            (_, None, None, Some(day)) => format!("{} can be read either way", cell_of(day)),
            (_, Some(one), Some(other), _) => {
                format!("{one} has the day first, and {other} the month")
            }
        };
        import.ask(question("dayOrder", format!("{doubt}. Which comes first?"), DAY_ORDERS));
        None
    }

    fn stretch(&self, row: &Row, (start, end): Pair) -> Result<Stretch, Snag> {
        let own_year = self.columns.cell(row, Field::Year).filter(|it| {
            !["any", "all", "every", "everyyear", "yearly", "annual", "na", ""]
                .contains(&&*key(it.text()))
        });
        let year_in = |found: Found| {
            let year = numbers::whole(found.cell)
                .and_then(|it| i32::try_from(it).ok())
                .filter(|it| (1970..2100).contains(it));
            year.ok_or_else(|| format!("{found} is not a year"))
        };
        let order = |day: Day| self.day_order.or(day.proves()).unwrap_or(DayOrder::DayFirst);
        let point = |date: Written, year: i32| {
            let day = date
                .day
                .in_year(year, order(date.day))
                .ok_or_else(|| format!("“{}” has a day that does not exist", self.written(row)))?;
            Ok::<_, String>(Point { date: day, seconds: date.seconds, offset: date.offset_on(day) })
        };
        let in_any_year = |date: Written| point(date, ANY_YEAR).map(|it| it.date);
        let wraps = i32::from(
            end.map(in_any_year)
                .transpose()?
                .is_some_and(|end| in_any_year(start).is_ok_and(|start| end < start)),
        );
        let year = match start.year.or(end.and_then(|it| Some(it.year? - wraps))) {
            None => own_year.map(year_in).transpose()?.or(self.options.year),
            known => known,
        };
        let first = year.unwrap_or(ANY_YEAR);
        // February of the year after ANY_YEAR has no 29th.
        let last = if year.is_some() { first + wraps } else { ANY_YEAR + 4 * wraps };
        let end = end.map(|it| point(it, it.year.unwrap_or(last))).transpose()?;
        Ok(Stretch { start: point(start, first)?, end, is_yearly: year.is_none() })
    }

    /// Rows that each end on the day that the next starts cannot all include that day.
    fn settle_ends(&self, import: &mut Import) -> Option<Ends> {
        let mut all: Vec<_> = self.stretches.iter().flatten().flatten().collect();
        all.iter().find(|it| it.end.is_some_and(|end| end.seconds.is_none()))?;
        all.sort_by_key(|it| it.start.date);
        let meet = |[one, next]: &[&Stretch; 2]| {
            one.end.is_some_and(|end| end.date == next.start.date && end.date > one.start.date)
        };
        let is_chain = all.len() > 1 && all.array_windows().all(meet);
        let ends =
            self.options.ends.unwrap_or(if is_chain { Ends::Excluded } else { Ends::Included });
        import.note(match (ends, self.options.ends) {
            (Ends::Included, _) => "An end that has no time is the last day, and is included.",
            (Ends::Excluded, None) => {
                "Each end is the next row's start, so the end day is not included."
            }
            (Ends::Excluded, Some(_)) => "An end that has no time is not included.",
        });
        Some(ends)
    }

    /// `otherwise` is where a row that gives no end stops.
    pub fn schedule(
        &self,
        row: &Row,
        stretch: Stretch,
        otherwise: Option<Point>,
    ) -> Result<Value, Snag> {
        let Stretch { start, end, is_yearly } = stretch;
        let zone = self.zone(row, start, self.start_cell(row))?;
        let duration = self
            .columns
            .cell(row, Field::Duration)
            .filter(|_| end.is_none())
            .map(|it| self.duration(it))
            .transpose()?;
        let is_included = self.ends != Some(Ends::Excluded);
        let has_own_zone = self.columns.cell(row, Field::Zone).is_some();
        let end_zone = self.headings.end.as_ref().filter(|_| end.is_some() && !has_own_zone);
        if is_yearly {
            let has_time = start.has_time() || end.is_some_and(Point::has_time);
            if has_time || duration.is_some() || end_zone.is_some() {
                return Err(self.which_year(row));
            }
            let last =
                end.map_or(start.date, |it| it.date - TimeDelta::days(i64::from(!is_included)));
            let [first, last] =
                [start.date, last].map(|it| format!("{:02}-{:02}", it.month(), it.day()));
            return Ok(json!({ "type": "yearly", "zone": zone, "first": first, "last": last }));
        }
        let mut schedule =
            json!({ "type": "once", "zone": zone, "start": Civil(start.on_clock_of(&zone)?) });
        let end =
            end.map(|it| if it.seconds.is_none() && is_included { it.next_day() } else { it });
        let end = end.map(|it| end_zone.map_or(Ok(it), |zone| it.read_in(zone))).transpose()?;
        match (end.or(otherwise), duration) {
            (_, Some(duration)) => schedule["duration"] = duration.into(),
            (Some(end), None) => {
                schedule["end"] = json!(Civil(
                    Point { offset: end.offset.or(start.offset), ..end }.on_clock_of(&zone)?
                ));
            }
            (None, None) => {}
        }
        Ok(schedule)
    }

    pub fn reveal_at(&self, row: &Row, found: Found) -> Result<String, Snag> {
        let (date, None) = self.date(found)? else {
            return Err(format!("{found} is a range").into());
        };
        let day = date
            .year
            .and_then(|year| date.day.in_year(year, self.day_order.unwrap_or(DayOrder::DayFirst)));
        let day = day.ok_or(format!("{found} is not a whole date"))?;
        let date = Point { date: day, seconds: date.seconds, offset: date.offset_on(day) };
        if let Some(offset) = date.offset {
            return Ok(rfc3339(date.civil().and_utc() - TimeDelta::seconds(offset.into())));
        }
        let headed = self.headings.reveal.clone();
        let zone = headed.map_or_else(|| self.zone(row, date, Some(found)), Ok)?;
        let rules = zone.name().and_then(tzdb::rules);
        Ok(rfc3339(
            rules
                .ok_or(format!("{found} needs an offset, since an embargo ends at one instant"))?
                .to_instant(date.civil()),
        ))
    }

    pub fn which_year(&self, row: &Row) -> Snag {
        let cell = self.start_cell(row).map(|it| it.to_string()).unwrap_or_default();
        Snag::Open(question("year", format!("{cell} has no year. Which is meant?"), &[]))
    }

    fn zone(&self, row: &Row, point: Point, cell: Option<Found>) -> Result<Zone, Snag> {
        if let Some(found) = self.columns.cell(row, Field::Zone) {
            return Ok(zones::zone(found.text()).map_err(|why| format!("{found}: {why}"))?);
        }
        let given = self.headings.start.as_ref().or(self.options.zone.as_ref());
        match given.filter(|zone| point.offset.is_none() || zone.name().is_some()) {
            Some(zone) => Ok(zone.clone()),
            None if point.offset.is_some() => Ok(zones::zone("UTC")?),
            None => Err(which_zone(&cell.map(|it| it.to_string()).unwrap_or_default())),
        }
    }

    fn duration(&self, found: Found) -> Result<String, String> {
        let heading = key(self.columns.heading(found.column));
        let unit =
            ["days", "hours", "weeks", "minutes"].into_iter().find(|unit| heading.contains(unit));
        let text = numbers::whole(found.cell).map_or(found.text().into(), |it| it.to_string());
        values::duration(&text, unit)
            .ok_or_else(|| format!("{found} is not a duration such as 3 days"))
    }
}

impl Point {
    pub fn has_time(self) -> bool {
        self.seconds.is_some()
    }

    pub fn next_day(self) -> Self {
        Self { date: self.date + TimeDelta::days(1), ..self }
    }

    fn civil(self) -> NaiveDateTime {
        self.date.and_time(NaiveTime::MIN) + TimeDelta::seconds(self.seconds.unwrap_or(0).into())
    }

    /// With the offset that `zone` has then, unless it has one of its own.
    fn read_in(self, zone: &Zone) -> Result<Self, String> {
        let in_zone = || zones::offset_at(zone, self.civil());
        Ok(Self { offset: Some(self.offset.map_or_else(in_zone, Ok)?), ..self })
    }

    fn on_clock_of(self, zone: &Zone) -> Result<NaiveDateTime, String> {
        let Some(offset) = self.offset else { return Ok(self.civil()) };
        zones::on_clock_of(zone, self.civil().and_utc() - TimeDelta::seconds(offset.into()))
    }
}

/// Each date, with the index of its row.
fn each(pairs: &[Result<Option<Pair>, Snag>]) -> impl Iterator<Item = (usize, Written)> {
    let dates = |pair: &Result<Option<Pair>, Snag>| pair.as_ref().ok().copied().flatten();
    pairs.iter().enumerate().flat_map(move |(index, pair)| {
        dates(pair)
            .into_iter()
            .flat_map(|(start, end)| [start].into_iter().chain(end))
            .map(move |it| (index, it))
    })
}

fn is_open_end(text: &str) -> bool {
    ["never", "none", "ongoing", "permanent", "open", "forever"].contains(&&*text.to_lowercase())
}
