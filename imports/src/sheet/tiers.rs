//! A table with a row for each tier of a battle pass.

use std::collections::BTreeMap;

use api::LaterTiers;
use manifests::{Kind, Ref, counted};
use serde_json::{Value, json};

use super::Context;
use super::columns::{Columns, Found};
use super::fields::Field;
use super::forms::Reader;
use crate::import::{ReadError, question};
use crate::path::put;
use crate::table::Row;
use crate::values::key;
use crate::{Import, ids};

/// The highest tier number. A tier's number is its index in a list, so a typo must not make that
/// list huge.
pub const HIGHEST: i64 = 10_000;

pub const TRACKS: [Field; 2] = [Field::Free, Field::Premium];

/// The columns that make a table one of tiers.
pub const FIELDS: [Field; 6] =
    [Field::Tier, Field::Xp, Field::TotalXp, Field::Free, Field::Premium, Field::Reward];

/// The labels of a row of totals, as `key` normalises them.
pub const TOTALS: [&str; 7] =
    ["total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt"];

/// The XP that it takes in all to reach a tier.
#[derive(Clone, Copy, Default)]
pub struct RunningTotal {
    pub tier: usize,
    pub xp: i64,
}

/// Whether the table has a row for each tier.
pub fn are_in(columns: &Columns) -> bool {
    FIELDS.into_iter().any(|field| columns.has(field))
}

/// Reads the table into passes. A tier that has no row, or cannot be read, stays as it is
/// published, or empty, so that later tiers keep their numbers.
pub fn read(columns: &Columns, reader: &Reader, context: &Context, import: &mut Import) {
    let mut passes: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    let mut pass = context.options.pass.as_deref();
    for row in &columns.rows {
        // A pass is often named in its first row alone.
        pass = columns.cell(row, Field::Pass).map(|found| found.text()).or(pass);
        let Some(pass) = pass else {
            let message =
                format!("row {} names no pass. Which do these tiers belong to?", row.number);
            return import.ask(question("pass", message, &[]));
        };
        if columns.header.width.is_some_and(|width| row.cells.len() > width) {
            import.reject(row.number, "", "it has more cells than the header");
        } else {
            passes.entry(pass).or_default().push(row);
        }
    }
    for (name, rows) in passes {
        match self::pass(name, &rows, columns, reader, context, import) {
            Ok((manifest, count)) => import.take(rows[0].number, &manifest, counted(count, "tier")),
            Err(error) => import.reject_or_ask(rows[0].number, name, error),
        }
    }
}

/// The manifest of one pass, and how many tiers it has.
fn pass(
    name: &str,
    rows: &[&Row],
    columns: &Columns,
    reader: &Reader,
    context: &Context,
    import: &mut Import,
) -> Result<(Value, usize), ReadError> {
    let known = context.names.of(Kind::BattlePass).find(name);
    let id = known.map_or_else(|| ids::from_id_or_name(name), String::from);
    let reference = id.parse().ok().map(|id| Ref { kind: Kind::BattlePass, id });
    let mut manifest =
        reference.and_then(|reference| context.published.get(&reference)).map_or_else(
            || json!({ "kind": Kind::BattlePass, "id": id, "name": name }),
            |published| published.json().clone(),
        );
    if let Some(days) = of_the_pass(columns, rows, Field::ClaimDays, "claim period")? {
        put(&mut manifest, "spec.claimDays", reader.whole(days)?.into());
    }
    let season = of_the_pass(columns, rows, Field::Season, "season")?;
    let own = season.map(|found| reader.id(Kind::Season, found.text(), found)).transpose()?;
    match own.or(context.options.season.as_ref().map(ToString::to_string)) {
        Some(season) => put(&mut manifest, "spec.season", season.into()),
        None if manifest["spec"]["season"].is_string() => {}
        None => {
            let message = format!("the pass {id} is new. Which season is it for?");
            return Err(ReadError::Question(question("season", message, &[])));
        }
    }
    let is_counted_by_rows =
        ![Field::Tier, Field::Xp, Field::TotalXp].into_iter().any(|field| columns.has(field));
    if let Some([_, next]) = rows.array_windows().find(|[one, next]| next.number > one.number + 1)
        && is_counted_by_rows
    {
        let blank = next.number - 1;
        return Err(format!(
            "row {blank} is blank, and may be an empty tier or only a gap; add a column Tier"
        )
        .into());
    }
    let published = manifest["spec"]["tiers"].as_array().cloned().unwrap_or_default();
    let by_number = numbered(columns, reader, rows, import);
    let mut tiers = tiers(columns, reader, &by_number, &published, import);
    if let Some(later) = published.get(tiers.len()..).filter(|later| !later.is_empty()) {
        // Rows for every tier from the first may be the whole of a shorter pass, or only its start.
        let may_be_whole = by_number.len() == tiers.len() && !tiers.is_empty();
        match context.options.later_tiers {
            Some(LaterTiers::Remove) => {}
            None if may_be_whole => return Err(which_length(&id, tiers.len(), published.len())),
            _ => tiers.extend_from_slice(later),
        }
    }
    let count = tiers.len();
    put(&mut manifest, "spec.tiers", tiers.into());
    Ok((manifest, count))
}

