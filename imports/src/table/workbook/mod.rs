//! Workbooks, read as they show: xlsx, xls and ods.

use api::ImportOptions;
use calamine::{Sheet, SheetType, SheetVisible};
use manifests::listed;

use self::grid::Grid;
use super::Table;
use crate::Unreadable;
use crate::archive;

mod biff;
mod cells;
mod grid;
mod number_format;
mod ods;
mod places;
#[cfg(test)]
mod tests;
mod xls;
mod xlsx;
mod xml;

/// How an xls file starts, and an xlsx file that has a password.
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

const HAS_A_PASSWORD: &str = "this workbook has a password; save it without one";

/// How many empty sheets are skipped. Each sheet that is tried can cost as much as the whole file.
const MOST_EMPTY_SHEETS: usize = 10;

/// What a sheet's numbers are read for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// Each number is read as it shows, and a merged one holds for each of its rows, as a price
    /// does.
    #[default]
    Manifests,
    /// The numbers will be summed, so each keeps all its digits and a merged one counts once.
    Report,
    /// The cells are translations, so each keeps its spaces, such as the no-break ones of French.
    Texts,
}

trait Workbook {
    /// The names of the worksheets that are not hidden.
    fn sheets(&self) -> Vec<String>;

    fn grid(&mut self, sheet: &str, purpose: Purpose) -> Result<Grid, Unreadable>;
}

/// Whether a zip that holds a file at `path` is a workbook.
pub fn is_marked_by(path: &str) -> bool {
    [xlsx::INDEX, ods::CONTENT].contains(&path)
}

/// Reads one sheet of a workbook. `None` if the file is neither a zip nor an xls file.
pub fn read(
    file: &[u8],
    options: &ImportOptions,
    purpose: Purpose,
) -> Result<Option<Table>, Unreadable> {
    let Some(mut workbook) = open(file)? else { return Ok(None) };
    let sheets = workbook.sheets();
    let is_wanted = |name: &&String| match (&options.sheet, options.kind) {
        (Some(wanted), _) => name.to_lowercase() == wanted.to_lowercase(),
        (None, kind) => kind.is_some_and(|kind| {
            [kind.name(), kind.plural()].iter().any(|word| word.eq_ignore_ascii_case(name))
        }),
    };
    let candidates = match (sheets.iter().find(is_wanted), &options.sheet) {
        (Some(sheet), _) => std::slice::from_ref(sheet),
        (None, Some(wanted)) => {
            return Err(
                format!("there is no sheet {wanted}, only {}", listed(&sheets, "and")).into()
            );
        }
        (None, None) => &sheets[..],
    };
    for (tried, name) in candidates.iter().enumerate() {
        if tried == MOST_EMPTY_SHEETS {
            return Err(format!("its first {tried} sheets are empty; name the sheet").into());
        }
        let table = workbook.grid(name, purpose)?.shown(options.hidden, purpose)?;
        if !table.rows.is_empty() {
            return Ok(Some(Table { sheet: Some(name.clone()), sheets, ..table }));
        }
    }
    Ok(Some(Table::default()))
}

fn open(file: &[u8]) -> Result<Option<Box<dyn Workbook + '_>>, Unreadable> {
    if file.starts_with(COMPOUND_FILE) {
        return Ok(Some(Box::new(xls::Book::open(file)?)));
    }
    let Some(mut archive) = archive::open(file)? else { return Ok(None) };
    archive::require_bounded(&mut archive)?;
    let holds = |path| archive.index_for_name(path).is_some();
    if holds(xlsx::INDEX) {
        Ok(Some(Box::new(xlsx::Book::open(archive, file)?)))
    } else if holds(ods::CONTENT) {
        Ok(Some(Box::new(ods::Book::open(archive)?)))
    } else if holds(ods::ENCRYPTED) {
        Err(HAS_A_PASSWORD.into())
    } else {
        Err("this zip is no xlsx or ods workbook and holds no *.uplugin; save a table as xlsx or CSV"
            .into())
    }
}

/// The error for a formula with no stored value. Some libraries save one without working it out,
/// and it would pass for a blank.
fn formula_without_value(row: usize, column: usize) -> Unreadable {
    let place = format!("{}{}", super::letter(column), row + 1);
    format!("{place} is a formula that was saved without its value; open the file in a spreadsheet and save it again").into()
}

/// The names of the sheets that hold cells and are not hidden.
fn shown_sheets(sheets: &[Sheet]) -> Vec<String> {
    let is_shown = |sheet: &&Sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    };
    sheets.iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect()
}
