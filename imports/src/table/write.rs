//! Writes tables as files. No cell that is text can become a formula.
//!
//! A cell's [`Sort`] says what a workbook stores. A number is a plain decimal, and shows the places
//! that it is written with. A date is a day, a time on some clock, or an instant in RFC 3339. A
//! cell whose text does not fit its sort is stored as text.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use manifests::time::Civil;
use rust_xlsxwriter::{ExcelDateTime, Format as Style, Workbook, XlsxError};

use super::{Cell, Sort, Table};

/// What makes a spreadsheet take text in a CSV for a formula.
const FORMULA_MARKS: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

/// The characters that get a field quoted. LibreOffice offers to split a CSV at semicolons and tabs
/// too, and a piece could be a formula.
const QUOTED_MARKS: [char; 6] = [',', ';', '\t', '"', '\r', '\n'];

/// The digits that a spreadsheet keeps of a number.
const PRECISION: usize = 15;

/// A number with more places than this is no amount, and shows as many as fit.
const MOST_PLACES: usize = 8;

/// The characters that a workbook's cell holds.
const LONGEST: usize = 32_767;

/// The widest that a column is made, in characters.
const WIDEST_COLUMN: usize = 56;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Csv,
    Xlsx,
}

impl Table {
    /// The table as a file. Its first row is taken for the header.
    pub fn write(&self, format: Format) -> Result<Vec<u8>, String> {
        match format {
            Format::Csv => Ok(self.csv().into_bytes()),
            Format::Xlsx => self
                .continued()
                .as_ref()
                .unwrap_or(self)
                .xlsx()
                .map_err(|why| format!("xlsx cannot hold this ({why}); ask for csv")),
        }
    }

    fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// A copy of the table in which text that is too long for a workbook's cell goes on in further
    /// columns. `None` if no text is that long.
    fn continued(&self) -> Option<Self> {
        let is_long =
            |cell: &Cell| cell.text.len() > LONGEST && cell.text.encode_utf16().count() > LONGEST;
        self.rows.iter().flat_map(|row| &row.cells).find(|cell| is_long(cell))?;
        let mut rows: Vec<_> = self.rows.iter().map(|row| row.cells.clone()).collect();
        let mut width = self.width();
        for column in 0..self.width() {
            let first = width;
            for cells in rows[1..].iter_mut().filter(|cells| cells.get(column).is_some_and(is_long))
            {
                let text = std::mem::take(&mut cells[column].text);
                let mut pieces = pieces(&text).map(|piece| Cell::from(piece.to_string()));
                cells[column] = pieces.next().unwrap_or_default();
                cells.resize(first, Cell::default());
                cells.extend(pieces);
                width = width.max(cells.len());
            }
            rows[0].resize(first, Cell::default());
            let heading = rows[0][column].text.clone();
            rows[0]
                .extend((2..).take(width - first).map(|part| format!("{heading} {part}").into()));
        }
        Some(Self::of(rows))
    }

    fn csv(&self) -> String {
        // Without a byte order mark, Excel reads UTF-8 in its own code page.
        let mut file = String::from("\u{feff}");
        let width = self.width();
        for row in &self.rows {
            let fields = (0..width).map(|column| row.cells.get(column).map(field));
            file += &fields.map(Option::unwrap_or_default).collect::<Vec<_>>().join(",");
            file += "\r\n";
        }
        file
    }

    fn xlsx(&self) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        // With the text format, a cell stays text even when someone edits it.
        let text = Style::new().set_num_format("@");
        let header = text.clone().set_bold();
        // The library's own fitting ignores number formats, and so leaves a time showing as ####.
        let mut widths = vec![0; self.width()];
        for (y, row) in (0..).zip(&self.rows) {
            for ((x, cell), width) in (0..).zip(&row.cells).zip(&mut widths) {
                *width = cell.text.len().max(*width);
                if let Some((value, shown_as)) = stored(cell) {
                    *width = shown_as.len().max(*width);
                    let style = Style::new().set_num_format(shown_as);
                    sheet.write_number_with_format(y, x, value, &style)?;
                } else if !cell.text.is_empty() {
                    let style = if y == 0 { &header } else { &text };
                    sheet.write_string_with_format(y, x, &cell.text, style)?;
                }
            }
        }
        for (x, width) in (0..).zip(widths) {
            sheet.set_column_width(x, (width.min(WIDEST_COLUMN) + 3) as f64)?;
        }
        sheet.set_freeze_panes(1, 0)?;
        workbook.save_to_buffer()
    }
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(text.floor_char_boundary(LONGEST));
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

/// A cell as a CSV holds it.
fn field(cell: &Cell) -> Cow<'_, str> {
    let is_number = cell.sort == Sort::Number && number(&cell.text).is_some();
    let guard = if needs_guard(&cell.text) && !is_number { "'" } else { "" };
    if cell.text.contains(QUOTED_MARKS) {
        format!("\"{guard}{}\"", cell.text.replace('"', "\"\"")).into()
    } else if guard.is_empty() {
        cell.text.as_str().into()
    } else {
        format!("{guard}{}", cell.text).into()
    }
}

