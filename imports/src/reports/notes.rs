//! What the user should know of a reading, though it needs no answer.

use std::collections::BTreeSet;

use events::charity::{Contents, Recipe, ReportFormat, Skipped};
use manifests::{counted, listed};

use super::columns::described;
use super::layout::Layout;
use super::refunds::cuts_passed;

/// The notes on a report. `other_skus` has some of the SKUs that were left out, and `unread` the
/// earlier files that can no longer be read.
pub fn of(
    layout: &Layout,
    recipe: &Recipe,
    contents: &Contents,
    other_skus: &BTreeSet<String>,
    unread: &[String],
) -> Vec<String> {
    let format = contents.format;
    let covers = contents.covers;
    let (_, stated_end) = layout.stated_days();
    let is_by_rows = stated_end.is_none() && format != ReportFormat::AppleFinancial;
    let others = contents.skipped.get(&Skipped::OtherSku).map(|rows| {
        let quoted = |sku: &String| {
            if sku.is_empty() { "a blank one".into() } else { format!("“{sku}”") }
        };
        let names = listed(other_skus.iter().map(quoted), "and");
        format!("Left out: {} of other SKUs, such as {names}.", counted(*rows, "row"))
    });
    let left_out: Vec<_> =
        layout.columns.left_out.iter().map(|column| described(&layout.header, *column)).collect();
    let straddles = contents
        .lines
        .iter()
        .any(|line| cuts_passed(recipe, line.period).is_some_and(|[first, last]| first != last));
    let clock = recipe.hints.zone.as_deref().or(layout.store.zone).filter(|_| straddles);
    let tied: usize = recipe.earlier_sales.iter().map(|sales| sales.rows.len()).sum();
    let notes = [
        is_by_rows.then(|| format!("By its rows, it covers {covers}. If it also covers days with no sales, give its first and last.")),
        clock.map(|zone| format!("Its days are those of {}, and the drive starts or ends within one. The statement asks how much of that day counts.", zone.replace('_', " "))),
        (format == ReportFormat::AppleFinancial && !contents.checked).then(|| "It has no total, so it may be cut short.".into()),
        format.settled_by().map(|last| format!("It is an estimate, which the {} will supersede.", last.label())),
        (format == ReportFormat::Mapped && layout.column("units").is_none()).then(|| "No column holds units, so each row is one.".into()),
        (!recipe.apps.is_empty()).then(|| format!("The drive's SKUs are counted in {}.", listed(&recipe.apps, "and"))),
        (tied > 0).then(|| format!("Tied to sales in earlier files: {} of refunds.", counted(tied, "row"))),
        (!unread.is_empty()).then(|| format!("Refunds are not tied to sales in {}, which cannot be read any more.", listed(unread, "or"))),
        (!left_out.is_empty()).then(|| format!("Left out as agreed: column {}.", listed(&left_out, "and"))),
        (!layout.recalled.is_empty()).then(|| format!("Answered as for an earlier report: {}.", listed(&layout.recalled, "and"))),
        others,
    ];
    notes.into_iter().flatten().collect()
}
