//! Works out the rows of a merged list, and their order.

use std::collections::HashMap;

use serde_json::Value;

use super::origins::{Origin, origins};
use super::{Versions, same, subject};
use crate::json;

pub struct Rows<'a> {
    /// In the merged order. Those that one side removed and the other left alone are gone.
    pub rows: Vec<Versions<'a>>,
    /// Whether both sides reordered the list, or one removed a row that the other edited.
    pub are_disputed: bool,
    /// Whether their side adds, removes or reorders rows of mine.
    pub have_moved: bool,
    /// Whether one side edited a row that cannot be found for certain in the other's list.
    pub are_ambiguous: bool,
}

/// What a row is called in all three lists.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    /// By its place in the base.
    Old(usize),
    /// By what it is, and how many like it were added before it.
    New(String, usize),
}

/// One person's version of the list.
struct Side<'a> {
    order: Vec<Name>,
    /// Each with whether it is surely the row of that name.
    rows: HashMap<Name, (&'a Value, bool)>,
}

impl<'a> Rows<'a> {
    pub fn of([base, mine, theirs]: [&'a [Value]; 3], prefers_theirs: bool) -> Self {
        let mine = Side::of(base, mine);
        let theirs = Side::of(base, theirs);
        let my_order = mine.order_of_rows_also_in(&theirs);
        let their_order = theirs.order_of_rows_also_in(&mine);
        let both_reordered =
            !my_order.is_sorted() && !their_order.is_sorted() && my_order != their_order;
        let theirs_leads = if both_reordered { prefers_theirs } else { my_order.is_sorted() };
        let order = if theirs_leads { theirs.woven_with(&mine) } else { mine.woven_with(&theirs) };

        let mut merged = Self {
            rows: Vec::new(),
            are_disputed: both_reordered,
            have_moved: false,
            are_ambiguous: false,
        };
        let mut kept = Vec::new();
        for name in order {
            let old = if let Name::Old(place) = name { Some(&base[*place]) } else { None };
            let found = [&mine, &theirs].map(|side| side.rows.get(name));
            let [my_row, their_row] = found.map(|row| Some(row?.0));
            if old.is_some() && (my_row.is_none() || their_row.is_none()) {
                if same(old, my_row.or(their_row)) {
                    continue;
                }
                merged.are_disputed = true;
            }
            let is_doubtful = |side: usize| found[side].is_some_and(|(_, is_certain)| !is_certain);
            merged.are_ambiguous |= !same(my_row, their_row)
                && (is_doubtful(0) && !same(old, their_row)
                    || is_doubtful(1) && !same(old, my_row));
            merged.rows.push([old, my_row, their_row]);
            kept.push(name);
        }
        merged.have_moved = !kept.into_iter().eq(&mine.order);
        merged
    }
}

impl<'a> Side<'a> {
    fn of(base: &[Value], edited: &'a [Value]) -> Self {
        let mut side = Self { order: Vec::new(), rows: HashMap::new() };
        let mut added = HashMap::<String, usize>::new();
        for (row, origin) in edited.iter().zip(origins(base, edited)) {
            let name = origin.map(|Origin { place, .. }| Name::Old(place)).unwrap_or_else(|| {
                let count = added.entry(identity(row)).or_default();
                *count += 1;
                Name::New(identity(row), *count)
            });
            side.order.push(name.clone());
            side.rows.insert(name, (row, origin.is_none_or(|origin| origin.is_certain)));
        }
        side
    }

    /// The base's rows that both sides have, in this side's order.
    fn order_of_rows_also_in(&self, other: &Self) -> Vec<usize> {
        let shared = self.order.iter().filter(|name| other.rows.contains_key(name));
        shared
            .filter_map(|name| if let Name::Old(place) = name { Some(*place) } else { None })
            .collect()
    }

    /// This side's order. Each row that only `other` has goes after the shared row that it followed
    /// there, and after what this side has put in the same gap.
    fn woven_with<'b>(&'b self, other: &'b Self) -> Vec<&'b Name> {
        let mut followers = HashMap::<Option<&Name>, Vec<&Name>>::new();
        let mut last_shared = None;
        for name in &other.order {
            match self.rows.contains_key(name) {
                true => last_shared = Some(name),
                false => followers.entry(last_shared).or_default().push(name),
            }
        }
        let mut woven = Vec::new();
        let mut pending = followers.remove(&None).unwrap_or_default();
        for name in &self.order {
            if other.rows.contains_key(name) {
                woven.append(&mut pending);
                pending = followers.remove(&Some(name)).unwrap_or_default();
            }
            woven.push(name);
        }
        woven.append(&mut pending);
        woven
    }
}

fn identity(row: &Value) -> String {
    subject(row).unwrap_or_else(|| json::canonical(row))
}