/// The cell that gives a field of the whole pass. Any of its rows may have it, and they must agree.
fn of_the_pass<'r>(
    columns: &Columns,
    rows: &[&'r Row],
    field: Field,
    noun: &str,
) -> Result<Option<Found<'r>>, String> {
    let mut cells = rows.iter().filter_map(|&row| columns.cell(row, field));
    let Some(first) = cells.next() else { return Ok(None) };
    match cells.find(|other| other.text() != first.text()) {
        Some(other) => Err(format!("{other} is a second {noun} for one pass")),
        None => Ok(Some(first)),
    }
}

fn which_length(id: &str, given: usize, published: usize) -> ReadError {
    let message = format!(
        "the table ends at tier {given}, and the pass {id} has {published}. What becomes of the later tiers?"
    );
    ReadError::Question(question(
        "laterTiers",
        message,
        &[("keep", "They stay"), ("remove", "They are removed")],
    ))
}

fn tiers(
    columns: &Columns,
    reader: &Reader,
    by_number: &BTreeMap<usize, Vec<&Row>>,
    published: &[Value],
    import: &mut Import,
) -> Vec<Value> {
    let highest = by_number.last_key_value().map_or(0, |(number, _)| *number);
    let mut tiers: Vec<_> =
        (0..highest).map(|index| published.get(index).cloned().unwrap_or(json!({}))).collect();
    if let Some(absent) = (1..highest).find(|number| !by_number.contains_key(number)) {
        import.note(format!(
            "No row has tier {absent}. Such a tier stays as it is published, or empty."
        ));
    }
    let tracks: Vec<_> = TRACKS.into_iter().filter(|track| gives(columns, *track)).collect();
    let mut reached = RunningTotal::default();
    for (&number, rows) in by_number {
        let tier = &mut tiers[number - 1];
        let read = |track| Ok((track, rewards(columns, reader, rows, track)?));
        let rewards: Result<Vec<_>, ReadError> = tracks.iter().copied().map(read).collect();
        let cost = cost(columns, reader, rows, number, &mut reached);
        // A new tier with no cost would make the whole pass invalid, so it gets its cost even if
        // its rewards cannot be read.
        if let (Ok(Some(xp)), true) = (&cost, rewards.is_ok() || number > published.len()) {
            put(tier, "xp", xp.clone());
        }
        match cost.and(rewards) {
            Ok(rewards) => {
                rewards.into_iter().for_each(|(track, all)| put(tier, track.name(), all));
            }
            Err(error) => import.reject_or_ask(rows[0].number, &format!("Tier {number}"), error),
        }
        if tier.is_null() {
            *tier = json!({});
        }
    }
    tiers
}

/// The rows of each tier, by its number. A row with no number gives more rewards to the tier above.
pub fn numbered<'a>(
    columns: &Columns,
    reader: &Reader,
    rows: &[&'a Row],
    import: &mut Import,
) -> BTreeMap<usize, Vec<&'a Row>> {
    let mut by_number: BTreeMap<usize, Vec<&Row>> = BTreeMap::new();
    let mut last = None;
    // A row with XP but no number and no rewards is a total that nobody labelled.
    let has_only_xp = |row: &Row| {
        let has = |field| columns.cell(row, field).is_some();
        (has(Field::Xp) || has(Field::TotalXp))
            && ![Field::Free, Field::Premium, Field::Reward].into_iter().any(has)
    };
    for row in without_totals(columns, reader, rows, import) {
        let number = match columns.cell(row, Field::Tier) {
            Some(found) => (reader.whole(found).ok())
                .filter(|number| (1..=HIGHEST).contains(number))
                .map(|number| number as usize)
                .ok_or(format!("{found} is not a tier's number, from 1 to {HIGHEST}")),
            None if !columns.has(Field::Tier) => Ok(last.unwrap_or(0) + 1),
            None => last.filter(|_| !has_only_xp(row)).ok_or("it has no tier number".into()),
        };
        let number = number.and_then(|number| {
            let earlier = by_number.get(&number).map_or(&[][..], Vec::as_slice);
            second_cost(columns, earlier, row).map_or(Ok(number), Err)
        });
        last = number.as_ref().ok().copied();
        match number {
            Ok(number) => by_number.entry(number).or_default().push(row),
            Err(why) => import.reject(row.number, "", &why),
        }
    }
    by_number
}

