//! Which game server holds what. A poll only notes it in memory, and a node that can write stores
//! what has changed every few seconds.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use api::{FleetFilter, FleetServer, FleetShare};
use axum::http::{HeaderMap, HeaderName};
use chrono::TimeDelta;
use events::EnvironmentId;
use manifests::Viewpoint;
use manifests::snapshot::SERVER_HEADER;
use manifests::time::Instant;
use projections::Environment;
use prometheus::IntCounter;
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgPool, Result};

use super::feed::Feed;
use super::prepared::Version;
use crate::{clock, metrics};

/// The most servers that one node lists for one environment.
const MOST_SERVERS: usize = 50_000;
const LONGEST_NAME: usize = 100;

/// A server that has been silent for this long is forgotten.
const FORGET_AFTER: TimeDelta = TimeDelta::minutes(10);

/// A server whose snapshot has not changed is stored again only this often.
const REFRESH: TimeDelta = TimeDelta::seconds(60);

/// How often what has changed is stored.
pub const PERIOD: Duration = Duration::from_secs(3);

type Servers = HashMap<EnvironmentId, HashMap<Box<str>, Sighting>>;

pub struct Fleet {
    servers: Mutex<Servers>,
    /// Polls whose server was not noted, for its name or for want of room.
    pub unlisted: IntCounter,
}

/// A sighting on its way to Postgres.
struct Due {
    environment: EnvironmentId,
    server: Box<str>,
    sighting: Sighting,
}

#[derive(Clone)]
struct Sighting {
    audience: Viewpoint,
    held: Version,
    since: Instant,
    seen_at: Instant,
    /// The `seen_at` that Postgres has, if it has this version.
    stored: Option<Instant>,
}

pub fn valid_name(name: &str) -> Result<String, String> {
    let is_valid = (1..=LONGEST_NAME).contains(&name.len())
        && name.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    is_valid
        .then(|| name.into())
        .ok_or_else(|| format!("expected 1 to {LONGEST_NAME} characters of printable ASCII"))
}

impl Default for Fleet {
    fn default() -> Self {
        let help = "Polls whose server had a bad name, or found the list full.";
        Self { servers: Mutex::default(), unlisted: metrics::counter("fleet_unlisted_total", help) }
    }
}

impl Fleet {
    /// Forgets the servers that have fallen silent, and stores the rest if there is a `db`.
    pub async fn flush(&self, db: Option<&PgPool>) -> Result<()> {
        let oldest = clock::now() - FORGET_AFTER;
        for servers in self.lock().values_mut() {
            servers.retain(|_, sighting| sighting.seen_at > oldest);
        }
        match db {
            Some(db) => self.store(db).await,
            None => Ok(()),
        }
    }

    pub(super) fn note(&self, feed: &Feed, request: &HeaderMap, held: Version, now: Instant) {
        let Some(name) = request.get(const { HeaderName::from_static(SERVER_HEADER) }) else {
            return;
        };
        let name = name.to_str().ok().filter(|name| (1..=LONGEST_NAME).contains(&name.len()));
        let mut all = self.lock();
        let servers = all.entry(feed.channel.environment.clone()).or_default();
        let has_room = servers.len() < MOST_SERVERS;
        let sighting = || Sighting {
            audience: feed.edition.viewpoint.clone(),
            held,
            since: now,
            seen_at: now,
            stored: None,
        };
        match name.map(|name| (name, servers.get_mut(name))) {
            Some((_, Some(known))) if known.held == held => known.seen_at = now,
            Some((_, Some(known))) => *known = sighting(),
            Some((name, None)) if has_room => drop(servers.insert(name.into(), sighting())),
            _ => self.unlisted.inc(),
        }
    }

    /// How many servers that poll this node hold each release and log position.
    pub fn counts(&self) -> BTreeMap<(EnvironmentId, u32, u64), u64> {
        let mut counts = BTreeMap::new();
        for (environment, servers) in self.lock().iter() {
            for Sighting { held, .. } in servers.values() {
                *counts
                    .entry((environment.clone(), held.release, held.log_position))
                    .or_default() += 1;
            }
        }
        counts
    }

