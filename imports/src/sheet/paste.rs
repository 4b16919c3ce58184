//! Cells that are pasted into a pass's grid. They are read as an imported table of tiers is, but
//! they may lack a header, and what cannot be read stays in its cell for the user to mend.

use std::collections::{BTreeMap, BTreeSet};

use api::{ImportOptions, PastedCell, PastedTiers, TierColumn, TierPaste};
use manifests::{ByName, Catalogue, Kind, limits};
use serde_json::Value;

use super::choices::Choices;
use super::columns::{Columns, Found};
use super::fields::Field;
use super::forms::Reader;
use super::header::Header;
use super::names::Names;
use super::tiers::{self, HIGHEST};
use super::timing::Timing;
use super::vocabulary::{Holds, Style, Subject, Vocabulary};
use super::written::WrittenDates;
use crate::import::{ReadError, excerpt};
use crate::table::{self, Row, Table};
use crate::values::numbers;
use crate::{Import, Unreadable};

const TRACKS: [(TierColumn, Field); 2] =
    [(TierColumn::Free, Field::Free), (TierColumn::Premium, Field::Premium)];

/// In cells with no header, a number above both this and the pass's last tier is not taken for a
/// tier number.
const USUAL_TIERS: usize = 99;

pub fn pasted_tiers(paste: &TierPaste, catalogue: &Catalogue) -> Result<PastedTiers, Unreadable> {
    let names = Names::within(catalogue);
    let items = names.of(Kind::Item);
    let table = table_of(&paste.text, items)?;
    let options = match headed_columns(&table, items) {
        Some(_) => ImportOptions::default(),
        None => {
            let columns = Some(columns_by_place(&table, paste)?);
            ImportOptions { header: Some(0), columns, ..ImportOptions::default() }
        }
    };
    let header = Header::of(&table, options.header, &[vocabulary()])?;
    let choices = Choices::of(&header, &options, None)?;
    let columns = Columns::settled(&header, header.data.clone(), vocabulary(), &choices);
    let passes = columns.rows.iter().filter_map(|row| columns.cell(row, Field::Pass));
    if passes.map(|found| &found.cell.text).collect::<BTreeSet<_>>().len() > 1 {
        return Err("these rows are of several passes; copy the rows of one".into());
    }
    let mut import = Import::default();
    let written = WrittenDates::of(&columns, false);
    let timing = Timing::of(&written, &options, None, &mut import);
    let reader = Reader::new(&timing, &options, table.origin, &names);
    let tracks: Vec<_> =
        TRACKS.into_iter().filter(|(_, track)| tiers::gives(&columns, *track)).collect();
    let by_number = numbered(&columns, &reader, paste, &mut import)?;

    let mut cells = Vec::new();
    let mut reached = tiers::RunningTotal::default();
    for (&tier, rows) in &by_number {
        reached = reached_before(tier, reached, &paste.totals);
        let cost = tiers::cost(&columns, &reader, rows, tier, &mut reached);
        if let Err(ReadError::Question(contradiction)) = &cost {
            return Err(contradiction.message.as_str().into());
        }
        let cost = cost.unwrap_or_else(|_| unread_cost(&columns, rows));
        cells.extend(cost.map(|value| PastedCell { tier, column: TierColumn::Xp, value }));
        for &(column, track) in &tracks {
            let value = rewards(&columns, &reader, rows, track, &mut import);
            cells.push(PastedCell { tier, column, value });
        }
    }
    import.rejected.sort_by_key(|rejected| rejected.row);
    import.rejected.dedup();
    let rows = import.rejected.iter().map(|row| format!("Row {}: {}.", row.row, row.message));
    let left_out = left_out(&columns).into_iter().chain(rows);
    let has_every_tier =
        by_number.last_key_value().is_some_and(|(last, _)| *last == by_number.len());
    Ok(PastedTiers {
        cells,
        left_out: left_out.take(limits::FAULTS_LISTED).collect(),
        is_whole: !header.rows.is_empty() && has_every_tier,
    })
}