/// Why `row` cannot belong to the same tier as the `earlier` rows, if it gives the tier another
/// cost.
fn second_cost(columns: &Columns, earlier: &[&Row], row: &Row) -> Option<String> {
    [Field::Xp, Field::TotalXp].into_iter().find_map(|field| {
        let own = columns.cell(row, field)?;
        let first = earlier.iter().find_map(|earlier| columns.cell(earlier, field))?;
        (own.text() != first.text()).then(|| format!("{own} is XP for a tier that has {first}"))
    })
}

/// Rejects each row of totals, and returns the other rows.
pub fn without_totals<'a>(
    columns: &Columns,
    reader: &Reader,
    rows: &[&'a Row],
    import: &mut Import,
) -> Vec<&'a Row> {
    let is_a_total = |row: &Row| {
        let says_total = |text: &str| {
            TOTALS.contains(&&*key(text)) && reader.names.of(Kind::Item).find(text).is_none()
        };
        let is_numbered =
            columns.cell(row, Field::Tier).is_some_and(|tier| reader.whole(tier).is_ok());
        !is_numbered && row.filled().any(|cell| says_total(&cell.text))
    };
    let (totals, tiers): (Vec<&Row>, _) = rows.iter().copied().partition(|row| is_a_total(row));
    for row in totals {
        import.reject(row.number, "", "it is a total, and not a tier");
    }
    tiers
}

/// Whether the table gives the rewards of `track`. A table with a column of tracks may have rows
/// for only one track.
pub fn gives(columns: &Columns, track: Field) -> bool {
    let mut tracks = columns.rows.iter().filter_map(|row| columns.cell(row, Field::Track));
    columns.has(track)
        || tracks.any(|found| track_called(found.text()).is_none_or(|own| own == track))
}

fn track_called(text: &str) -> Option<Field> {
    match key(text).trim_end_matches("track").trim_end_matches("pass") {
        "free" | "gratis" | "kostenlos" | "gratuit" => Some(Field::Free),
        "premium" | "paid" => Some(Field::Premium),
        _ => None,
    }
}

/// A row's cells of rewards for `track`, each with its quantity. Either may be missing.
pub fn reward_cells<'r>(
    columns: &Columns,
    row: &'r Row,
    track: Field,
) -> Result<Vec<[Option<Found<'r>>; 2]>, String> {
    let own = columns.cell(row, Field::Track);
    let named = own
        .map(|found| {
            track_called(found.text()).ok_or(format!("{found} is neither free nor premium"))
        })
        .transpose()?;
    if let (None, Some(reward)) = (named, columns.cell(row, Field::Reward)) {
        return Err(format!("{reward} is on no track"));
    }
    let tracked = columns.of(Field::Reward).filter(|_| named == Some(track));
    Ok(columns
        .of(track)
        .chain(tracked)
        .map(|column| [Found::at(row, column), columns.quantity(row, column)])
        .collect())
}

/// A tier's rewards on `track`, or null if there are none.
fn rewards(
    columns: &Columns,
    reader: &Reader,
    rows: &[&Row],
    track: Field,
) -> Result<Value, String> {
    let mut rewards = Vec::new();
    for row in rows {
        for cells in reward_cells(columns, row, track)? {
            match cells {
                [Some(found), quantity] => rewards.extend(reader.rewards(found, quantity)?),
                [None, Some(quantity)] if reader.whole(quantity) != Ok(0) => {
                    return Err(format!("{quantity} is the quantity of no item"));
                }
                [None, _] => {}
            }
        }
    }
    Ok(if rewards.is_empty() { Value::Null } else { rewards.into() })
}

/// The XP that tier `number` costs, or `None` if the table does not say. Moves `reached` on to this
/// tier if the row has a running total.
pub fn cost(
    columns: &Columns,
    reader: &Reader,
    rows: &[&Row],
    number: usize,
    reached: &mut RunningTotal,
) -> Result<Option<Value>, ReadError> {
    let cell = |field| rows.iter().find_map(|row| columns.cell(row, field));
    let own = cell(Field::Xp).map(|found| reader.whole(found)).transpose()?;
    let Some(found) = cell(Field::TotalXp) else {
        return Ok(columns.has(Field::Xp).then(|| own.into()));
    };
    let total = reader.whole(found)?;
    let before = std::mem::replace(reached, RunningTotal { tier: number, xp: total });
    let by_totals = (before.tier + 1 == number).then(|| total.saturating_sub(before.xp));
    match (own, by_totals) {
        (Some(own), Some(other)) if own != other => {
            Err(columns.contradicts(found, "is not the sum of the XP so far"))
        }
        (Some(xp), _) | (_, Some(xp)) => Ok(Some(xp.into())),
        (None, None) => {
            Err(format!("its XP cannot be told from {found}, without the total of the tier before")
                .into())
        }
    }
}
