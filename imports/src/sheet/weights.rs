//! The weights of one loot table's rows, from a column of weights, one of percentages, or both.

use rust_decimal::Decimal;
use serde_json::Value;

use super::columns::{Basis, Columns, Found};
use super::fields::Field;
use super::forms::Reader;
use super::schema::Percent;
use crate::import::{ReadError, excerpt, question};
use crate::table::{self, Row};

/// The largest weight. It also keeps every sum here from overflowing.
const HEAVIEST: u32 = 1_000_000_000;

pub fn weights(
    columns: &Columns,
    reader: &Reader,
    name: &str,
    rows: &[&Row],
) -> Result<Vec<Value>, ReadError> {
    let has_weights = rows.iter().any(|row| columns.cell(row, Field::Weight).is_some());
    let field =
        if has_weights || !columns.has(Field::Chance) { Field::Weight } else { Field::Chance };
    let mut cells = Vec::new();
    for row in rows {
        let lacking = || format!("row {} has no {}", row.number, field.name());
        cells.push(columns.cell(row, field).ok_or_else(lacking)?);
    }
    let mut numbers: Vec<Decimal> =
        cells.iter().map(|found| figure(reader, *found)).collect::<Result<_, _>>()?;
    let total: Decimal = numbers.iter().sum();
    let Some(column) = cells.first().map(|found| found.column) else { return Ok(Vec::new()) };
    let has_signs = cells.iter().any(|found| is_percent(columns, *found));
    let are_chances =
        field == Field::Chance || has_signs && columns.all[column].basis != Basis::Chosen;
    if !are_chances {
        require_agreement(columns, reader, rows, &numbers)?;
    } else if total == Decimal::ONE && !has_signs {
        // A spreadsheet that shows 5% holds 0.05, and some tools save that.
        numbers.iter_mut().for_each(|number| *number *= Decimal::ONE_HUNDRED);
    } else if total != Decimal::ONE_HUNDRED {
        let message = format!(
            "the chances of “{}” in column {} add up to {}%, and not to 100%. Mend them, or say \
             that they are only weights.",
            excerpt(name),
            columns.called(column),
            total.normalize()
        );
        let answer = format!("{}:{}", table::letter(column), Field::Weight.name());
        let label = "They are weights, so the true chances will differ from these";
        return Err(ReadError::Question(question("columns", message, &[(&answer, label)])));
    }
    let as_json = |number: &Decimal| number.normalize().to_string().parse().unwrap_or(Value::Null);
    Ok(numbers.iter().map(as_json).collect())
}

fn is_percent(columns: &Columns, found: Found) -> bool {
    found.text().ends_with('%') || columns.heading(found).is_percent
}

fn figure(reader: &Reader, found: Found) -> Result<Decimal, ReadError> {
    let number = reader.amounts.figure(found, Percent::Fifty)?.parse::<Decimal>().ok();
    let number = number.filter(|number| (Decimal::ZERO..=Decimal::from(HEAVIEST)).contains(number));
    Ok(number.ok_or_else(|| format!("{found} is not a number from 0 to 1,000,000,000"))?)
}

/// Asks about a chance that is not what the weight beside it gives, to as many places as it has.
fn require_agreement(
    columns: &Columns,
    reader: &Reader,
    rows: &[&Row],
    weights: &[Decimal],
) -> Result<(), ReadError> {
    let total: Decimal = weights.iter().sum();
    for (row, weight) in rows.iter().zip(weights) {
        let Some(found) = columns.cell(row, Field::Chance) else { continue };
        let written = figure(reader, found)?;
        let share = weight.checked_div(total).unwrap_or_default();
        let percent = share * Decimal::ONE_HUNDRED;
        // A workbook's formula gives more digits than it gets right.
        let half_a_step = Decimal::new(5, written.scale().min(9) + 1);
        let agrees = |exact: Decimal| (exact - written).abs() <= half_a_step;
        if !agrees(percent)
            && (is_percent(columns, found) || written.scale() == 0 || !agrees(share))
        {
            let why =
                format!("is not the {}% that its weight gives", percent.round_dp(4).normalize());
            return Err(columns.contradicts(found, &why));
        }
    }
    Ok(())
}
