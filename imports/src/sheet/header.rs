//! Which rows name a table's columns, and which hold its data.

use std::collections::HashSet;

use super::vocabulary::{Holds, Vocabulary};
use crate::Unreadable;
use crate::import::excerpt;
use crate::table::{self, Cell, Origin, Row, Sort, Table};
use crate::values::dates;

/// How many rows are searched for a header, and how many cells of a column are sampled.
pub const SAMPLED: usize = 30;

/// The type names that fill the row under the header, in tables that a game's tools read.
const TYPES: &str = "int uint long ulong short ushort byte sbyte integer i u f float double number \
                     decimal bool boolean string str text fstring fname ftext date time datetime \
                     timestamp enum json list array map";

#[derive(Default)]
pub struct Header<'a> {
    /// The header's rows: none, one, or two that are read together, as "Start" over "Date" and
    /// "Time".
    pub rows: Vec<&'a Row>,
    /// Each column's heading, which is empty if the column has none.
    pub titles: Vec<String>,
    /// Whether the titles are the keys of JSON records.
    pub has_keys: bool,
    /// The number of columns in delimited text. A row with more cells has had one split by a
    /// delimiter. `None` if every row has more, since the last column then only lacks a heading.
    pub width: Option<usize>,
    /// Each column's first data cell that is not empty.
    pub first_cells: Vec<Option<&'a Cell>>,
    pub above: &'a [Row],
    /// A row under the header that gives each column's type.
    pub types: Option<&'a Row>,
    /// The rows below the header, without any repeat of the header.
    pub data: Vec<&'a Row>,
}

impl<'a> Header<'a> {
    /// Finds the table's header. `given` is its row number if the user gave one, or 0 for no
    /// header. A heading counts as understood if one of the `vocabularies` has it.
    pub fn of(
        table: &'a Table,
        given: Option<usize>,
        vocabularies: &[Vocabulary],
    ) -> Result<Self, Unreadable> {
        let all = &table.rows[..];
        let has_keys = table.origin == Origin::Records && all[0].number == 0;
        let span = match given {
            _ if has_keys => 0..1,
            Some(0) => 0..0,
            Some(number) => {
                let place = all.iter().position(|row| row.number == number);
                let place =
                    place.ok_or(format!("row {number} is empty, so it cannot be the header"))?;
                place..place + 1 + usize::from(are_one_header(&all[place..], vocabularies))
            }
            None => match likeliest(all, vocabularies) {
                None => 0..0,
                Some(place) if are_one_header(&all[place..], vocabularies) => place..place + 2,
                Some(place @ 1..) if are_one_header(&all[place - 1..], vocabularies) => {
                    place - 1..place + 1
                }
                Some(place) => place..place + 1,
            },
        };
        let rows: Vec<_> = all[span.clone()].iter().collect();
        let types =
            all.get(span.end).filter(|row| !has_keys && !rows.is_empty() && gives_types(row));
        let is_repeat = |row: &Row| rows.iter().chain(&types).any(|own| own.cells == row.cells);
        let data: Vec<_> = all[span.end..].iter().filter(|row| !is_repeat(row)).collect();
        let mut titles = titles(&all[span.clone()]);
        if let Some(second) = data.iter().find(|row| is_another_header(row, &titles)) {
            let number = second.number;
            return Err(format!("row {number} is a second header, which differs from the first; import each table by itself").into());
        }
        let width =
            Some(titles.len()).filter(|width| data.iter().any(|row| row.cells.len() <= *width));
        let is_text = matches!(table.origin, Origin::Text { .. });
        let width = width.filter(|_| is_text);
        let widest = data.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        titles.resize(width.unwrap_or(widest.max(titles.len())), String::new());
        let first_cell = |column| data.iter().find_map(|row| row.cell(column));
        let first_cells = (0..titles.len()).map(first_cell).collect();
        Ok(Self {
            rows,
            titles,
            first_cells,
            has_keys,
            width,
            above: &all[..span.start],
            types,
            data,
        })
    }

    /// The number of the header's first row, or 0 if the table has no header.
    pub fn number(&self) -> usize {
        self.rows.first().map_or(0, |row| row.number)
    }

    /// The number of the row that data would start in.
    pub fn end(&self) -> usize {
        self.types.or(self.rows.last().copied()).map_or(0, |row| row.number) + 1
    }

    /// How messages refer to a column: `D (“Owner”)`.
    pub fn called(&self, column: usize) -> String {
        match self.titles[column].as_str() {
            "" => table::letter(column),
            title => format!("{} (“{}”)", table::letter(column), excerpt(title)),
        }
    }
}

fn titles(rows: &[Row]) -> Vec<String> {
    let [top, lower] = rows else {
        return rows.iter().flat_map(|row| &row.cells).map(|cell| cell.text.clone()).collect();
    };
    let mut above = "";
    let title = |column| {
        let own = lower.cell(column).map_or("", |cell| &cell.text);
        // A heading that spans several columns is often written in the first alone.
        above = top.cell(column).map_or(if own.is_empty() { "" } else { above }, |cell| &cell.text);
        match own {
            "" | "-" | "–" => above.into(),
            _ if above == own || above.is_empty() => own.into(),
            // Without brackets, the lower heading would be read as part of the path's last key.
            _ if above.contains('.') => format!("{above} ({own})"),
            _ => format!("{above} {own}"),
        }
    };
    (0..top.cells.len().max(lower.cells.len())).map(title).collect()
}

