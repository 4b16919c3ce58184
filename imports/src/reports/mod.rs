//! Stores' sales reports, summed into a ledger's lines. They are about money, so one row that
//! cannot be read refuses the whole file, and what is not understood is asked.

use std::collections::BTreeSet;
use std::io::{Read, Seek};

use api::{Question, ReportColumn};
use events::charity::{Contents, Recipe, Report};

use self::layout::Layout;
pub use self::refunds::Sources;
use self::sums::Sums;
use crate::Unreadable;
use crate::import::ReadError;

mod cells;
mod columns;
mod kinds;
mod layout;
mod mapping;
mod memory;
mod notation;
mod notes;
mod refunds;
mod rows;
mod skus;
mod stores;
mod sums;
mod title;
mod totals;

pub struct Reading {
    /// How the columns were mapped, if the report is in no known format.
    pub columns: Vec<ReportColumn>,
    pub notes: Vec<String>,
    /// The report's contents, or the question to answer first. The recipe has all that was worked
    /// out or remembered, so that it alone gives the same contents again.
    pub outcome: Result<(Recipe, Contents), Question>,
}

/// Why a reading stops short.
enum Halt {
    Asks(Question),
    Refuses(Unreadable),
}

impl From<Unreadable> for Halt {
    fn from(why: Unreadable) -> Self {
        Self::Refuses(why)
    }
}

impl From<ReadError> for Halt {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Question(question) => Self::Asks(question),
            ReadError::Fault(why) => Self::Refuses(why.into()),
        }
    }
}

impl From<String> for Halt {
    fn from(why: String) -> Self {
        Self::Refuses(why.into())
    }
}

/// Reads a report. What was answered for one of the `earlier` reports, which come latest first, is
/// not asked again.
pub fn read(
    file: &mut (impl Read + Seek),
    recipe: &Recipe,
    earlier: &[&Report],
) -> Result<Reading, Unreadable> {
    read_with(file, recipe, earlier, None)
}

/// Like [`read`], but also looks in `sources` for the sales that the report's refunds belong to.
pub fn read_with(
    file: &mut (impl Read + Seek),
    recipe: &Recipe,
    earlier: &[&Report],
    sources: Option<Sources>,
) -> Result<Reading, Unreadable> {
    let mut columns = Vec::new();
    let mut notes = Vec::new();
    let recipe = &rows::with_encoding(file, recipe);
    let summed = || -> Result<_, Halt> {
        let layout =
            Layout::of(&rows::survey(file, &recipe.hints)?, recipe, earlier, &mut columns)?;
        let mut sums = Sums::new(&layout);
        rows::each(file, &layout, |row| sums.add(row))?;
        sums.tie_refunds(file, sources)?;
        sums.finish(&mut notes)
    };
    let outcome = match summed() {
        Ok(read) => Ok(read),
        Err(Halt::Asks(question)) => Err(question),
        Err(Halt::Refuses(why)) => return Err(why),
    };
    Ok(Reading { columns, notes, outcome })
}

/// The rows that `recipe` ties to a sale in one of `sources`, although that file shows no such
/// sale. Empty if the file cannot be read, which `read` reports.
pub fn unfounded_ties(
    file: &mut (impl Read + Seek),
    recipe: &Recipe,
    mut sources: Sources,
) -> Vec<u32> {
    let is_named =
        |report: &&Report| recipe.earlier_sales.iter().any(|sales| sales.report == report.hash);
    sources.reports.retain(is_named);
    let given: BTreeSet<_> = sources.reports.iter().map(|report| report.hash).collect();
    if given.is_empty() {
        return Vec::new();
    }
    let ties = |recipe: &Recipe| {
        let mut ties = BTreeSet::new();
        for sales in recipe.earlier_sales.iter().filter(|sales| given.contains(&sales.report)) {
            let side = refunds::cuts_passed(recipe, sales.sold);
            let tie = |row: &u32| (*row, sales.sku.clone(), sales.sold.first, side);
            ties.extend(sales.rows.iter().map(tie));
        }
        ties
    };
    // Refunds of other products may have their sales in files that are not among these.
    let mut settled = recipe.clone();
    settled.hints.sku.get_or_insert_with(|| skus::ANOTHER.into());
    let Ok(Reading { outcome: Ok((found, _)), .. }) = read_with(file, &settled, &[], Some(sources))
    else {
        return Vec::new();
    };
    ties(recipe).difference(&ties(&found)).map(|(row, ..)| *row).collect()
}
