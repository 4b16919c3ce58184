//! A table's rows one at a time, for files too large to hold. They may be gzipped or zipped.

use std::io::{self, Cursor, Read, Seek};
use std::ops::ControlFlow;

use api::{ImportOptions, Question};
use csv::ByteRecord;
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::workbook::{self, Purpose};
use super::{Cell, Row, delimited, records, require_text, within};
use crate::archive::damaged;
use crate::import::question;
use crate::{Unreadable, limits, text};

/// A row whose cells are tidied only when they are asked for.
pub enum StreamedRow<'a> {
    Text { number: usize, fields: &'a ByteRecord },
    Held(&'a Row),
}

pub type Visit<'a> = &'a mut dyn FnMut(&StreamedRow) -> Result<ControlFlow<()>, Unreadable>;

impl StreamedRow<'_> {
    pub fn number(&self) -> usize {
        match self {
            Self::Text { number, .. } | Self::Held(Row { number, .. }) => *number,
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Text { fields, .. } => fields.len(),
            Self::Held(row) => row.cells.len(),
        }
    }

    /// The cell in `column`, unless it is empty.
    pub fn cell(&self, column: usize) -> Option<Cell> {
        let cell = match self {
            Self::Text { fields, .. } => {
                delimited::cell(&String::from_utf8_lossy(fields.get(column)?))
            }
            Self::Held(row) => row.cell(column)?.clone(),
        };
        (!cell.text.is_empty()).then_some(cell)
    }

    pub fn to_row(&self) -> Row {
        let cells = (0..self.width()).map(|column| self.cell(column).unwrap_or_default());
        Row { number: self.number(), cells: cells.collect() }
    }
}

/// Calls `visit` with each row that is not blank, from the start of `file`, until `visit` breaks.
///
/// If there is a question about the file's encoding or its hidden cells, the scan stops early and
/// returns that question.
pub fn scan(
    file: &mut (impl Read + Seek),
    options: &ImportOptions,
    visit: Visit,
) -> Result<Option<Question>, Unreadable> {
    file.rewind().map_err(unreadable)?;
    let start = first_bytes(file, 4)?;
    file.rewind().map_err(unreadable)?;
    match &start[..] {
        [0x1f, 0x8b, ..] => scan_unpacked(MultiGzDecoder::new(file), options, visit),
        workbook::COMPOUND_FILE => scan_whole(file, options, visit),
        b"PK\x03\x04" => {
            let mut zip = ZipArchive::new(&mut *file).map_err(damaged)?;
            within(zip.len(), limits::FILES, "files")?;
            if zip.file_names().flatten().any(|path| workbook::is_marked_by(&path)) {
                file.rewind().map_err(unreadable)?;
                return scan_whole(file, options, visit);
            }
            let is_content = |name: &String| {
                !(name.ends_with('/')
                    || name.starts_with("__MACOSX")
                    || name.ends_with(".DS_Store"))
            };
            let names: Vec<_> =
                zip.file_names().flatten().map(String::from).filter(is_content).collect();
            let [only] = &names[..] else {
                return Err(format!(
                    "this zip holds {} files; unpack it, and import each by itself",
                    names.len()
                )
                .into());
            };
            scan_unpacked(zip.by_name(only).map_err(damaged)?, options, visit)
        }
        _ => scan_unpacked(file, options, visit),
    }
}

