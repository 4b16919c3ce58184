//! Pairs rows with the manifests of the same name that they are most like.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::matching::{Candidate, RowWithoutId, Start};

pub struct Pairing<'a> {
    pub row: &'a RowWithoutId,
    /// The row's audience.
    pub audience: &'a str,
    pub candidate: &'a Candidate<'a>,
    /// Whether there were as many rows as candidates, so that none was left over.
    pub is_one_for_one: bool,
}

/// A row with its audience.
type Row<'a> = &'a (&'a RowWithoutId, String);

/// Pairs within each audience first, so that two regions' rows do not swap when their dates cross.
pub fn pairings<'a>(
    rows: &'a [(&'a RowWithoutId, String)],
    candidates: &[&'a Candidate<'a>],
) -> Vec<Pairing<'a>> {
    let mut by_audience: BTreeMap<&str, (Vec<Row>, Vec<&Candidate>)> = BTreeMap::new();
    for row in rows {
        let (_, audience) = row;
        let (own_rows, _) = by_audience.entry(audience).or_default();
        own_rows.push(row);
    }
    for candidate in candidates {
        let (_, own_candidates) = by_audience.entry(&candidate.audience).or_default();
        own_candidates.push(candidate);
    }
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

/// Pairs rows and candidates in the order of their starts if there are as many of each. Otherwise
/// pairs each on the shorter side with its nearest.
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

/// Pairs the index of each time in `few` with the index of the nearest unpaired time in `many`.
fn nearest(few: &[i64], many: &[i64]) -> Vec<(usize, usize)> {
    let mut free: BTreeSet<_> = many.iter().copied().zip(0..).collect();
    let pair = |(place, &time): (usize, &i64)| {
        let around = [free.range(..(time, 0)).next_back(), free.range((time, 0)..).next()];
        let (closest, index) =
            *around.into_iter().flatten().min_by_key(|(other, _)| (other - time).abs())?;
        free.remove(&(closest, index));
        Some((place, index))
    };
    few.iter().enumerate().filter_map(pair).collect()
}
