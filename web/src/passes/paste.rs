//! Cells that were copied from a spreadsheet.

use serde_json::Value;

use super::{Column, Items, new_tier, whole_number};

/// What a pasted column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Cells(Column),
    /// The quantities for that column's items.
    Quantities(Column),
    TierNumber,
    /// The XP to reach a tier from the start, which gives its own cost.
    RunningTotal,
}

pub struct Pasted {
    pub tiers: Vec<Value>,
    pub rows: usize,
    /// The columns that were left out.
    pub ignored: Vec<String>,
}

/// `tiers` with `text` pasted at the cell `at`. A table with a header is the whole pass, and may
/// have its columns in any order. Without one, cells go where a spreadsheet would put them.
pub fn pasted(tiers: &[Value], at: (usize, Column), text: &str, items: &Items) -> Pasted {
    let mut rows = rows(text);
    let named = rows
        .first()
        .map(|first| roles_by_name(first, items))
        .filter(|roles| roles.iter().any(Option::is_some));
    let (mut tiers, first, roles, names) = match named {
        Some(roles) => {
            let names = rows.remove(0);
            (tiers.iter().take(rows.len()).cloned().collect(), 0, roles, names)
        }
        None => (tiers.to_vec(), at.0, roles_by_place(&rows, at), Vec::new()),
    };
    tiers.resize_with(tiers.len().max(first + rows.len()), new_tier);
    let mut reached = 0;
    for (tier, row) in tiers[first..].iter_mut().zip(&rows) {
        let cell = |role| {
            roles
                .iter()
                .position(|it| *it == Some(role))
                .map(|at| row.get(at).map_or("", |it| it.trim()))
        };
        for column in Column::ALL {
            match (cell(Role::Cells(column)), cell(Role::Quantities(column))) {
                (Some(item), Some(quantity)) if !item.is_empty() && !quantity.is_empty() => {
                    column.write(tier, &format!("{quantity} × {item}"), items);
                }
                (Some(text), _) => column.write(tier, text, items),
                (None, _) => {}
            }
        }
        if let Some(total) =
            cell(Role::RunningTotal).filter(|_| cell(Role::Cells(Column::Xp)).is_none())
        {
            let cost = whole_number(total)
                .and_then(|total| total.checked_sub(std::mem::replace(&mut reached, total)));
            Column::Xp.write(
                tier,
                &cost.map_or_else(|| format!("{total} in all"), |cost| cost.to_string()),
                items,
            );
        }
    }
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let is_used =
        |at: &usize| rows.iter().any(|row| row.get(*at).is_some_and(|it| !it.trim().is_empty()));
    let ignored =
        (0..width).filter(|at| roles.get(*at).is_none_or(Option::is_none)).filter(is_used);
    let name = |at: usize| {
        names
            .get(at)
            .filter(|it| !it.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("column {}", at + 1))
    };
    Pasted { tiers, rows: rows.len(), ignored: ignored.map(name).collect() }
}

fn rows(text: &str) -> Vec<Vec<String>> {
    let text = text.replace("\r\n", "\n");
    // The reader passes over an empty line, which here is a tier with nothing in it.
    let text = text.trim_end_matches('\n').replace("\n\n", "\n \n").replace("\n\n", "\n \n");
    let text = if text.starts_with('\n') { format!(" {text}") } else { text };
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(b'\t').has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader
        .into_records()
        .map_while(Result::ok)
        .map(|row| row.iter().map(Into::into).collect())
        .collect()
}

/// All are None unless `row` is a header.
fn roles_by_name(row: &[String], items: &Items) -> Vec<Option<Role>> {
    // "Premium Pass" may be an item, and "2 XP Boosts" is no column's name.
    let is_data = |cell: &String| {
        cell.contains(|it: char| it.is_ascii_digit())
            || items.iter().any(|(_, name)| name == cell.trim())
    };
    if row.iter().any(is_data) {
        return Vec::new();
    }
    let mut track = None;
    let mut roles = Vec::new();
    for name in row.iter().map(|name| name.to_lowercase()) {
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let own = if has(&["free"]) {
            Some(Column::Free)
        } else {
            has(&["premium", "paid"]).then_some(Column::Premium)
        };
        track = own.or(track);
        let role = match own {
            _ if has(&["qty", "quantity", "amount", "count"]) && track.is_some() => {
                track.map(Role::Quantities)
            }
            Some(column) => Some(Role::Cells(column)),
            None if has(&["total", "cumulative"]) => Some(Role::RunningTotal),
            None if has(&["xp", "experience", "cost"]) => Some(Role::Cells(Column::Xp)),
            None => has(&["tier", "level", "#"]).then_some(Role::TierNumber),
        };
        roles.push(role.filter(|_| !roles.contains(&role)));
    }
    roles
}

/// A first column that counts the tiers is recognised, and is not taken for their XP.
fn roles_by_place(rows: &[Vec<String>], (row, column): (usize, Column)) -> Vec<Option<Role>> {
    let counts =
        |(tier, row): (u64, &Vec<String>)| row.len() > 1 && whole_number(&row[0]) == Some(tier);
    let is_numbered = column == Column::Xp && (row as u64 + 1..).zip(rows).all(counts);
    let cells = Column::ALL[column as usize..].iter().copied().map(Role::Cells);
    is_numbered.then_some(Role::TierNumber).into_iter().chain(cells).map(Some).collect()
}
