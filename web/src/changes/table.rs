//! The review's table: a group's heading, and a line for each of its manifests.

use api::{ChangeGroup, GroupEffect, GroupRow, MovedNumber};
use manifests::{Difference, Digest, Manifest, listed};
use serde_json::Value;

use super::{FieldRow, Grid, Section, Words, field_name, sections};
use crate::passes::grouped;

/// A line counts what it has no room for, which its card shows.
const MOST_CELLS: usize = 6;
const MOST_FIELDS_IN_A_HEADING: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub struct TableLine {
    pub section: Section,
    pub picture: Option<Digest>,
    pub cells: Vec<TableCell>,
    pub cells_left_out: usize,
    /// How it departs from its group's pattern, if it does.
    pub remark: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TableCell {
    /// Its `field` is empty for a plain price, which its currency explains.
    pub row: FieldRow,
    pub percent: Option<String>,
    pub is_unusual: bool,
}

/// "200 offers: prices, −10% to −12%".
pub fn group_heading(group: &ChangeGroup) -> String {
    let count = group.totals.manifests();
    let noun = if count == 1 { group.kind.label() } else { group.kind.plural() };
    let subject = format!("{} {}", grouped(count as u64), in_a_sentence(noun));
    let mut fields: Vec<String> = Vec::new();
    for field in &group.fields {
        let path = match field.path.strip_suffix("/amount").unwrap_or(&field.path) {
            path if super::translations::covers(path) => "/translations".into(),
            path => path.replace("/*", ""),
        };
        let name = in_a_sentence(&field_name(&path));
        fields.push(match field.percent {
            Some(range) => format!("{name}, {}", percent_range(range)),
            None => name,
        });
    }
    fields.dedup();
    if fields.len() > MOST_FIELDS_IN_A_HEADING {
        let rest = fields.split_off(MOST_FIELDS_IN_A_HEADING - 1);
        fields.push(format!("{} more fields", rest.len()));
    }
    if fields.is_empty() { subject } else { format!("{subject}: {}", fields.join("; ")) }
}

/// The lines of the rows that `group` holds, in their order.
pub fn table_lines(group: &ChangeGroup) -> Vec<TableLine> {
    let diffs = group.diff.chunk_by(|one, other| one.reference == other.reference);
    let line = |(row, diff): (&GroupRow, &[Difference])| {
        let section = sections(diff, &group.put).pop()?;
        let after = group.put.iter().find(|manifest| manifest.reference == row.reference);
        let mut cells = match group.effect {
            GroupEffect::Edited => edited_cells(row, diff, after),
            GroupEffect::Added | GroupEffect::Removed => whole_cells(&section),
        };
        cells.sort_by_key(|cell| !cell.is_unusual);
        let cells_left_out = cells.len().saturating_sub(MOST_CELLS);
        cells.truncate(MOST_CELLS);
        let json = after.map_or(&diff[0].before, Manifest::json);
        let picture = json["spec"]["picture"].as_str().and_then(|hash| hash.parse().ok());
        Some(TableLine { section, picture, cells, cells_left_out, remark: remark(row) })
    };
    group.rows.iter().zip(diffs).filter_map(line).collect()
}

fn edited_cells(row: &GroupRow, diff: &[Difference], after: Option<&Manifest>) -> Vec<TableCell> {
    let mut cells = Vec::new();
    let mut rest = Vec::new();
    for difference in diff {
        match row.numbers.iter().find(|number| number.path == difference.path) {
            Some(number) => cells.push(TableCell {
                row: number_row(number, difference, after),
                percent: number.percent.map(percent),
                is_unusual: row.unusual.contains(&number.path),
            }),
            None => rest.push(difference.clone()),
        }
    }
    let unusual: Vec<_> = row.unusual.iter().map(|path| field_name(path)).collect();
    let rest = sections(&rest, after.cloned().as_slice());
    for row in rest.into_iter().flat_map(|section| section.rows) {
        cells.push(TableCell { is_unusual: unusual.contains(&row.field), row, percent: None });
    }
    cells
}

fn number_row(number: &MovedNumber, difference: &Difference, after: Option<&Manifest>) -> FieldRow {
    let words = |value: &Value| Words::of(difference.reference.kind, &number.path, value);
    let price = number.path.strip_suffix("/amount").zip(number.unit.as_ref());
    let Some(((path, currency), amount)) = price.zip(difference.after.as_str()) else {
        let field = field_name(&number.path);
        return FieldRow {
            field,
            before: words(&difference.before),
            after: words(&difference.after),
        };
    };
    let record = after.and_then(|manifest| manifest.json().pointer(path)).unwrap_or(&Value::Null);
    let market: Vec<_> =
        ["region", "store"].iter().filter_map(|key| record[*key].as_str()).collect();
    let is_a_price = path.starts_with("/spec/price") || !market.is_empty();
    FieldRow {
        field: if is_a_price { market.join(", ") } else { field_name(path) },
        before: difference.before.as_str().map(Words::plain),
        after: Some(Words::plain(&format!("{amount} {currency}"))),
    }
}

fn whole_cells(section: &Section) -> Vec<TableCell> {
    let grids = section.grids.iter().map(|grid| FieldRow {
        field: grid.title.clone(),
        before: None,
        after: Some(Words::plain(&in_brief(grid))),
    });
    let cell = |row| TableCell { row, percent: None, is_unusual: false };
    section.rows.iter().cloned().chain(grids).map(cell).collect()
}

/// A few regional prices are spelled out, as "29.90 BRL br". Any other list is only counted.
fn in_brief(grid: &Grid) -> String {
    if grid.title != field_name("/spec/regionalPrices") || grid.rows.len() > MOST_CELLS {
        return format!("a list of {}", grid.rows.len());
    }
    let price = |cells: &Vec<Option<Words>>| {
        cells.iter().flatten().map(Words::to_string).collect::<Vec<_>>().join(" ")
    };
    grid.rows.iter().map(price).collect::<Vec<_>>().join(", ")
}

fn remark(row: &GroupRow) -> Option<String> {
    let place = |path: &String| match path.as_str() {
        "" => "the entries that it has".to_owned(),
        path => in_a_sentence(&field_name(path.strip_suffix("/amount").unwrap_or(path))),
    };
    let places = listed(row.unusual.iter().take(3).map(place), "and");
    (!places.is_empty()).then(|| format!("Unlike the rest in {places}"))
}

/// From the smaller move to the larger.
fn percent_range([least, most]: [f64; 2]) -> String {
    let ends = if most <= 0.0 { [most, least] } else { [least, most] };
    let [from, to] = ends.map(percent);
    if from == to { from } else { format!("{from} to {to}") }
}

/// "−10%" or "+2.5%".
fn percent(value: f64) -> String {
    let sign = if value < 0.0 { "−" } else { "+" };
    let tenths = (value.abs() * 10.0).round() as u64;
    match (tenths / 10, tenths % 10) {
        (0, 0) => "under 0.1%".into(),
        (whole, 0) => format!("{sign}{}%", grouped(whole)),
        (whole, tenth) => format!("{sign}{}.{tenth}%", grouped(whole)),
    }
}

/// "battle passes" for "Battle passes", but "XP per tier" as it is.
fn in_a_sentence(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next();
    if letters.as_str().starts_with(char::is_uppercase) {
        return words.into();
    }
    first.into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use manifests::{Catalogue, Edit};
    use serde_json::json;

    use super::*;

    fn offers(amounts: [&str; 5]) -> Edit {
        let offer = |(number, amount)| {
            let prices = json!([{"amount": amount, "currency": "USD"}]);
            let spec = json!({"items": [{"item": "token"}], "prices": prices});
            let id = format!("o{number}");
            Manifest::from_json(json!({"kind": "offer", "id": id, "name": id, "spec": spec}))
                .unwrap()
        };
        Edit { put: amounts.into_iter().enumerate().map(offer).collect(), ..Edit::default() }
    }

    #[test]
    fn a_repricing_is_summed_up_and_its_odd_price_leads() {
        let published = Catalogue::default().edited(&offers(["10.00"; 5]));
        let change = offers(["9.00", "9.00", "9.00", "1.25", "9.00"]);
        let group = projections::review::groups(change.entries(), &published)[0].view(0..8);
        assert_eq!(group_heading(&group), "5 offers: prices, −10% to −87.5%");

        let lines = table_lines(&group);
        assert_eq!(lines[0].remark.as_deref(), Some("Unlike the rest in price 1"));
        assert_eq!(lines[1].remark, None);
        let [cell] = &lines[0].cells[..] else { panic!("one price moved") };
        assert_eq!(cell.row.after, Some(Words::plain("1.25 USD")));
        assert_eq!((cell.percent.as_deref(), cell.is_unusual), (Some("−87.5%"), true));
    }
}
