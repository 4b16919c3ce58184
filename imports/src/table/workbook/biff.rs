//! The records of an xls file, by [MS-XLS], as far as they say how its cells look.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::HAS_A_PASSWORD;
use super::number_format::NumberFormat;
use crate::archive::damaged;
use crate::table::within;
use crate::{Unreadable, limits};

pub const TOO_OLD: &str = "this is no workbook of Excel 97 or later; save it as xlsx or CSV";

pub const BOF: u16 = 0x0809;
pub const EOF: u16 = 0x000a;
pub const FILE_PASS: u16 = 0x002f;
pub const BOUND_SHEET: u16 = 0x0085;
pub const FORMAT: u16 = 0x041e;
pub const XF: u16 = 0x00e0;
pub const SST: u16 = 0x00fc;
pub const CONTINUE: u16 = 0x003c;
pub const LABEL_SST: u16 = 0x00fd;
pub const ROW: u16 = 0x0208;
pub const COL_INFO: u16 = 0x007d;
pub const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027e;
const MUL_RK: u16 = 0x00bd;
pub const FORMULA: u16 = 0x0006;
/// The records `ShrFmla`, `Array` and `Lbl`.
const SHARED_FORMULAS_AND_NAMES: [u16; 3] = [0x04bc, 0x0221, 0x0018];

/// The built-in number formats that affect how a cell is read. A file need not spell them out.
const BUILT_IN: [(usize, &str); 11] = [
    (1, "0"),
    (2, "0.00"),
    (3, "#,##0"),
    (4, "#,##0.00"),
    (9, "0%"),
    (10, "0.00%"),
    (22, "m/d/yy h:mm"),
    (37, "#,##0"),
    (38, "#,##0"),
    (39, "#,##0.00"),
    (40, "#,##0.00"),
];

#[derive(Default)]
pub struct Formatting {
    formats: HashMap<usize, NumberFormat>,
    plain: NumberFormat,
    /// Each style's format.
    styles: Vec<usize>,
    /// Where each sheet's records start.
    starts: Vec<usize>,
    layouts: BTreeMap<usize, Layout>,
}

#[derive(Default)]
pub struct Layout {
    pub hidden_rows: Vec<usize>,
    pub hidden_columns: Vec<Range<usize>>,
    /// The style of each number, by its row and column.
    styles: HashMap<(u16, u16), u16>,
    formulas: HashSet<(u16, u16)>,
}

#[derive(Clone, Copy)]
struct Record<'a> {
    start: usize,
    kind: u16,
    data: &'a [u8],
}

impl Formatting {
    /// Reads a workbook's formats and layouts. Also bounds the text that the cells share, which
    /// `calamine` copies for each of them.
    pub fn read(stream: &[u8]) -> Result<Self, Unreadable> {
        let formats = BUILT_IN.map(|(id, code)| (id, NumberFormat::parse(code))).into();
        let mut formatting = Self { formats, ..Self::default() };
        let mut text_lengths = Vec::new();
        let mut characters = 0;
        // The starts of the open runs of records. A chart's run is inside its sheet's.
        let mut open = Vec::new();
        for record in records(stream, 0) {
            let word = |at| usize::from(record.word(at));
            match (record.kind, &open[..]) {
                (BOF, []) if record.start == 0 && word(0) != 0x0600 => return Err(TOO_OLD.into()),
                (BOF, _) => {
                    if open.is_empty() {
                        formatting.layouts.insert(record.start, Layout::default());
                    }
                    open.push(record.start);
                }
                (EOF, _) => drop(open.pop()),
                (FILE_PASS, _) => return Err(HAS_A_PASSWORD.into()),
                (BOUND_SHEET, _) => formatting.starts.push(word(0) | word(2) << 16),
                (FORMAT, _) => drop(formatting.formats.insert(word(0), record.number_format())),
                (XF, _) => formatting.styles.push(word(2)),
                (SST, _) => text_lengths = shared_text_lengths(stream, record),
                (LABEL_SST, _) => {
                    characters += text_lengths.get(word(6) | word(8) << 16).unwrap_or(&0);
                    within(characters, limits::UNPACKED_BYTES, "bytes of text")?;
                }
                (_, [sheet]) => formatting.layouts.entry(*sheet).or_default().note(record),
                _ => {}
            }
            within(formatting.layouts.len(), limits::SHEETS + 1, "sheets")?;
        }
        // Sheets that shared their records would each be read, and counted here only once.
        let mut starts = formatting.starts.clone();
        starts.sort_unstable();
        if !open.is_empty()
            || !starts.is_sorted_by(|a, b| a < b)
            || !starts.iter().all(|start| formatting.layouts.contains_key(start))
        {
            return Err(damaged("its sheets are not where it says"));
        }
        Ok(formatting)
    }

    /// The layout of the sheet at index `place`, which counts hidden sheets too.
    pub fn sheet(&self, place: usize) -> Option<&Layout> {
        self.layouts.get(self.starts.get(place)?)
    }

