//! CSV, TSV and other delimited text.

use std::collections::BTreeMap;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::{Cell, Origin, Table, within, write};
use crate::{Unreadable, limits};

/// The delimiters that are tried. If two fit a file equally, the later is taken, since commas are
/// in numbers and sentences too.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];

/// How many bytes of a file are used to detect its delimiter.
pub(super) const SAMPLED: usize = 64 << 10;

pub fn read(text: &str) -> Result<Table, Unreadable> {
    let text = with_plain_breaks(text);
    let (delimiter, skipped) = dialect(&text);
    split_by(delimiter, &text[skipped..], cell)
}

/// As [`read`], but each cell keeps its spaces and quotes.
pub(super) fn read_exactly(text: &str) -> Result<Table, Unreadable> {
    let text = with_plain_breaks(text);
    let (delimiter, skipped) = dialect(&text);
    split_by(delimiter, &text[skipped..], |field| write::without_guard(field).to_owned().into())
}

/// Cells as a spreadsheet puts them on the clipboard.
pub fn tab_separated(text: &str) -> Result<Table, Unreadable> {
    split_by(b'\t', &with_plain_breaks(text), cell)
}

fn with_plain_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn split_by(delimiter: u8, text: &str, cell: fn(&str) -> Cell) -> Result<Table, Unreadable> {
    let mut table = Table { origin: Origin::Text { delimiter }, ..Table::default() };
    let mut reader = reader(text.as_bytes(), delimiter);
    let mut record = StringRecord::new();
    let mut read = 0;
    let mut number = 0;
    while reader.read_record(&mut record).map_err(|why| why.to_string())? {
        let end = usize::try_from(reader.position().byte()).unwrap_or(text.len());
        let written = text.get(read..end).unwrap_or_default();
        // The reader passes over empty lines, which a spreadsheet counts.
        number += 1 + written.bytes().take_while(|byte| *byte == b'\n').count();
        read = end;
        let has_breaks = record.iter().any(|field| field.contains('\n'));
        if has_breaks && written.matches('"').count() % 2 == 1 {
            return Err(format!(
                "a quote in row {number} is never closed, and takes the next rows with it"
            )
            .into());
        }
        let filled = record.iter().enumerate().filter(|(_, field)| !field.trim().is_empty()).last();
        let width = filled.map_or(0, |(last, _)| last + 1);
        within(width, limits::COLUMNS, "columns")?;
        table.push(number, record.iter().take(width).map(cell).collect())?;
    }
    Ok(table)
}

/// The text's delimiter, and the length of a first line that names it, such as Excel's `sep=;`.
pub(super) fn dialect(text: &str) -> (u8, usize) {
    let first = text.split_once('\n').map_or("", |(first, _)| first);
    match first.trim_matches('"').as_bytes() {
        &[b's', b'e', b'p', b'=', delimiter, ..] => (delimiter, first.len() + 1),
        _ => (likeliest_delimiter(text), 0),
    }
}

pub(super) fn cell(field: &str) -> Cell {
    // After ", " the reader takes quotes for text. `="007"` is how some tools keep zeros.
    let spaced = field.starts_with(' ').then(|| field.trim().strip_prefix('"')).flatten();
    let quoted = spaced.or(field.strip_prefix("=\"")).and_then(|rest| rest.strip_suffix('"'));
    Cell::tidy(
        quoted.filter(|inner| !inner.contains('"')).unwrap_or_else(|| write::without_guard(field)),
    )
}

/// The delimiter that gives the most rows the same width, of more than one cell.
fn likeliest_delimiter(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLED)];
    let fit = |delimiter: &u8| {
        let mut rows_by_width = BTreeMap::<usize, usize>::new();
        for record in
            reader(sample.as_bytes(), *delimiter).into_byte_records().map_while(Result::ok)
        {
            *rows_by_width.entry(record.len()).or_default() += 1;
        }
        rows_by_width.range(2..).map(|(_, rows)| *rows).max()
    };
    DELIMITERS
        .into_iter()
        .filter(|delimiter| fit(delimiter).is_some())
        .max_by_key(fit)
        .unwrap_or(b',')
}

pub(super) fn reader<R: std::io::Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}
