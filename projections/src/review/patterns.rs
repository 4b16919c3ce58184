//! Finds what most manifests of a group have in common, and which of them depart from it.
//!
//! Every test rests on medians and majorities, so that a wild value cannot shift what it is held against.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::observations::{Observation, Reading};

/// Fewer values than this have no pattern.
const ENOUGH: usize = 4;

/// Percentages this close to their median are one repricing, whose prices were rounded.
const ROUNDING: f64 = 3.0;

/// The distance of a number that its equals do not follow. It leads those that only rounding sets apart.
const ALONE: f64 = 10.0;

/// How one manifest differs from the rest of its group.
#[derive(Default, Clone)]
pub struct Departure {
    pub paths: BTreeSet<String>,
    /// How far its furthest number is from the median, where 1 is the most that is usual.
    distance: f64,
}

impl Departure {
    pub fn is_unusual(&self) -> bool {
        !self.paths.is_empty()
    }

    fn note(&mut self, seen: &Observation, distance: f64) {
        self.distance = self.distance.max(distance);
        self.paths.extend((distance > 1.0).then(|| seen.path.clone()));
    }

    pub fn join(&mut self, other: Self) {
        self.distance = self.distance.max(other.distance);
        self.paths.extend(other.paths);
    }

    /// The greater of two is the one to read first.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.is_unusual().cmp(&other.is_unusual()).then(self.distance.total_cmp(&other.distance))
    }
}

/// An observation, and the place of its manifest in the group.
#[derive(Clone, Copy)]
struct Sample<'a> {
    member: usize,
    seen: &'a Observation,
}

/// One departure for each manifest of `observed`.
pub fn departures(observed: &[&[Observation]]) -> Vec<Departure> {
    let mut departures = vec![Departure::default(); observed.len()];
    let shapes: Vec<_> = observed.iter().map(|observations| shape(observations)).collect();
    for (departure, is_rare) in departures.iter_mut().zip(rare(&shapes).unwrap_or_default()) {
        departure.paths.extend(is_rare.then(String::new));
    }

    let mut fields: BTreeMap<&str, BTreeMap<_, Vec<Sample>>> = BTreeMap::new();
    for (member, observations) in observed.iter().enumerate() {
        for seen in *observations {
            let units = fields.entry(&seen.field).or_default();
            units.entry(seen.unit.as_deref()).or_default().push(Sample { member, seen });
        }
    }
    for units in fields.values() {
        // Each currency may have a pattern of its own. One with too few prices is held against all.
        let whole: Vec<_> = units.values().flatten().copied().collect();
        let of_whole = distances(&whole);
        let mut start = 0;
        for samples in units.values() {
            let is_move = |sample: &Sample| matches!(sample.seen.reading, Reading::Moved { .. });
            let found = if samples.len() < ENOUGH && samples.iter().all(is_move) {
                of_whole[start..start + samples.len()].to_vec()
            } else {
                distances(samples)
            };
            start += samples.len();
            for (sample, distance) in samples.iter().zip(found) {
                departures[sample.member].note(sample.seen, distance);
            }
        }
    }
    departures
}

/// For each manifest, the numbers that move elsewhere than their equals do. Rounding to price points
/// scatters a repricing's percentages, but it takes equal prices to equal prices.
pub fn departures_from_equals(observed: &[&[Observation]]) -> Vec<Departure> {
    let mut equals: BTreeMap<_, Vec<Sample>> = BTreeMap::new();
    for (member, observations) in observed.iter().enumerate() {
        for seen in *observations {
            if let Reading::Moved { from, .. } = seen.reading {
                let key = (&seen.field, &seen.unit, from.to_bits());
                equals.entry(key).or_default().push(Sample { member, seen });
            }
        }
    }
    let mut departures = vec![Departure::default(); observed.len()];
    for samples in equals.values().filter(|samples| samples.len() >= ENOUGH) {
        let keys: Vec<_> =
            samples.iter().map(|sample| sample.seen.reading.key(|_, to| to)).collect();
        for (sample, is_rare) in samples.iter().zip(rare(&keys).unwrap_or_default()) {
            departures[sample.member].note(sample.seen, if is_rare { ALONE } else { 0.0 });
        }
    }
    departures
}

