//! Made-up outcomes for the demo, which are marked as synthetic. They are seeded, so a later start
//! only adds the days that have passed.

use anyhow::{Context, Result};
use chrono::{NaiveTime, TimeDelta, Utc};
use events::EnvironmentId;
use fastrand::Rng;
use manifests::time::{Instant, Span};
use manifests::{Ref, Window};
use projections::outcomes::{Outcome, Totals};
use projections::{Environment, State};
use sqlx::PgPool;

use super::store::{self, Shelf};

/// How far back windows get outcomes, and for how many of their days.
const DAYS: i64 = 42;

/// How the players of one variant, or of a manifest, behave.
struct Crowd {
    variant: Option<&'static str>,
    /// About how many join each day.
    arrivals: u32,
    /// The part of them who buy.
    conversion: f64,
    price: f64,
}

const CROWDS: [(&str, &[Crowd]); 2] = [
    (
        "experiment/price-test",
        &[
            Crowd { variant: Some("control"), arrivals: 1500, conversion: 0.04, price: 4.99 },
            Crowd { variant: Some("cheap"), arrivals: 1500, conversion: 0.095, price: 2.99 },
        ],
    ),
    (
        "event/double-xp-weekend",
        &[Crowd { variant: None, arrivals: 2500, conversion: 0.05, price: 4.99 }],
    ),
];

const GOAL: &str = "goal/hold-the-pass";

/// Gives the sample's price test and its weekly event `revenue` and `conversion` for each day that
/// has ended, and its community goal `waves`.
pub async fn fill(db: &PgPool, state: &State, id: &EnvironmentId) -> Result<()> {
    let now = Utc::now();
    let Some(environment) = state.environments.get(id) else { return Ok(()) };
    for (reference, crowds) in CROWDS {
        let of_crowds = |reference: &Ref, window: &Window| -> Result<Vec<Outcome>> {
            let each = crowds.iter().map(|crowd| crowd.outcomes(reference, window, now));
            Ok(each.collect::<Result<Vec<_>>>()?.concat())
        };
        fill_one(db, environment, &reference.parse()?, now, of_crowds).await?;
    }
    let of_the_goal = |goal: &Ref, window: &Window| waves_cleared(goal, window, now);
    fill_one(db, environment, &GOAL.parse()?, now, of_the_goal).await
}

/// Stores what `make_up` gives for the manifest's latest windows, unless it has real outcomes.
async fn fill_one(
    db: &PgPool,
    environment: &Environment,
    reference: &Ref,
    now: Instant,
    make_up: impl Fn(&Ref, &Window) -> Result<Vec<Outcome>>,
) -> Result<()> {
    let Environment { id, catalogue, .. } = environment;
    let Some(manifest) = catalogue.get(reference) else { return Ok(()) };
    let held = Shelf { environment: id, reference }.windows(db, None, None, 100).await?;
    if held.iter().any(|window| window.has_real_outcomes) {
        return Ok(());
    }
    let windows = catalogue.windows(manifest, Span { from: now - TimeDelta::days(DAYS), to: now });
    let mut outcomes = Vec::new();
    for window in windows.iter().rev().take(7) {
        outcomes.extend(make_up(reference, window)?);
    }
    let mut connection = db.acquire().await?;
    store::keep(&mut connection, id, &outcomes).await.context("could not store sample outcomes")?;
    Ok(())
}

/// About 60,000 a day, so that the demo starts with the goal part of the way there.
fn waves_cleared(goal: &Ref, window: &Window, now: Instant) -> Result<Vec<Outcome>> {
    let mut rng = Rng::with_seed(1);
    let mut totals = Totals::default();
    let days =
        ends_of_days(window).take_while(|end| *end <= now).map(|taken_at| -> Result<Outcome> {
            totals.players += rng.u64(2_000..3_000);
            totals.sum += f64::from(rng.u32(50_000..70_000));
            Ok(Outcome {
                reference: goal.clone(),
                key: Some(window.key),
                metric: "waves".parse()?,
                variant: None,
                taken_at,
                totals,
                is_synthetic: true,
            })
        });
    days.collect()
}

impl Crowd {
    fn outcomes(&self, reference: &Ref, window: &Window, now: Instant) -> Result<Vec<Outcome>> {
        // The experiment tells the same story whenever the demo starts. An event's windows differ.
        let seed =
            self.variant.map_or(window.seed(reference).into(), |variant| variant.len() as u64);
        let mut rng = Rng::with_seed(seed);
        let mood = if self.variant.is_some() { 1.0 } else { 0.8 + 0.4 * rng.f64() };
        let mut revenue = Totals::default();
        let mut conversion = Totals::default();
        let mut outcomes = Vec::new();
        for taken_at in ends_of_days(window).take_while(|end| *end <= now) {
            for _ in 0..rng.u32(self.arrivals - 40..=self.arrivals + 40) {
                let bought = f64::from(rng.f64() < self.conversion * mood);
                count_in(&mut revenue, bought * self.price);
                count_in(&mut conversion, bought);
            }
            for (metric, totals) in [("revenue", revenue), ("conversion", conversion)] {
                outcomes.push(Outcome {
                    reference: reference.clone(),
                    key: Some(window.key),
                    metric: metric.parse()?,
                    variant: self.variant.map(str::parse).transpose()?,
                    taken_at,
                    totals,
                    is_synthetic: true,
                });
            }
        }
        Ok(outcomes)
    }
}

/// Adds a player with this value. Totals are kept to four places, as a warehouse might.
fn count_in(totals: &mut Totals, value: f64) {
    let rounded = |total: f64| (total * 10_000.0).round() / 10_000.0;
    totals.players += 1;
    totals.sum = rounded(totals.sum + value);
    totals.sum_of_squares = Some(rounded(totals.sum_of_squares.unwrap_or(0.0) + value * value));
}

/// The last second of each UTC day of `window`, and its own last second.
fn ends_of_days(window: &Window) -> impl Iterator<Item = Instant> {
    let first = window.extent.start.date_naive().and_time(NaiveTime::MIN).and_utc();
    let end = window.extent.end.unwrap_or(Span::ALWAYS.to);
    let midnights = (0..DAYS).map(move |days| first + TimeDelta::days(days));
    let begun = midnights.take_while(move |midnight| *midnight < end);
    begun.map(move |midnight| (midnight + TimeDelta::days(1)).min(end) - TimeDelta::seconds(1))
}
