//! A table's dates as they are written, and which of day and month comes first in all of them.

use api::DayOrder;

use super::columns::{Columns, Found};
use super::fields::Field;
use super::vocabulary::Holds;
use crate::Import;
use crate::import::{DAY_ORDERS, excerpt, question};
use crate::table::Row;
use crate::values::dates::{self, Day, Written};
use crate::values::zones;

pub struct WrittenDates<'a> {
    pub columns: &'a Columns<'a>,
    counts_from_1904: bool,
    /// Each row's start and end, or `None` if the row has no start.
    pub pairs: Vec<Result<Option<Pair>, String>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Pair {
    pub start: Written,
    pub end: Option<Written>,
    /// Whether the row says that it has no end, with "never" or a year such as 9999.
    pub is_open: bool,
}

impl<'a> WrittenDates<'a> {
    pub fn of(columns: &'a Columns<'a>, counts_from_1904: bool) -> Self {
        let unread = Self { columns, counts_from_1904, pairs: Vec::new() };
        Self { pairs: columns.rows.iter().map(|row| unread.pair(row)).collect(), ..unread }
    }

    pub fn start_cell<'r>(&self, row: &'r Row) -> Option<Found<'r>> {
        self.columns.cell(row, Field::Start).or(self.columns.cell(row, Field::Dates))
    }

    /// A row's dates as the file has them.
    pub fn quoted(&self, row: &Row) -> String {
        let cells = |fields: &[Field]| {
            let found = fields.iter().filter_map(|field| self.columns.cell(row, *field));
            found.map(|found| excerpt(found.text())).collect::<Vec<_>>().join(" ")
        };
        let mut sides = vec![
            cells(&[Field::Dates, Field::Start, Field::StartTime]),
            cells(&[Field::End, Field::EndTime, Field::Duration]),
        ];
        sides.retain(|side| !side.is_empty());
        sides.join(" → ")
    }

    fn pair(&self, row: &Row) -> Result<Option<Pair>, String> {
        let Some(first) = self.start_cell(row) else {
            let time = self.columns.cell(row, Field::StartTime);
            return time.map_or(Ok(None), |time| Err(format!("{time} is the time of no date")));
        };
        let (start, in_range) = self.date_or_range(first)?;
        let mut start = self.with_time(row, start, Field::StartTime)?;
        let last = self.columns.cell(row, Field::End);
        let says_never = last.is_some_and(|last| dates::is_no_end(last.cell));
        let own = last.filter(|_| !says_never).map(|last| self.date(last)).transpose()?;
        if in_range.is_some() && last.is_some() {
            return Err("it has two ends".into());
        }
        let mut end = match in_range.or(own) {
            Some(end) => Some(self.with_time(row, end, Field::EndTime)?),
            None => self.time(row, Field::EndTime)?.map(|(_, time)| start.until(time)),
        };
        // A serial number at midnight counts as having a time if the row's other date has one.
        if let Some(end) = end.as_mut().filter(|end| start.is_serial && end.is_serial)
            && start.seconds.or(end.seconds).is_some()
        {
            start.seconds.get_or_insert(0);
            end.seconds.get_or_insert(0);
        }
        let is_open = says_never || end.is_some_and(Written::is_far);
        Ok(Some(Pair { start, end: end.filter(|_| !is_open), is_open }))
    }

    /// `date` at the time that the row has for it in a column of its own.
    pub fn with_time(&self, row: &Row, date: Written, field: Field) -> Result<Written, String> {
        let Some((found, time)) = self.time(row, field)? else { return Ok(date) };
        match date.seconds {
            Some(own @ 1..) if Some(own) != time.seconds => {
                Err(format!("{found} is not the time that its date has"))
            }
            Some(_) if time.offset.is_none() => Ok(Written { seconds: time.seconds, ..date }),
            _ => Ok(date.at(time)),
        }
    }

    fn time<'r>(&self, row: &'r Row, field: Field) -> Result<Option<(Found<'r>, Written)>, String> {
        let Some(found) = self.columns.cell(row, field) else { return Ok(None) };
        let time = dates::time(found.cell)
            .ok_or_else(|| format!("{found} is not a time such as 18:00"))?;
        Ok(Some((found, time)))
    }

    pub fn date(&self, found: Found) -> Result<Written, String> {
        match self.date_or_range(found)? {
            (date, None) => Ok(date),
            (_, Some(_)) => Err(format!("{found} is a range, and not one date")),
        }
    }

    fn date_or_range(&self, found: Found) -> Result<(Written, Option<Written>), String> {
        dates::read(found.cell, self.counts_from_1904).ok_or_else(|| {
            match found.text().rsplit_once(' ').filter(|(_, last)| zones::looks_like_zone(last)) {
                Some((_, last)) => {
                    format!("in {found}, {last} names no one zone; write an offset such as -06:00")
                }
                None => format!(
                    "{found} is not a date such as 2027-03-02, or a range such as March 2 – April 5"
                ),
            }
        })
    }

    /// Each date of a start or an end, with its row.
    fn each(&self) -> impl Iterator<Item = (&'a Row, Written)> {
        self.columns.rows.iter().zip(&self.pairs).flat_map(|(row, pair)| {
            let pair = pair.as_ref().ok().copied().flatten();
            let dates = pair.into_iter().flat_map(|pair| [pair.start].into_iter().chain(pair.end));
            dates.map(|date| (*row, date))
        })
    }

    /// Adds notes on how dates were read, where the writer could have meant something else.
    pub fn explain(&self, import: &mut Import) {
        if let Some((row, region)) = self.each().find_map(|(row, date)| Some((row, date.region?))) {
            let quoted = self.quoted(row);
            import.note(format!(
                "“{quoted}” is read on the clocks of {region}, summer time included."
            ));
        }
        let numbered = self.each().find(|(_, date)| matches!(date.day, Day::Either { .. }));
        if let Some((quoted, year)) =
            numbered.and_then(|(row, date)| Some((self.quoted(row), date.year?)))
            && !quoted.contains(&year.to_string())
        {
            import.note(format!("The year comes last, so “{quoted}” is in {year}."));
        }
    }

    /// The days that are written as two numbers, in the columns whose headings do not order them.
    fn unordered(&self) -> impl Iterator<Item = (Found<'a>, Day)> {
        let open = self.columns.holding(Holds::is_dated);
        let open: Vec<_> =
            open.filter(|column| self.columns.all[*column].heading.day_order.is_none()).collect();
        let cells = self.columns.rows.iter().flat_map(move |row| {
            open.iter().filter_map(|column| Found::at(row, *column)).collect::<Vec<_>>()
        });
        // A date that starts with its year is unambiguous. Skipping those saves parsing most tables
        // twice.
        let cells =
            cells.filter(|found| found.text().get(4..5) != Some("-") || found.text().contains('/'));
        let days = cells.flat_map(|found| {
            let dates = self.date_or_range(found).into_iter();
            dates
                .flat_map(|(start, end)| [start].into_iter().chain(end))
                .map(move |date| (found, date.day))
        });
        days.filter(|(_, day)| matches!(day, Day::Either { .. }))
    }
}

