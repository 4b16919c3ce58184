//! The table of outcomes. An absent key or variant is stored as empty text, so that it can be part
//! of the primary key.

use std::collections::BTreeSet;

use chrono::{Days, NaiveDate};
use events::EnvironmentId;
use manifests::time::{Civil, Instant};
use manifests::{Id, Ref};
use projections::outcomes::{HeldWindow, Outcome, Totals};
use sqlx::{PgConnection, PgPool};

/// The metrics of one window.
pub const MOST_METRICS: i64 = 50;

/// How many of a window's latest days are read.
const DAYS_READ: Days = Days::new(120);

/// Stores each of `outcomes` unless its day has a later one, and says how many it stored. A real
/// outcome replaces a synthetic one, which replaces nothing.
///
/// No two may be for the same day of a series. They must be sorted, so that two posts at once take
/// their locks in the same order.
pub async fn keep(
    db: &mut PgConnection,
    environment: &EnvironmentId,
    outcomes: &[Outcome],
) -> sqlx::Result<usize> {
    fn column<T>(outcomes: &[Outcome], field: impl Fn(&Outcome) -> T) -> Vec<T> {
        outcomes.iter().map(field).collect()
    }
    let refs = column(outcomes, |outcome| outcome.reference.to_string());
    let keys = column(outcomes, |outcome| text_of(outcome.key));
    let metrics = column(outcomes, |outcome| outcome.metric.to_string());
    let variants = column(outcomes, |outcome| text_of(outcome.variant.as_ref()));
    let times = column(outcomes, |outcome| outcome.taken_at);
    let players = column(outcomes, |outcome| outcome.totals.players.cast_signed());
    let sums = column(outcomes, |outcome| outcome.totals.sum);
    let squares = column(outcomes, |outcome| outcome.totals.sum_of_squares);
    let synthetic = column(outcomes, |outcome| outcome.is_synthetic);
    let upsert = sqlx::query!(
        "INSERT INTO outcomes (environment, ref, window_key, metric, variant, taken_at, players, sum,
                               sum_of_squares, synthetic)
         SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::timestamptz[],
                                  $7::bigint[], $8::float8[], $9::float8[], $10::boolean[])
         ON CONFLICT (environment, ref, window_key, day, metric, variant) DO UPDATE
         SET taken_at = excluded.taken_at, players = excluded.players, sum = excluded.sum,
             sum_of_squares = excluded.sum_of_squares, synthetic = false
         WHERE NOT excluded.synthetic AND (outcomes.synthetic OR outcomes.taken_at <= excluded.taken_at)",
        environment.to_string(),
        &refs,
        &keys,
        &metrics,
        &variants,
        &times,
        &players,
        &sums,
        &squares as &[Option<f64>],
        &synthetic,
    );
    Ok(upsert.execute(db).await?.rows_affected() as usize)
}

/// The ref of a window that has too many metrics, among the windows of `outcomes`.
pub async fn over_metric_limit(
    db: &mut PgConnection,
    environment: &EnvironmentId,
    outcomes: &[Outcome],
) -> sqlx::Result<Option<String>> {
    let windows: BTreeSet<_> =
        outcomes.iter().map(|outcome| (&outcome.reference, outcome.key)).collect();
    let (refs, keys): (Vec<_>, Vec<_>) =
        windows.into_iter().map(|(reference, key)| (reference.to_string(), text_of(key))).unzip();
    let crowded = sqlx::query_scalar!(
        "SELECT ref FROM outcomes
         WHERE environment = $1 AND (ref, window_key) IN (SELECT * FROM unnest($2::text[], $3::text[]))
         GROUP BY ref, window_key HAVING count(DISTINCT metric) > $4 LIMIT 1",
        environment.to_string(),
        &refs,
        &keys,
        MOST_METRICS,
    );
    crowded.fetch_optional(db).await
}

/// The outcomes of one manifest.
#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub environment: &'a EnvironmentId,
    pub reference: &'a Ref,
}