/// The fields that a manifest's observations are of, each as often as it occurs.
fn shape(observations: &[Observation]) -> Vec<&str> {
    let mut fields: Vec<_> = observations.iter().map(|seen| seen.field.as_str()).collect();
    fields.sort_unstable();
    fields
}

/// How far each sample is from the pattern of them all. More than 1 is unusual.
fn distances(samples: &[Sample]) -> Vec<f64> {
    let readings: Vec<_> = samples.iter().map(|sample| &sample.seen.reading).collect();
    let percents: Vec<_> = readings.iter().map(|reading| reading.percent()).collect();
    let by_percent = spread(&percents, 1.0);
    let magnitudes = readings.iter().map(|reading| match reading {
        // The logarithm makes a price that is ten times too low as far off as one ten times too high.
        Reading::Set(number) => Some(number.abs().max(1e-3).log10()),
        _ => None,
    });
    let by_magnitude = spread(&magnitudes.collect::<Vec<_>>(), 0.9);

    // "All set to 4.99" and "100 more each" are patterns too, if they fit more than one percentage does.
    let middle = quantile(percents.iter().flatten().copied().collect(), 0.5).unwrap_or_default();
    let by_rounding =
        percents.iter().flatten().filter(|percent| (*percent - middle).abs() <= ROUNDING);
    let fitting = by_rounding.count();
    let measures: [fn(f64, f64) -> f64; 2] = [|_, to| to, |from, to| to - from];
    let exact = measures.into_iter().filter_map(|measure| {
        rare(&readings.iter().map(|reading| reading.key(measure)).collect::<Vec<_>>())
    });
    let usual = |rare: &[bool]| rare.iter().filter(|is_rare| !**is_rare).count();
    let exact = exact.max_by_key(|rare| usual(rare)).filter(|rare| usual(rare) > fitting);

    let distance = |(place, reading): (usize, &&Reading)| match (&exact, reading) {
        (Some(rare), _) if rare[place] => by_percent[place].max(2.0),
        (_, Reading::Set(_)) => by_magnitude[place],
        (Some(_), _) => by_percent[place].min(1.0),
        // Among numbers that move by a percentage, one that leaves 0 or is taken away is unusual.
        (None, _) if percents[place].is_none() && fitting * 4 >= readings.len() * 3 => 2.0,
        (None, _) => by_percent[place],
    };
    readings.iter().enumerate().map(distance).collect()
}

/// Each value's distance from the median, where 1 is three times what three quarters of them keep
/// within, and at least `least`. It is 0 for a value that is missing.
fn spread(values: &[Option<f64>], least: f64) -> Vec<f64> {
    let known: Vec<_> = values.iter().flatten().copied().collect();
    let Some(median) = quantile(known.clone(), 0.5).filter(|_| known.len() >= ENOUGH) else {
        return vec![0.0; values.len()];
    };
    let deviations = known.iter().map(|value| (value - median).abs()).collect();
    let usual = least.max(3.0 * quantile(deviations, 0.75).unwrap_or_default());
    values.iter().map(|value| value.map_or(0.0, |value| (value - median).abs() / usual)).collect()
}

fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get((values.len().saturating_sub(1) as f64 * share) as usize).copied()
}

/// How many of `count` must be alike for that to be common: a fifth.
pub fn common(count: usize) -> usize {
    count.div_ceil(5).max(ENOUGH - 1)
}

/// Which of `keys` are rare, or `None` unless a few [`common`] ones make up three quarters of them.
fn rare<K: Ord>(keys: &[K]) -> Option<Vec<bool>> {
    let mut counts: BTreeMap<&K, usize> = BTreeMap::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    let common = common(keys.len());
    let rare: Vec<_> = keys.iter().map(|key| counts[key] < common).collect();
    let count = rare.iter().filter(|is_rare| **is_rare).count();
    (keys.len() >= ENOUGH && count * 4 <= keys.len()).then_some(rare)
}
