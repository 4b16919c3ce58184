//! Lines up rows with the manifests of their name that they are most like.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::matching::{Candidate, Nameless, Start};

pub struct Pairing<'a> {
    pub row: &'a Nameless,
    /// The row's.
    pub audience: &'a str,
    pub candidate: &'a Candidate<'a>,
    /// Whether it comes from as many rows as candidates, so that none was left over.
    pub is_one_for_one: bool,
}

type Row<'a> = &'a (&'a Nameless, String);

/// Within each audience first, so that two regions' rows do not swap when their dates cross.
pub fn pairings<'a>(
    rows: &'a [(&'a Nameless, String)],
    candidates: &[&'a Candidate<'a>],
) -> Vec<Pairing<'a>> {
    let mut by_audience: BTreeMap<&str, (Vec<Row>, Vec<&Candidate>)> = BTreeMap::new();
    rows.iter().for_each(|row| by_audience.entry(&row.1).or_default().0.push(row));
    candidates.iter().for_each(|candidate| {
        by_audience.entry(&candidate.audience).or_default().1.push(candidate)
    });
    let mut all: Vec<_> =
        by_audience.into_values().flat_map(|(rows, own)| by_start(rows, own)).collect();

    let paired_rows: HashSet<_> = all.iter().map(|pairing| pairing.row.row).collect();
    let paired: HashSet<_> =
        all.iter().map(|pairing| std::ptr::from_ref(pairing.candidate)).collect();
    let rows = rows.iter().filter(|(row, _)| !paired_rows.contains(&row.row));
    let candidates = candidates
        .iter()
        .copied()
        .filter(|candidate| !paired.contains(&std::ptr::from_ref(*candidate)));
    all.extend(by_start(rows.collect(), candidates.collect()));
    all
}

/// In the order of their starts if they are as many, and else each of the fewer with its nearest.
fn by_start<'a>(
    mut rows: Vec<Row<'a>>,
    mut candidates: Vec<&'a Candidate<'a>>,
) -> Vec<Pairing<'a>> {
    rows.sort_by_key(|(row, _)| &row.start);
    candidates.sort_by_key(|candidate| &candidate.start);
    let seconds = |start: &Start| start.time().map_or(0, |time| time.and_utc().timestamp());
    let row_times: Vec<_> = rows.iter().map(|(row, _)| seconds(&row.start)).collect();
    let candidate_times: Vec<_> =
        candidates.iter().map(|candidate| seconds(&candidate.start)).collect();
    let is_one_for_one = rows.len() == candidates.len();
    let places: Vec<_> = match rows.len() < candidates.len() {
        _ if is_one_for_one => (0..rows.len()).map(|place| (place, place)).collect(),
        true => nearest(&row_times, &candidate_times),
        false => nearest(&candidate_times, &row_times)
            .into_iter()
            .map(|(other, row)| (row, other))
            .collect(),
    };
    let pairing = |(row, candidate): (usize, usize)| {
        let (row, audience) = rows[row];
        Pairing { row, audience, candidate: candidates[candidate], is_one_for_one }
    };
    places.into_iter().map(pairing).collect()
}

/// The place of each of `few`, with that of the nearest of `many` that is still free.
fn nearest(few: &[i64], many: &[i64]) -> Vec<(usize, usize)> {
    let mut free: BTreeSet<_> = many.iter().copied().zip(0..).collect();
    let pair = |(place, &time): (usize, &i64)| {
        let around = [free.range(..(time, 0)).next_back(), free.range((time, 0)..).next()];
        let closest =
            *around.into_iter().flatten().min_by_key(|(other, _)| (other - time).abs())?;
        free.remove(&closest);
        Some((place, closest.1))
    };
    few.iter().enumerate().filter_map(pair).collect()
}