fn scan_unpacked(
    mut file: impl Read,
    options: &ImportOptions,
    visit: Visit,
) -> Result<Option<Question>, Unreadable> {
    let start = first_bytes(&mut file, delimited::SAMPLED)?;
    let encoding = options.encoding.as_deref().map(text::encoding).transpose()?;
    let sample = text::utf8(&start, encoding);
    let is_workbook =
        start.starts_with(workbook::COMPOUND_FILE) || start.starts_with(b"PK\x03\x04");
    let whole = Cursor::new(start).chain(file);
    if is_workbook {
        return scan_whole(whole, options, visit);
    }
    let sample = String::from_utf8_lossy(require_text(&sample)?);
    if records::are_in(&sample) {
        return scan_whole(whole, options, visit);
    }
    let (delimiter, _) = delimited::dialect(&sample.replace("\r\n", "\n").replace('\r', "\n"));
    let lines = Lines {
        text: text::reader(whole, encoding).chain(&b"\n"[..]),
        was_return: false,
        total: 0,
        in_row: 0,
    };
    let mut reader = delimited::reader(lines, delimiter);
    let mut fields = ByteRecord::new();
    while reader
        .read_byte_record(&mut fields)
        .map_err(|why| excess(reader.get_ref()).unwrap_or_else(|| unreadable(why)))?
    {
        reader.get_mut().in_row = 0;
        let breaks = fields.as_slice().iter().filter(|byte| **byte == b'\n').count();
        let number = (reader.position().line() as usize).saturating_sub(1 + breaks).max(1);
        within(number, limits::REPORT_ROWS + 100, "rows")?;
        within(fields.len(), limits::COLUMNS, "columns")?;
        let has_taken_rows = |field: &[u8]| {
            field.contains(&b'\n') && field.iter().filter(|byte| **byte == delimiter).count() > 2
        };
        if breaks > 0 && fields.iter().any(has_taken_rows) {
            return Err(format!(
                "a quote in row {number} is never closed, and takes the next rows with it"
            )
            .into());
        }
        if str::from_utf8(fields.as_slice()).is_err() {
            let line = fields.iter().collect::<Vec<_>>().join(&delimiter);
            return Ok(text::doubt(number, &line));
        }
        let is_blank = fields
            .as_slice()
            .iter()
            .all(|byte| byte.is_ascii_whitespace() || [0, 0x1a].contains(byte));
        if !is_blank && visit(&StreamedRow::Text { number, fields: &fields })?.is_break() {
            break;
        }
    }
    Ok(None)
}

/// Scans a workbook or JSON, which must be read whole and so has the limits of any table.
fn scan_whole(
    mut file: impl Read,
    options: &ImportOptions,
    visit: Visit,
) -> Result<Option<Question>, Unreadable> {
    let bytes = first_bytes(&mut file, limits::BYTES + 1)?;
    within(bytes.len(), limits::BYTES, "bytes, which only CSV and TSV may")?;
    let table = super::read_with(&bytes, options, Purpose::Report)?;
    let has_rows = |sheet: &String| {
        let options = ImportOptions { sheet: Some(sheet.clone()), ..options.clone() };
        super::read_with(&bytes, &options, Purpose::Report).is_ok()
    };
    // Testing a sheet for rows reads the workbook again, so with many sheets just ask.
    let mut others = table.sheets.iter().filter(|sheet| Some(*sheet) != table.sheet.as_ref());
    if options.sheet.is_none() && (table.sheets.len() > 5 || others.any(has_rows)) {
        let answers: Vec<_> =
            table.sheets.iter().take(30).map(|sheet| (&**sheet, &**sheet)).collect();
        let message = "this workbook has several sheets. Which is the report?";
        return Ok(Some(question("sheet", message.into(), &answers)));
    }
    for row in table.rows.iter().take_while(|_| table.doubt.is_none()) {
        if visit(&StreamedRow::Held(row))?.is_break() {
            break;
        }
    }
    Ok(table.doubt)
}

fn first_bytes(file: &mut impl Read, most: usize) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::new();
    file.take(most as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn unreadable(why: impl std::fmt::Display) -> Unreadable {
    format!("this file is damaged or cut short ({why})").into()
}

/// A reader that ends every line with a line feed, so that lines can be counted, and that fails at
/// the size limits.
struct Lines<R> {
    text: R,
    was_return: bool,
    total: u64,
    in_row: usize,
}

fn excess<R>(lines: &Lines<R>) -> Option<Unreadable> {
    let size = (lines.total > limits::REPORT_BYTES)
        .then(|| format!("unpacked, it has more than {} GiB", limits::REPORT_BYTES >> 30));
    let row = (lines.in_row > limits::ROW_BYTES).then(|| {
        format!("a row has more than {} MiB, or a quote is never closed", limits::ROW_BYTES >> 20)
    });
    size.map(Unreadable::TooLarge).or(row.map(Unreadable::Malformed))
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 {
            let read = self.text.read(buffer)?;
            self.total += read as u64;
            self.in_row += read;
            if read == 0 {
                return Ok(0);
            }
            if excess(self).is_some() {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            for index in 0..read {
                let byte = buffer[index];
                let ends_crlf = self.was_return && byte == b'\n';
                self.was_return = byte == b'\r';
                if !ends_crlf {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
        }
        Ok(kept)
    }
}