/// A window that has outcomes.
pub struct Listed {
    key: Option<Civil>,
    first_taken: Instant,
    last_day: NaiveDate,
    pub has_real_outcomes: bool,
}

/// The totals of one metric when they were last counted.
pub struct Latest {
    pub taken_at: Instant,
    pub players: u64,
    pub sum: f64,
    pub is_synthetic: bool,
}

impl Shelf<'_> {
    /// The outcome of `metric` that was taken last, and not before `since`. It goes by time and not by
    /// the window's key, which changes if a start is edited. Warehouses change the case of ids.
    pub async fn latest(
        self,
        pool: &PgPool,
        metric: &Id,
        since: Instant,
    ) -> sqlx::Result<Option<Latest>> {
        let row = sqlx::query!(
            "SELECT taken_at, players, sum, synthetic FROM outcomes
             WHERE environment = $1 AND ref = $2 AND lower(metric) = lower($3) AND taken_at >= $4
             ORDER BY synthetic, taken_at DESC, window_key DESC LIMIT 1",
            self.environment.to_string(),
            self.reference.to_string(),
            metric.as_str(),
            since,
        );
        Ok(row.fetch_optional(pool).await?.map(|row| Latest {
            taken_at: row.taken_at,
            players: row.players.cast_unsigned(),
            sum: row.sum,
            is_synthetic: row.synthetic,
        }))
    }

    /// Up to `limit` windows with keys before `before`, newest first, as they were on the day `until`.
    pub async fn windows(
        self,
        pool: &PgPool,
        before: Option<Civil>,
        until: Option<NaiveDate>,
        limit: usize,
    ) -> sqlx::Result<Vec<Listed>> {
        let rows = sqlx::query!(
            r#"SELECT window_key, min(taken_at) AS "first_taken!", max(day) AS "last_day!",
                      bool_or(NOT synthetic) AS "has_real_outcomes!"
               FROM outcomes
               WHERE environment = $1 AND ref = $2 AND window_key < $3
                 AND day <= coalesce($4::date, 'infinity')
               GROUP BY window_key ORDER BY window_key DESC LIMIT $5"#,
            self.environment.to_string(),
            self.reference.to_string(),
            // A key starts with a digit, so this comes after every one.
            before.map_or("end".to_owned(), |key| key.to_string()),
            until,
            limit as i64,
        );
        let listed = rows.map(|row| Listed {
            key: row.window_key.parse().ok(),
            first_taken: row.first_taken,
            last_day: row.last_day,
            has_real_outcomes: row.has_real_outcomes,
        });
        listed.fetch_all(pool).await
    }

    /// The outcomes of the latest days of `window`.
    pub async fn read(self, pool: &PgPool, window: &Listed) -> sqlx::Result<HeldWindow> {
        let rows = sqlx::query!(
            "SELECT metric, variant, taken_at, players, sum, sum_of_squares, synthetic FROM outcomes
             WHERE environment = $1 AND ref = $2 AND window_key = $3 AND day > $4 AND day <= $5
             ORDER BY day",
            self.environment.to_string(),
            self.reference.to_string(),
            text_of(window.key),
            window.last_day - DAYS_READ,
            window.last_day,
        );
        let outcomes = rows.fetch_all(pool).await?.into_iter().filter_map(|row| {
            Some(Outcome {
                reference: self.reference.clone(),
                key: window.key,
                metric: row.metric.parse().ok()?,
                variant: row.variant.parse().ok(),
                taken_at: row.taken_at,
                totals: Totals {
                    players: row.players.cast_unsigned(),
                    sum: row.sum,
                    sum_of_squares: row.sum_of_squares,
                },
                is_synthetic: row.synthetic,
            })
        });
        Ok(HeldWindow {
            key: window.key,
            first_taken: window.first_taken,
            outcomes: outcomes.collect(),
        })
    }
}

fn text_of(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
