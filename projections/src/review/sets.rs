//! Splits manifests that are edited in the same fields, where they are edited in a few different ways.

use std::collections::BTreeMap;

use super::observations::{Observation, Reading};
use super::patterns::common;

/// Percentages with no more than this between them are of one set. Rounding leaves such gaps.
const GAP: f64 = 4.0;

/// What a manifest's edit of one field has in common with others, if it edits that field.
type Keys = Vec<Option<String>>;

/// The set of each manifest of `observed`. Set 0 has them all if they are alike, and otherwise those
/// that are in no large set.
pub fn sets(observed: &[&[Observation]]) -> Vec<usize> {
    let mut columns: BTreeMap<_, Vec<(usize, &Reading)>> = BTreeMap::new();
    for (member, observations) in observed.iter().enumerate() {
        for seen in *observations {
            let column = columns.entry((&seen.field, &seen.unit)).or_default();
            if column.last().is_none_or(|(last, _)| *last != member) {
                column.push((member, &seen.reading));
            }
        }
    }
    let large = common(observed.len());
    let mut columns = columns.values().filter(|column| column.len() * 4 >= observed.len() * 3);
    let split = columns.find_map(|column| {
        let readings: Vec<_> = column.iter().map(|(_, reading)| *reading).collect();
        let mut sets = vec![0; observed.len()];
        for ((member, _), set) in column.iter().zip(split(&readings, large)?) {
            sets[*member] = set;
        }
        Some(sets)
    });
    split.unwrap_or_else(|| vec![0; observed.len()])
}

/// The set of each reading, if several sets of at least `large` hold three quarters of them.
fn split(readings: &[&Reading], large: usize) -> Option<Vec<usize>> {
    let by = |measure: fn(f64, f64) -> f64| -> Keys {
        readings.iter().map(|reading| Some(reading.key(measure))).collect()
    };
    let ways = [by_percent(readings), by(|_, to| to), by(|from, to| to - from)];
    let counts = ways.each_ref().map(|keys| {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for key in keys.iter().flatten() {
            *counts.entry(key).or_default() += 1;
        }
        counts.retain(|_, count| *count >= large);
        counts
    });
    // One percentage gives many new prices, and one new price many percentages. Each is still one edit.
    if counts.iter().flat_map(BTreeMap::values).any(|count| readings.len() - count < large) {
        return None;
    }
    let (keys, counts) = ways.iter().zip(&counts).find(|(_, counts)| {
        counts.len() > 1 && counts.values().sum::<usize>() * 4 >= readings.len() * 3
    })?;
    let place = |key: &Option<String>| counts.keys().position(|own| Some(*own) == key.as_ref());
    Some(keys.iter().map(|key| place(key).map_or(0, |place| place + 1)).collect())
}

/// Percentages share a key unless more than [`GAP`] lies between neighbours.
fn by_percent(readings: &[&Reading]) -> Keys {
    let percents = readings.iter().enumerate();
    let mut percents: Vec<_> =
        percents.filter_map(|(place, reading)| Some((place, reading.percent()?))).collect();
    percents.sort_by(|(_, one), (_, other)| one.total_cmp(other));
    let mut keys = vec![None; readings.len()];
    for run in percents.chunk_by(|(_, lower), (_, higher)| higher - lower <= GAP) {
        for (place, _) in run {
            keys[*place] = Some(run[0].1.to_string());
        }
    }
    keys
}