/// Whether most of the row's cells start as their columns' titles do, as `Start (JST)` does under
/// `Start (UTC)`.
fn is_another_header(row: &Row, titles: &[String]) -> bool {
    let first_word = |text: &str| text.split([' ', '(']).next().map(str::to_lowercase);
    let starts_alike = |(cell, title): &(&Cell, &String)| {
        !title.is_empty() && first_word(&cell.text) == first_word(title)
    };
    let is_first_the_same = row
        .filled()
        .next()
        .is_some_and(|cell| titles.iter().any(|title| title.eq_ignore_ascii_case(&cell.text)));
    is_first_the_same
        && 2 * row.cells.iter().zip(titles).filter(starts_alike).count() > titles.len().max(2)
}

/// How many different fields the titles name.
fn understood(titles: &[String], vocabularies: &[Vocabulary]) -> usize {
    let count = |vocabulary: &Vocabulary| {
        let claims = titles.iter().filter_map(|title| vocabulary.claim(title));
        let named = claims.map(|claim| {
            let place = match &claim.holds {
                Holds::Field(field) => field.name().into(),
                Holds::Slot(slot) => slot.path.to_string(),
            };
            (place, claim.heading.currency.map(|currency| currency.code()))
        });
        named.collect::<HashSet<_>>().len()
    };
    vocabularies.iter().map(count).max().unwrap_or(0)
}

/// Whether the first two rows say more as one header than either does alone.
fn are_one_header(rows: &[Row], vocabularies: &[Vocabulary]) -> bool {
    let [top, lower, _, ..] = rows else { return false };
    if lower.number != top.number + 1 || lower.filled().any(is_value) || distinct(top) < 2 {
        return false;
    }
    let [upper_alone, lower_alone, together] =
        [&rows[..1], &rows[1..2], &rows[..2]].map(|rows| understood(&titles(rows), vocabularies));
    // A row of units adds no field. Unlike data, it has nothing of its own in the first column.
    let only_qualifies = lower.cell(0).is_none_or(|cell| Some(cell) == top.cell(0));
    together > lower_alone && (together > upper_alone || together == upper_alone && only_qualifies)
}

/// The index of the likeliest header: the row that names the most fields, among those above the
/// first date or number. If the headings are in an unknown language, it is the last of those rows
/// that is about as wide as the data.
fn likeliest(rows: &[Row], vocabularies: &[Vocabulary]) -> Option<usize> {
    let rows = &rows[..rows.len().min(SAMPLED)];
    let width = rows.iter().map(|row| row.filled().count()).max()?;
    // A title that is merged across the sheet fills every cell.
    let is_wide = |row: &Row| 2 * row.filled().count() > width && (width == 1 || distinct(row) > 1);
    let data = rows.iter().position(|row| is_wide(row) && row.filled().any(is_value));
    let named = |(place, row): (usize, &Row)| {
        (place, understood(&titles(std::slice::from_ref(row)), vocabularies), is_wide(row))
    };
    let all: Vec<_> = rows.iter().enumerate().map(named).collect();
    let above = &all[..data.unwrap_or(rows.len())];
    let best = above.iter().rev().max_by_key(|(_, named, _)| named);
    let best = best.filter(|&&(_, named, is_wide)| named >= 2 || named == 1 && is_wide);
    // A narrow table can have "Updated, 2027-01-01" above its header.
    let lower =
        || all.iter().find(|(place, named, _)| *named >= 2 && !rows[*place].filled().any(is_value));
    let foreign = || {
        let is_header = |place: usize| data.is_some() && !gives_types(&rows[place]);
        above.iter().rev().find(|&&(place, _, is_wide)| is_wide && is_header(place))
    };
    best.or_else(lower).or_else(foreign).map(|(place, ..)| *place)
}

pub fn distinct(row: &Row) -> usize {
    row.filled().map(|cell| &cell.text).collect::<HashSet<_>>().len()
}

/// Whether every cell of the row is a type, such as `int`, `uint16`, `string[]` or `list<int>`.
pub fn gives_types(row: &Row) -> bool {
    let is_type = |cell: &Cell| {
        let lower = cell.text.to_lowercase();
        let outer = lower.split(['<', '[', '?']).next().unwrap_or_default();
        let name = outer.trim_end_matches(|letter: char| letter.is_ascii_digit());
        // "f32" is a type, and "F" a grade.
        TYPES.split(' ').any(|known| known == name) && outer.len() > 2
    };
    row.filled().count() > 1 && row.filled().all(is_type)
}

pub fn is_date(cell: &Cell) -> bool {
    dates::read(cell, false).is_some()
}

pub fn is_value(cell: &Cell) -> bool {
    let is_number = cell.text.starts_with(|letter: char| letter.is_ascii_digit())
        && cell.text.chars().all(|letter| letter.is_ascii_digit() || ".,: ".contains(letter));
    cell.sort != Sort::Text || is_number || is_date(cell)
}