    /// The servers that poll any node that can write, in the order of their names.
    pub async fn servers(
        &self,
        db: &PgPool,
        environment: &Environment,
        filter: &FleetFilter,
        after: &str,
        limit: usize,
    ) -> Result<Vec<FleetServer>> {
        self.store(db).await?;
        let rows = sqlx::query!(
            r#"SELECT server, audience, release, since, seen_at, log_position <> $2 AS "lags!" FROM fleet
               WHERE environment = $1 AND seen_at > $3 AND server > $4 AND strpos(lower(server), lower($5)) > 0
                   AND ($6::boolean IS NULL OR $6 = (log_position <> $2))
               ORDER BY server LIMIT $7"#,
            environment.id.to_string(),
            environment.log_position.cast_signed(),
            clock::now() - FORGET_AFTER,
            after,
            filter.q.as_deref().unwrap_or_default(),
            filter.lags,
            limit as i64,
        );
        let rows = rows.map(|row| FleetServer {
            name: row.server,
            audience: row.audience,
            release: row.release as u32,
            lags: row.lags,
            since: row.since,
            seen_at: row.seen_at,
        });
        rows.fetch_all(db).await
    }

    /// How many servers hold each release, the newest release first.
    pub async fn shares(&self, db: &PgPool, environment: &Environment) -> Result<Vec<FleetShare>> {
        self.store(db).await?;
        let rows = sqlx::query!(
            r#"SELECT release, log_position <> $2 AS "lags!", count(*) AS "servers!" FROM fleet
               WHERE environment = $1 AND seen_at > $3 GROUP BY 1, 2 ORDER BY 2, 1 DESC LIMIT 1000"#,
            environment.id.to_string(),
            environment.log_position.cast_signed(),
            clock::now() - FORGET_AFTER,
        );
        rows.map(|row| FleetShare {
            release: row.release as u32,
            lags: row.lags,
            servers: row.servers.cast_unsigned(),
        })
        .fetch_all(db)
        .await
    }

    /// Stores the sightings that are due. One that fails to be stored is stored at its next
    /// refresh.
    async fn store(&self, db: &PgPool) -> Result<()> {
        let due = self.take_due();
        if due.is_empty() {
            return Ok(());
        }
        let row = |Due { environment, server, sighting }: &Due| {
            let Sighting { audience, held, since, seen_at, .. } = sighting;
            json!({
                "environment": environment, "server": server, "audience": audience.to_string(),
                "release": held.release, "log_position": held.log_position, "since": since, "seen_at": seen_at,
            })
        };
        // The rows are written in order, so that two nodes cannot deadlock.
        let upsert = sqlx::query!(
            "INSERT INTO fleet AS old
             SELECT * FROM jsonb_populate_recordset(NULL::fleet, $1) ORDER BY environment, server
             ON CONFLICT (environment, server) DO UPDATE
             SET audience = excluded.audience, release = excluded.release,
                 log_position = excluded.log_position, seen_at = excluded.seen_at,
                 since = CASE old.log_position WHEN excluded.log_position
                     THEN least(old.since, excluded.since) ELSE excluded.since END
             WHERE old.seen_at <= excluded.seen_at",
            Json(due.iter().map(row).collect::<Vec<_>>()) as _,
        );
        upsert.execute(db).await.map(drop)
    }

    /// Marks as stored, and gives, the sightings that Postgres lacks or has had for too long.
    fn take_due(&self) -> Vec<Due> {
        let mut due = Vec::new();
        for (environment, servers) in self.lock().iter_mut() {
            for (server, sighting) in servers {
                if sighting.stored.is_none_or(|at| sighting.seen_at - at >= REFRESH) {
                    sighting.stored = Some(sighting.seen_at);
                    due.push(Due {
                        environment: environment.clone(),
                        server: server.clone(),
                        sighting: sighting.clone(),
                    });
                }
            }
        }
        due
    }

    fn lock(&self) -> MutexGuard<'_, Servers> {
        self.servers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn sweep(db: &PgPool) -> Result<()> {
    sqlx::query!("DELETE FROM fleet WHERE seen_at < $1", clock::now() - FORGET_AFTER)
        .execute(db)
        .await
        .map(drop)
}
