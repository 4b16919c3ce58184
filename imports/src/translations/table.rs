//! One language as a table, with a text in each row.

use api::{ImportOptions, TextState, TextView, TranslationOptions};
use manifests::{Hidden, Language};

use super::{Progress, Returned, Unit, context, fits};
use crate::Unreadable;
use crate::table::{self, Cell, Row, Table};
use crate::values::languages;

/// How many rows may stand above the header, such as an agency's title.
const ROWS_ABOVE: usize = 10;

/// Each sheet that is tried can cost as much as the whole file.
const SHEETS_TRIED: usize = 10;

const ID_HEADINGS: [&str; 6] = ["key", "id", "string id", "text id", "identifier", "resname"];
const SOURCE_HEADINGS: [&str; 5] =
    ["source", "source text", "source string", "sourcestring", "original"];
const TARGET_HEADINGS: [&str; 4] = ["translation", "target", "target text", "translated text"];

pub fn table_of(
    texts: impl Iterator<Item = TextView>,
    source: &Language,
    target: &Language,
) -> Table {
    let source = format!("Source ({source})");
    let target = format!("Translation ({target})");
    let header = ["Key", source.as_str(), target.as_str(), "State", "Max length", "Context"];
    let rows = texts.map(|text| {
        let state = match text.state {
            TextState::Translated => "translated",
            TextState::Stale => "stale",
            TextState::Missing => "",
        };
        let context = context(&text);
        [
            format!("{}#{}", text.reference, text.key),
            text.source,
            text.translation.unwrap_or_default(),
            state.into(),
            text.longest.map(|longest| longest.to_string()).unwrap_or_default(),
            context,
        ]
    });
    let rows = std::iter::once(header.map(String::from)).chain(rows);
    Table::of(rows.map(|cells| cells.into_iter().map(Cell::from).collect::<Vec<_>>()))
}

pub(super) fn read(
    file: &[u8],
    options: &TranslationOptions,
    source_language: &Language,
) -> Result<Returned, Unreadable> {
    // A translator's filter hides the rows that are done, so hidden rows are read.
    let reading = ImportOptions {
        sheet: options.sheet.clone(),
        encoding: options.encoding.clone(),
        hidden: Some(Hidden::Read),
        ..ImportOptions::default()
    };
    let mut table = table::read_texts(file, &reading)?;
    if options.sheet.is_none() && header_of(&table).is_none() {
        // An agency may put a sheet of instructions first.
        let mut sheets = table.sheets.iter().take(SHEETS_TRIED).filter_map(|name| {
            table::read_texts(file, &ImportOptions { sheet: Some(name.clone()), ..reading.clone() })
                .ok()
        });
        let keyed = sheets.find(|sheet| header_of(sheet).is_some());
        table = keyed.unwrap_or(table);
    }
    if let Some(doubt) = &table.doubt {
        return Err(format!("{} Answer with {}=", doubt.message, doubt.parameter).into());
    }
    let Some((place, header, id)) = header_of(&table) else {
        return Err("this is not XLIFF, and as a table it has no column headed Key".into());
    };
    let (source, target) = text_columns(header, source_language, options.language.as_ref())?;
    let state = column(header, &["state", "status"]);
    let source = source.map(|source| with_continuations(header, source));
    let language = heading(&header.cells[target]).1;
    let target = with_continuations(header, target);
    let unit = |row: &Row| Unit {
        place: format!("row {}", row.number),
        id: joined(row, &[id]).trim().into(),
        source: source.as_ref().map(|parts| joined(row, parts)).filter(|text| !text.is_empty()),
        target: joined(row, &target),
        // Nobody updates a table's state to say that they have started, so it can only confirm.
        progress: Progress::of(&joined(row, state.as_slice())).max(Progress::Unsure),
        ..Unit::default()
    };
    let units = table.rows[place + 1..].iter().map(unit).collect();
    Ok(Returned { languages: Vec::from_iter(language), units })
}