    pub fn format(&self, layout: &Layout, row: usize, column: usize) -> &NumberFormat {
        let style = layout.styles.get(&(row as u16, column as u16));
        let format = style.and_then(|style| self.styles.get(usize::from(*style)));
        format.and_then(|id| self.formats.get(id)).unwrap_or(&self.plain)
    }
}

impl Layout {
    pub fn is_formula(&self, row: usize, column: usize) -> bool {
        self.formulas.contains(&(row as u16, column as u16))
    }

    fn note(&mut self, record: Record) {
        let [first, second] = [0, 2].map(|at| record.word(at));
        match record.kind {
            ROW if record.word(12) & 0x20 != 0 => self.hidden_rows.push(first.into()),
            COL_INFO if record.word(8) & 1 != 0 || record.word(4) == 0 => {
                self.hidden_columns.push(first.into()..usize::from(second) + 1);
            }
            NUMBER | RK => drop(self.styles.insert((first, second), record.word(4))),
            FORMULA => {
                self.styles.insert((first, second), record.word(4));
                self.formulas.insert((first, second));
            }
            MUL_RK => {
                let places = (4..record.data.len().saturating_sub(2)).step_by(6);
                let cells = places.zip(second..=u16::MAX);
                self.styles.extend(cells.map(|(at, column)| ((first, column), record.word(at))));
            }
            _ => {}
        }
    }
}

impl Record<'_> {
    /// The 16-bit word at `at`, or zero past the record's end.
    fn word(self, at: usize) -> u16 {
        self.data
            .get(at..)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |bytes| u16::from_le_bytes(*bytes))
    }

    fn end(self) -> usize {
        self.start + 4 + self.data.len()
    }

    fn number_format(self) -> NumberFormat {
        let length = usize::from(self.word(2));
        let units: Vec<u16> = match self.data.get(4..).unwrap_or_default() {
            [flags, bytes @ ..] if flags & 1 == 0 => {
                bytes.iter().map(|byte| (*byte).into()).collect()
            }
            _ => (5..self.data.len()).step_by(2).map(|at| self.word(at)).collect(),
        };
        NumberFormat::parse(&String::from_utf16_lossy(&units[..length.min(units.len())]))
    }
}

fn record_at(stream: &[u8], start: usize) -> Option<Record<'_>> {
    let ([a, b, c, d], rest) = stream.get(start..)?.split_first_chunk()?;
    let data = rest.get(..u16::from_le_bytes([*c, *d]).into())?;
    Some(Record { start, kind: u16::from_le_bytes([*a, *b]), data })
}

fn records(stream: &[u8], start: usize) -> impl Iterator<Item = Record<'_>> {
    std::iter::successors(record_at(stream, start), move |record| record_at(stream, record.end()))
}

/// Blanks out formulas and leaves their values. `calamine` would spell out a shared formula for
/// every cell that uses it, so a small file could take gigabytes.
pub fn drop_formulas(stream: &mut [u8]) {
    let mut next = 0;
    while let Some(record) = record_at(stream, next) {
        let Record { start, kind, .. } = record;
        next = record.end();
        if SHARED_FORMULAS_AND_NAMES.contains(&kind) {
            stream[start..start + 2].fill(0xff);
        } else if kind == FORMULA {
            stream[(start + 4 + 20).min(next)..next].fill(0);
        }
    }
}

/// How many characters each shared text has. A text can go on in the next record, which then
/// starts by saying again whether a character takes one byte or two.
fn shared_text_lengths(stream: &[u8], table: Record) -> Vec<usize> {
    let mut parts = records(stream, table.end()).take_while(|record| record.kind == CONTINUE);
    let mut rest = table.data.get(8..).unwrap_or_default();
    let mut lengths = Vec::new();
    let mut read_one = || {
        if rest.is_empty() {
            rest = parts.find(|part| !part.data.is_empty())?.data;
        }
        let mut number = |size: usize| {
            let bytes = rest.split_off(..size)?;
            Some(bytes.iter().rev().fold(0, |all, byte| all << 8 | usize::from(*byte)))
        };
        let mut left = number(2)?;
        let mut flags = number(1)?;
        let runs = if flags & 8 == 0 { 0 } else { number(2)? };
        let mut trailer = 4 * runs + if flags & 4 == 0 { 0 } else { number(4)? };
        lengths.push(left);
        loop {
            let width = 1 + (flags & 1);
            let here = left.min(rest.len() / width);
            rest = &rest[here * width..];
            left -= here;
            if left == 0 {
                break;
            }
            rest = parts.next()?.data;
            flags = usize::from(*rest.split_off_first()?);
        }
        while trailer > rest.len() {
            trailer -= rest.len();
            rest = parts.next()?.data;
        }
        rest = &rest[trailer..];
        Some(())
    };
    while read_one().is_some() {}
    lengths
}