/// The number that a workbook stores for a cell, and the format that shows it.
fn stored(cell: &Cell) -> Option<(f64, String)> {
    let text = &*cell.text;
    if cell.sort == Sort::Date {
        let (time, shown_as) = date(text)?;
        return Some((serial(time)?, shown_as.into()));
    }
    let value = number(text).filter(|_| cell.sort == Sort::Number)?;
    let shown_as = match text.split_once('.') {
        _ if text.contains(['e', 'E']) => "General".into(),
        Some((_, places)) if places.len() > MOST_PLACES => "General".into(),
        Some((_, places)) => format!("0.{}", "0".repeat(places.len())),
        // A whole number this long is an id, whose last digits a workbook would lose.
        None if text.trim_start_matches('-').len() > PRECISION => return None,
        None => "0".into(),
    };
    Some((value, shown_as))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Parses a date, and picks its format. A workbook's times have no zone, so the format of an
/// instant says that it is in UTC.
fn date(text: &str) -> Option<(NaiveDateTime, &'static str)> {
    if let Ok(instant) = DateTime::parse_from_rfc3339(text) {
        return Some((instant.naive_utc(), "yyyy-mm-dd hh:mm:ss \"UTC\""));
    }
    match text.replacen(' ', "T", 1).parse() {
        Ok(Civil(time)) if time.second() == 0 => Some((time, "yyyy-mm-dd hh:mm")),
        Ok(Civil(time)) => Some((time, "yyyy-mm-dd hh:mm:ss")),
        Err(_) => Some((text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN), "yyyy-mm-dd")),
    }
}

/// A time as a workbook's serial number, or `None` before 1900. It is cut to the second, since a
/// fraction would be shown rounded up.
fn serial(time: NaiveDateTime) -> Option<f64> {
    let year = time.year().try_into().ok()?;
    let day = ExcelDateTime::from_ymd(year, time.month() as u8, time.day() as u8).ok()?;
    Some(day.to_excel() + f64::from(time.num_seconds_from_midnight()) / 86_400.0)
}

/// Whether text needs an apostrophe to keep it from being a formula. Text that already starts with
/// apostrophes gets one more, so that reading takes off only ours.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_MARKS)
}

/// A CSV's field without the apostrophe that kept it from being a formula.
pub fn without_guard(field: &str) -> &str {
    field.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(text: &str, sort: Sort) -> Cell {
        Cell { sort, ..Cell::from(text.to_owned()) }
    }

    #[test]
    fn only_a_true_number_may_start_a_field_with_a_sign() {
        for (text, sort, written) in [
            ("-12.50", Sort::Number, "-12.50"),
            ("-12.50", Sort::Text, "'-12.50"),
            ("-1+cmd|x", Sort::Number, "'-1+cmd|x"),
            ("=NOW()", Sort::Date, "'=NOW()"),
            ("a;=1+1", Sort::Text, "\"a;=1+1\""),
            ("=\"a\",b", Sort::Text, "\"'=\"\"a\"\",b\""),
        ] {
            assert_eq!(field(&cell(text, sort)), written);
        }
    }

    #[test]
    fn a_workbook_stores_amounts_and_dates_as_numbers_that_show_as_written() {
        for (text, sort, value, shown_as) in [
            ("-700.00", Sort::Number, -700.0, "0.00"),
            ("179", Sort::Number, 179.0, "0"),
            ("0.3333333333", Sort::Number, 0.333_333_333_3, "General"),
            ("2027-03-02", Sort::Date, 46_448.0, "yyyy-mm-dd"),
            ("2027-03-02T18:00", Sort::Date, 46_448.75, "yyyy-mm-dd hh:mm"),
            ("2027-03-02T08:00:00.9+02:00", Sort::Date, 46_448.25, "yyyy-mm-dd hh:mm:ss \"UTC\""),
        ] {
            assert_eq!(stored(&cell(text, sort)), Some((value, shown_as.into())), "{text}");
        }
    }

    #[test]
    fn a_text_that_is_too_long_for_a_cell_goes_on_in_further_columns() {
        let rows = [["data", "id"].map(String::from), ["x".repeat(2 * LONGEST + 1), "7".into()]];
        let table = Table::of(rows.map(|row| row.map(Cell::from).into()));
        assert!(table.write(Format::Xlsx).is_ok());
        let continued = table.continued().unwrap();
        let cells = continued.rows[0].cells.iter().zip(&continued.rows[1].cells);
        let lengths: Vec<_> =
            cells.map(|(heading, cell)| (&*heading.text, cell.text.len())).collect();
        assert_eq!(lengths, [("data", LONGEST), ("id", 1), ("data 2", LONGEST), ("data 3", 1)]);
    }

    #[test]
    fn what_a_workbook_would_alter_stays_text() {
        for (text, sort) in [
            ("12", Sort::Text),
            ("2027-03-02", Sort::Text),
            ("76561197960287930", Sort::Number),
            ("NaN", Sort::Number),
            ("1899-12-01", Sort::Date),
            ("soon", Sort::Date),
        ] {
            assert_eq!(stored(&cell(text, sort)), None, "{text}");
        }
    }
}
