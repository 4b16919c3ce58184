//! The table of histograms.

use api::Bucket;
use chrono::NaiveDate;
use events::EnvironmentId;
use manifests::Id;
use manifests::time::Instant;
use projections::ladders::Histogram;
use sqlx::PgPool;
use sqlx::types::Json;

use crate::http::to_json;

/// The histograms of one ladder in one season: at most one for each UTC day.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub environment: &'a EnvironmentId,
    pub season: &'a Id,
    pub ladder: &'a Id,
}

impl Series<'_> {
    /// Stores each of `histograms` unless its day has a later one, and says how many it stored.
    /// The histograms must be of different days.
    pub async fn keep(self, pool: &PgPool, histograms: &[Histogram]) -> sqlx::Result<u64> {
        let times: Vec<Instant> = histograms.iter().map(|histogram| histogram.taken_at).collect();
        let buckets: Vec<_> =
            histograms.iter().map(|histogram| to_json(&histogram.buckets)).collect();
        let upsert = sqlx::query!(
            "INSERT INTO histograms (environment, season, ladder, taken_at, buckets)
             SELECT $1, $2, $3, * FROM unnest($4::timestamptz[], $5::jsonb[])
             ON CONFLICT (environment, season, ladder, day) DO UPDATE
             SET taken_at = excluded.taken_at, buckets = excluded.buckets
             WHERE histograms.taken_at <= excluded.taken_at",
            self.environment.to_string(),
            self.season.as_str(),
            self.ladder.as_str(),
            &times,
            &buckets,
        );
        Ok(upsert.execute(pool).await?.rows_affected())
    }

    /// Up to `limit` histograms of the days before `before`, newest first.
    pub async fn newest(
        self,
        pool: &PgPool,
        before: Option<NaiveDate>,
        limit: usize,
    ) -> sqlx::Result<Vec<Histogram>> {
        let rows = sqlx::query!(
            r#"SELECT taken_at, buckets AS "buckets: Json<Vec<Bucket>>" FROM histograms
               WHERE environment = $1 AND season = $2 AND ladder = $3
                 AND day < coalesce($4::date, 'infinity')
               ORDER BY day DESC LIMIT $5"#,
            self.environment.to_string(),
            self.season.as_str(),
            self.ladder.as_str(),
            before,
            limit as i64,
        );
        rows.map(|row| Histogram { taken_at: row.taken_at, buckets: row.buckets.0 })
            .fetch_all(pool)
            .await
    }
}