/// Whether the day or the month comes first, in the columns whose headings do not say. `None` if no
/// date depends on it, or the user must be asked.
pub fn day_order(
    parts: &[WrittenDates],
    given: Option<DayOrder>,
    import: &mut Import,
) -> Option<DayOrder> {
    let days: Vec<_> = parts.iter().flat_map(WrittenDates::unordered).collect();
    days.first()?;
    let headed =
        parts.iter().flat_map(|part| &part.columns.all).find_map(|column| column.heading.day_order);
    let proof =
        |order| days.iter().find(|(_, day)| day.proves() == Some(order)).map(|(found, _)| found);
    let is_undotted = |day: &Day| !matches!(day, Day::Either { is_dotted: true, .. });
    let doubtful = days.iter().find(|(_, day)| day.is_ambiguous() && is_undotted(day));
    let doubt = match (
        given.or(headed),
        proof(DayOrder::DayFirst),
        proof(DayOrder::MonthFirst),
        doubtful,
    ) {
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
        (_, None, None, Some((cell, _))) => format!("{cell} can be read either way"),
        (_, Some(one), Some(other), _) => format!("{one} has the day first, and {other} the month"),
    };
    import.ask(question("dayOrder", format!("{doubt}. Which comes first?"), DAY_ORDERS));
    None
}
