//! Made-up histograms for the demo. Each follows from its ladder, its season and its day alone.

use anyhow::{Context, Result};
use api::Bucket;
use chrono::{NaiveTime, TimeDelta, Utc};
use events::EnvironmentId;
use manifests::Digest;
use manifests::kinds::Ladder;
use projections::State;
use projections::ladders::{Histogram, current_season, measured_span};
use sqlx::PgPool;

use super::Series;

const MOST_DAYS: usize = 120;

/// Gives each ladder a histogram for every midnight of the current season since its last one.
pub async fn fill(db: &PgPool, state: &State, id: &EnvironmentId) -> Result<()> {
    let now = Utc::now();
    let Some(environment) = state.environments.get(id) else { return Ok(()) };
    let catalogue = &environment.catalogue;
    let Some(season) = current_season(catalogue, now) else { return Ok(()) };
    let Some(span) = measured_span(catalogue, season) else { return Ok(()) };
    let last_midnight = now.min(span.to).date_naive().and_time(NaiveTime::MIN).and_utc();
    for (manifest, ladder) in catalogue.of_kind::<Ladder>() {
        let series = Series {
            environment: id,
            season: &season.reference.id,
            ladder: &manifest.reference.id,
        };
        let held = series.newest(db, None, 1).await?.pop();
        let since = held.map_or(span.from, |histogram| histogram.taken_at);
        let midnights = (0..).map(|days| last_midnight - TimeDelta::days(days));
        let missing = midnights
            .take(MOST_DAYS)
            .take_while(|midnight| since < *midnight && *midnight < span.to);
        let histograms: Vec<_> = missing
            .map(|taken_at| {
                let day = (taken_at - span.from).num_days() as f64;
                Histogram { taken_at, buckets: buckets(ladder, series.ladder.as_str(), day) }
            })
            .collect();
        series.keep(db, &histograms).await.context("could not store sample histograms")?;
    }
    Ok(())
}

/// A bell with a long upper tail. After the reset it is narrow and low; then players keep placing,
/// and it widens and drifts upward.
fn buckets(ladder: &Ladder, name: &str, day: f64) -> Vec<Bucket> {
    let [size, spread, ..] = Digest::of(name).0.map(|byte| f64::from(byte) / 255.0);
    let (low, high) = match ladder.ranks.as_slice() {
        // The lowest rank often begins at 0, far below anyone.
        [_, second, .., top] => (second.min_rating, top.min_rating),
        [.., top] => (top.min_rating - 500.0, top.min_rating + 500.0),
        [] => return Vec::new(),
    };
    let range = high - low;
    let settled = 1.0 - (-(day + 1.0) / 24.0).exp();
    let peak = low + range * (0.08 + 0.14 * settled + 0.08 * spread);
    let deviation = range * (0.15 + 0.07 * settled + 0.03 * spread);
    let crowd = (2000.0 + 9000.0 * size) * (1.0 - (-(day + 1.0) / 12.0).exp());
    let width = round_number(range / 30.0);
    let first = ((low - range * 0.35) / width).floor() as i64;
    let last = ((high + range * 0.2) / width).ceil() as i64;
    let bucket = |step: i64| {
        let from = step as f64 * width;
        let to = (step + 1) as f64 * width;
        let distance = (from.midpoint(to) - peak) / deviation;
        let distance = if distance > 0.0 { distance / 1.25 } else { distance };
        let noise = f64::from(Digest::of(format!("{name} {day} {step}")).0[0]) / 255.0;
        let players = crowd * (-distance * distance / 2.0).exp() * (0.97 + 0.06 * noise);
        Bucket { from, to, players: players as u32 }
    };
    (first..last).map(bucket).collect()
}

/// The first of 1, 2 or 5 times a power of ten that is at least `about`.
fn round_number(about: f64) -> f64 {
    let power = 10_f64.powf(about.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|number| *number >= about)
        .unwrap_or(power * 10.0)
}