fn vocabulary() -> Vocabulary<'static> {
    Vocabulary::of(Subject::TIERS, Style::default())
}

/// Splits pasted text into cells. A spreadsheet separates them with tabs, so the comma in a lone
/// "1,500" is no delimiter. Only a header can show that the text came from a file with another
/// delimiter.
fn table_of(text: &str, items: &ByName) -> Result<Table, Unreadable> {
    let table = match table::sniffed(text) {
        Ok(table) if headed_columns(&table, items).is_some_and(|count| count > 1) => table,
        _ => table::tab_separated(text)?,
    };
    if table.rows.is_empty() { Err("there is nothing in these cells".into()) } else { Ok(table) }
}

/// How many of a pass's columns the table's header names, if it has one.
fn headed_columns(table: &Table, items: &ByName) -> Option<usize> {
    table.rows.first()?;
    let vocabularies = [vocabulary()];
    let header = Header::of(table, None, &vocabularies).ok()?;
    let is_a_heading = |title: &&String| {
        let holds = vocabularies[0].claim(title).map(|claim| claim.holds);
        matches!(holds, Some(Holds::Field(field)) if tiers::FIELDS.contains(&field))
    };
    let headings: Vec<_> = header.titles.iter().filter(is_a_heading).collect();
    // An item may be called "Premium" or "XP".
    headings.iter().any(|heading| items.find(heading).is_none()).then_some(headings.len())
}

/// The `columns` option for cells with no header, which go where a spreadsheet would put them.
fn columns_by_place(table: &Table, paste: &TierPaste) -> Result<String, Unreadable> {
    let width = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let numbers_in = |column| -> Vec<i64> {
        table.rows.iter().filter_map(|row| numbers::whole(row.cell(column)?)).collect()
    };
    let is_numeric = |column| {
        let filled = table.rows.iter().filter(|row| row.cell(column).is_some());
        2 * numbers_in(column).len() > filled.count()
    };
    let first = numbers_in(0);
    let counts_up = first.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        && (first.len() > 1 || first.first() == Some(&paste.tier.unwrap_or(1).into()));
    let highest_likely = paste.totals.len().max(USUAL_TIERS) as i64;
    let rises = first.is_sorted_by(|earlier, later| earlier < later)
        && first.iter().all(|number| (1..=highest_likely).contains(number));
    let may_be_numbered = width > 1 && is_numeric(0) && (counts_up || rises);
    let fields: &[Field] = match paste.column {
        TierColumn::Xp if !may_be_numbered => &[Field::Xp, Field::Free, Field::Premium],
        TierColumn::Free if !may_be_numbered => &[Field::Free, Field::Premium],
        TierColumn::Premium if !may_be_numbered => &[Field::Premium],
        // A reward is never a bare number, so the first of two numeric columns holds tier numbers.
        _ if is_numeric(1) || width > 3 => &[Field::Tier, Field::Xp, Field::Free, Field::Premium],
        TierColumn::Xp if !counts_up => {
            return Err("the first column could hold tier numbers or XP; copy the cells with \
                        their header row, or one column at a time"
                .into());
        }
        TierColumn::Premium if width == 2 => &[Field::Tier, Field::Premium],
        _ => &[Field::Tier, Field::Free, Field::Premium],
    };
    let choices = (0..width).zip(fields);
    let choices =
        choices.map(|(column, field)| format!("{}:{}", table::letter(column), field.name()));
    Ok(choices.collect::<Vec<_>>().join(","))
}