/// The header with its place among the rows, and the column of the keys.
fn header_of(table: &Table) -> Option<(usize, &Row, usize)> {
    let mut candidates = table.rows.iter().take(ROWS_ABOVE).enumerate();
    candidates.find_map(|(place, row)| Some((place, row, column(row, &ID_HEADINGS)?)))
}

/// A heading's words in lower case, and its language: `Translation (de)`, `German(de)`, `German` or `de`.
fn heading(cell: &Cell) -> (String, Option<String>) {
    let text = cell.text.trim();
    let parts = text.strip_suffix([')', '）']).and_then(|text| text.rsplit_once(['(', '（']));
    let parts = parts.filter(|_| languages::named(text).is_none());
    let Some((words, inside)) = parts else { return (text.to_lowercase(), languages::tag(text)) };
    let words = words.trim().to_lowercase();
    let inside = inside.trim();
    let is_a_tag = (2..=3).contains(&inside.split(['-', '_']).next().unwrap_or_default().len())
        && (TARGET_HEADINGS.contains(&&*words) || languages::named(&words).is_some());
    (words, languages::tag(inside).or_else(|| is_a_tag.then(|| inside.into())))
}

fn column(header: &Row, headings: &[&str]) -> Option<usize> {
    let named = |wanted: &&str| header.cells.iter().position(|cell| heading(cell).0 == *wanted);
    headings.iter().find_map(named)
}

/// The columns of the source and of the translation. Unity heads them by language alone, in any order.
fn text_columns(
    header: &Row,
    source_language: &Language,
    asked: Option<&Language>,
) -> Result<(Option<usize>, usize), Unreadable> {
    let headings: Vec<_> = header.cells.iter().map(heading).collect();
    // Those of `columns` that are in `language`, or failing that, in another region of it.
    let in_language = |columns: &[usize], language: &Language| {
        let having = |declared: &[Language]| -> Vec<usize> {
            let tag = |column: &usize| headings[*column].1.as_deref();
            let is_in =
                |column: &usize| tag(column).is_some_and(|tag| fits(tag, language, declared));
            columns.iter().copied().filter(is_in).collect()
        };
        let present =
            columns.iter().filter_map(|column| headings[*column].1.as_ref()?.parse().ok());
        let exact = having(&present.collect::<Vec<_>>());
        if exact.is_empty() { having(&[]) } else { exact }
    };
    let mut source = column(header, &SOURCE_HEADINGS);
    let columns: Vec<_> = (0..headings.len()).filter(|column| Some(*column) != source).collect();
    let is_a_target = |column: &usize| TARGET_HEADINGS.contains(&headings[*column].0.as_str());
    let mut targets: Vec<_> = columns.iter().copied().filter(is_a_target).collect();
    if targets.is_empty() {
        targets = columns.into_iter().filter(|column| headings[*column].1.is_some()).collect();
        if source.is_none() && targets.len() > 1 {
            source = in_language(&targets, source_language).first().copied();
            targets.retain(|column| Some(*column) != source);
        }
    }
    if let (Some(asked), [_, _, ..]) = (asked, &targets[..]) {
        targets = in_language(&targets, asked);
    }
    match targets[..] {
        [target] => Ok((source, target)),
        [] => Err("this table has no column headed Translation, or by the language".into()),
        _ => Err("this table has several columns of translations; choose a language".into()),
    }
}

/// A column, and those in which a workbook carries on a text that is too long for one cell.
fn with_continuations(header: &Row, first: usize) -> Vec<usize> {
    let title = &header.cells[first].text;
    let part = |number: usize| {
        header.cells.iter().position(|cell| cell.text == format!("{title} {number}"))
    };
    std::iter::once(first).chain((2..).map_while(part)).collect()
}

fn joined(row: &Row, columns: &[usize]) -> String {
    columns.iter().filter_map(|column| row.cell(*column)).map(|cell| cell.text.as_str()).collect()
}
