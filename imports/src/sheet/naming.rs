//! Ids for rows that give none.

use std::collections::{HashMap, HashSet};

use chrono::{Datelike, NaiveDate};
use manifests::{Catalogue, Kind, Ref};

use super::forms::Reader;
use crate::ids;

pub struct Nameless<'a> {
    pub index: usize,
    pub kind: Kind,
    pub name: &'a str,
    pub start: Option<NaiveDate>,
}

/// By index. A row gets the id of its name, or where an earlier row has that, with its year or its
/// day added. What is published comes first, so that a file that has gained or lost rows still
/// updates the same manifests.
pub fn ids(rows: &[Nameless], reader: &Reader, published: &Catalogue) -> HashMap<usize, String> {
    let candidates = |row: &Nameless| {
        let (bare, known) = (ids::from_name(row.name), reader.names(row.kind).named(row.name));
        let dated = row
            .start
            .into_iter()
            .flat_map(|it| [format!("{bare}-{}", it.year()), format!("{bare}-{it}")]);
        [known.map_or(bare.clone(), String::from)].into_iter().chain(dated).collect::<Vec<_>>()
    };
    let published_start = |kind, id: &str| {
        let manifest = published.get(&Ref { kind, id: id.parse().ok()? })?;
        manifest.json()["schedule"]["start"].as_str()?.get(..10)?.parse::<NaiveDate>().ok()
    };
    let (mut given, mut taken) = (HashMap::new(), HashSet::new());
    let all: Vec<_> = rows.iter().map(candidates).collect();
    let mut deal = |fits: &dyn Fn(&Nameless, Option<NaiveDate>) -> bool| {
        for (row, candidates) in rows.iter().zip(&all) {
            let is_free = |id: &&String| {
                fits(row, published_start(row.kind, id)) && !taken.contains(&(row.kind, *id))
            };
            if let Some(id) =
                candidates.iter().find(is_free).filter(|_| !given.contains_key(&row.index))
            {
                taken.insert((row.kind, id));
                given.insert(row.index, id.clone());
            }
        }
    };
    let year = |day: Option<NaiveDate>| day.map(|it| it.year());
    deal(&|row, start| start.is_some() && start == row.start);
    deal(&|row, start| start.is_some() && year(start) == year(row.start));
    deal(&|_, _| true);
    // What is left is a repeat, and is rejected as one.
    for (row, candidates) in rows.iter().zip(&all) {
        given.entry(row.index).or_insert_with(|| candidates[candidates.len() - 1].clone());
    }
    given
}