/// The rows of each tier. With no tier numbers, rows count from the tier that was pasted at, and an
/// empty one is an empty tier.
fn numbered<'a>(
    columns: &Columns<'a>,
    reader: &Reader,
    paste: &TierPaste,
    import: &mut Import,
) -> Result<BTreeMap<usize, Vec<&'a Row>>, Unreadable> {
    if columns.has(Field::Tier) {
        return Ok(tiers::numbered(columns, reader, &columns.rows, import));
    }
    let first = usize::from(paste.tier.unwrap_or(1));
    let first_row = columns.header.end();
    let mut by_number = BTreeMap::new();
    for row in tiers::without_totals(columns, reader, &columns.rows, import) {
        let number = first + row.number - first_row;
        if number > HIGHEST as usize {
            return Err(format!("these cells would go past tier {HIGHEST}").into());
        }
        by_number.extend((first + by_number.len()..number).map(|empty| (empty, Vec::new())));
        by_number.insert(number, vec![row]);
    }
    Ok(by_number)
}

/// The running total at the tier before `tier`. It counts on from `last`, the last tier that was
/// pasted, by what the tiers between them cost now.
fn reached_before(tier: usize, last: tiers::RunningTotal, totals: &[u64]) -> tiers::RunningTotal {
    let total = |tier: usize| match tier {
        0 => Some(0),
        _ => i64::try_from(*totals.get(tier - 1)?).ok(),
    };
    match total(tier - 1).zip(total(last.tier)) {
        Some((to, from)) => {
            tiers::RunningTotal { tier: tier - 1, xp: last.xp.saturating_add(to - from) }
        }
        None => last,
    }
}

fn unread_cost(columns: &Columns, rows: &[&Row]) -> Option<Value> {
    let text = |field| rows.iter().find_map(|row| Some(&columns.cell(row, field)?.cell.text));
    let own = text(Field::Xp).cloned();
    own.or_else(|| Some(format!("{} in all", text(Field::TotalXp)?))).map(Value::from)
}

fn rewards(
    columns: &Columns,
    reader: &Reader,
    rows: &[&Row],
    track: Field,
    import: &mut Import,
) -> Value {
    let mut rewards = Vec::new();
    for row in rows {
        let cells = tiers::reward_cells(columns, row, track);
        for cells in cells.inspect_err(|why| import.reject(row.number, "", why)).unwrap_or_default()
        {
            match cells {
                [Some(found), quantity] => {
                    let read = reader.rewards(found, quantity);
                    rewards.extend(read.unwrap_or_else(|_| as_written(reader, found, quantity)));
                }
                [None, Some(quantity)] => {
                    import.reject(
                        row.number,
                        "",
                        &format!("{quantity} is the quantity of no item"),
                    );
                }
                [None, None] => {}
            }
        }
    }
    if rewards.is_empty() { Value::Null } else { rewards.into() }
}

/// Rewards that cannot be read, for the grid to mark.
fn as_written(reader: &Reader, found: Found, quantity: Option<Found>) -> Vec<Value> {
    let text = match quantity {
        Some(quantity) => format!("{} × {}", quantity.text(), found.text()),
        None => found.text().into(),
    };
    reader.names.of(Kind::Item).rewards(&text).as_array().cloned().unwrap_or_default()
}

/// The rows above the header, and the columns that a grid has no place for.
fn left_out(columns: &Columns) -> Vec<String> {
    let above = columns.header.above.iter().map(|row| {
        let text = row.filled().next().map(|cell| excerpt(&cell.text)).unwrap_or_default();
        format!("Row {} (“{text}”), which is above the header.", row.number)
    });
    let unused = columns.all.iter().enumerate().filter(|(_, column)| {
        column.is_filled
            && matches!(
                column.holds,
                None | Some(Holds::Field(Field::Pass | Field::Season | Field::ClaimDays))
            )
    });
    let past_the_header = columns.rows.iter().filter(|row| row.cells.len() > columns.all.len());
    above
        .chain(unused.map(|(place, _)| format!("Column {}.", columns.called(place))))
        .chain(
            past_the_header
                .map(|row| format!("Row {}: the cells past the header's last.", row.number)),
        )
        .collect()
}
