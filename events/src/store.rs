//! The log in Postgres.

use std::collections::HashMap;
use std::ops::Range;

use manifests::Digest;
use manifests::time::Instant;
use sqlx::{Connection, PgConnection, PgExecutor, Postgres, Result, Transaction};

use crate::{Actor, Hash, Record, Tree};

/// The channel that is notified on every append. There is no payload: a listener reads the log.
pub const CHANNEL: &str = "almanac_log";

const PAGE_EVENTS: u64 = 1000;
const PAGE_BYTES: i64 = 4 << 20;

/// Where the log ends.
#[derive(Debug, Clone, Copy)]
pub struct Head {
    pub size: u64,
    pub root: Hash,
    pub epoch: u32,
    /// Whether the log comes from a backup, and so may not be written until an operator says so.
    pub awaits_acceptance: bool,
    /// Postgres's clock when the head was read.
    pub clock: Instant,
}

struct HeadRow {
    size: i64,
    root: Vec<u8>,
    epoch: i64,
    awaits_acceptance: bool,
    clock: Instant,
}

impl HeadRow {
    fn read(self) -> Result<Head> {
        let Self { size, root, epoch, awaits_acceptance, clock } = self;
        let epoch = epoch.try_into().map_err(|why| sqlx::Error::Decode(Box::new(why)))?;
        Ok(Head { size: size.cast_unsigned(), root: hash(root)?, epoch, awaits_acceptance, clock })
    }
}

pub async fn head(db: impl PgExecutor<'_>) -> Result<Head> {
    let row = sqlx::query_as!(
        HeadRow,
        r#"SELECT size, root, epoch, awaits_acceptance, clock_timestamp() AS "clock!" FROM log_head"#
    );
    row.fetch_one(db).await?.read()
}

/// Sets the head of a log whose events were loaded from a backup.
pub async fn mark_restored(db: &mut PgConnection, tree: &Tree, epoch: u32) -> Result<()> {
    sqlx::query!(
        "UPDATE log_head SET size = $1, root = $2, epoch = $3, awaits_acceptance = true",
        tree.size().cast_signed(),
        &tree.root().0[..],
        i64::from(epoch),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn begin_epoch(db: &mut PgConnection, epoch: u32) -> Result<()> {
    sqlx::query!("UPDATE log_head SET epoch = $1, awaits_acceptance = false", i64::from(epoch))
        .execute(db)
        .await?;
    Ok(())
}

/// The settings of a transaction that holds the head. Postgres ends a holder that falls silent sooner
/// than it gives up on a waiter, so a frozen node delays the others and fails none of them.
macro_rules! holder_settings {
    () => {
        "SET LOCAL lock_timeout = '15s';
         SET LOCAL idle_in_transaction_session_timeout = '10s';
         SELECT set_config('synchronous_commit', 'on', true)
         WHERE current_setting('synchronous_commit') = 'off'"
    };
}

/// Begins a transaction that holds the head, which makes it the only writer on any node.
pub async fn lock(db: &mut PgConnection) -> Result<(Transaction<'_, Postgres>, Head)> {
    const BEGIN: &str = concat!("BEGIN ISOLATION LEVEL READ COMMITTED;", holder_settings!());
    let mut transaction = db.begin_with(BEGIN).await?;
    let head = take_head(&mut transaction).await?;
    Ok((transaction, head))
}

/// Takes the head in a `READ COMMITTED` transaction that has done its long work without it.
pub async fn lock_late(transaction: &mut PgConnection) -> Result<Head> {
    sqlx::raw_sql(holder_settings!()).execute(&mut *transaction).await?;
    take_head(transaction).await
}

async fn take_head(transaction: &mut PgConnection) -> Result<Head> {
    // The clock is read outside the locking query, and so after any wait for the lock.
    let row = sqlx::query_as!(
        HeadRow,
        r#"WITH head AS MATERIALIZED (SELECT * FROM log_head FOR UPDATE)
           SELECT size, root, epoch, awaits_acceptance, clock_timestamp() AS "clock!" FROM head"#
    );
    row.fetch_one(transaction).await?.read()
}

/// The first records at `positions`, in order: as many as fit one page, and at least one if any
/// exists. A page is bounded in bytes as well as in events, since one event can hold megabytes.
pub async fn read(db: impl PgExecutor<'_>, positions: Range<u64>) -> Result<Vec<Record>> {
    let end = positions.end.min(positions.start.saturating_add(PAGE_EVENTS));
    // `octet_length` reads a stored value's size without fetching the value.
    let rows = sqlx::query_as!(
        RecordRow,
        r#"SELECT entry AS "entry!", hash AS "hash!", salt AS "salt!", data AS "data!"
           FROM (
               SELECT *, sum(octet_length(data)) OVER (ORDER BY position) - octet_length(data) AS before
               FROM events WHERE position >= $1 AND position < $2
           ) AS sized
           WHERE before < $3 ORDER BY position"#,
        bigint(positions.start),
        bigint(end),
        PAGE_BYTES,
    );
    rows.fetch_all(db).await?.into_iter().map(RecordRow::read).collect()
}

/// The records at `positions`, in the order of the log.
pub async fn read_each(db: impl PgExecutor<'_>, positions: &[i64]) -> Result<Vec<Record>> {
    let rows = sqlx::query_as!(
        RecordRow,
        "SELECT entry, hash, salt, data FROM events WHERE position = ANY($1) ORDER BY position",
        positions,
    );
    rows.fetch_all(db).await?.into_iter().map(RecordRow::read).collect()
}

struct RecordRow {
    entry: String,
    hash: Vec<u8>,
    salt: Vec<u8>,
    data: String,
}

impl RecordRow {
    fn read(self) -> Result<Record> {
        let Self { entry, data, .. } = self;
        Ok(Record { entry, hash: hash(self.hash)?, salt: hash(self.salt)?, data })
    }
}

/// The hashes of the first `size` events.
pub async fn hashes(db: impl PgExecutor<'_>, size: u64) -> Result<Vec<Hash>> {
    let rows = sqlx::query_scalar!(
        "SELECT hash FROM events WHERE position < $1 ORDER BY position",
        bigint(size)
    );
    rows.fetch_all(db).await?.into_iter().map(hash).collect()
}

/// Appends `records`, which are the last leaves of `tree`, in a transaction from [`lock`].
pub async fn append(db: &mut PgConnection, records: &[Record], tree: &Tree) -> Result<()> {
    let entries: Vec<&str> = records.iter().map(|record| record.entry.as_str()).collect();
    let hashes: Vec<&[u8]> = records.iter().map(|record| &record.hash.0[..]).collect();
    let salts: Vec<&[u8]> = records.iter().map(|record| &record.salt.0[..]).collect();
    let data: Vec<&str> = records.iter().map(|record| record.data.as_str()).collect();
    sqlx::query!(
        "WITH appended AS (
             INSERT INTO events (position, entry, hash, salt, data)
             SELECT head.size + new.nth - 1, new.entry, new.hash, new.salt, new.data
             FROM log_head AS head, unnest($1::text[], $2::bytea[], $3::bytea[], $4::text[])
                 WITH ORDINALITY AS new (entry, hash, salt, data, nth)
         ), moved AS (
             UPDATE log_head SET size = $5, root = $6
         )
         SELECT 1 AS notified FROM pg_notify($7, '')",
        entries as _,
        hashes as _,
        salts as _,
        data as _,
        tree.size().cast_signed(),
        &tree.root().0[..],
        CHANNEL,
    )
    .fetch_one(db)
    .await?;
    Ok(())
}

/// An `Idempotency-Key`, which belongs to the actor who sent it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub actor: Actor,
    pub key: String,
}

/// The first answer under a [`Key`].
#[derive(Debug, Clone)]
pub struct Answered {
    /// The digest of the request that got this answer.
    pub request: Digest,
    pub answer: String,
}

/// The answers of the last 24 hours under any of `keys`.
pub async fn answers(db: &mut PgConnection, keys: &[&Key]) -> Result<HashMap<Key, Answered>> {
    if keys.is_empty() {
        return Ok(HashMap::new());
    }
    let (actors, names) = columns(keys.iter().copied());
    let rows = sqlx::query!(
        r#"SELECT nth AS "nth!", request, answer
           FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS asked (actor, key, nth)
           JOIN idempotency USING (actor, key)
           WHERE answered_at > now() - interval '24 hours'"#,
        &actors,
        &names,
    );
    let answers = rows.fetch_all(db).await?.into_iter().map(|row| {
        let answered = Answered { request: Digest(hash(row.request)?.0), answer: row.answer };
        Ok((keys[row.nth as usize - 1].clone(), answered))
    });
    answers.collect()
}

pub async fn keep_answers(db: &mut PgConnection, answers: &HashMap<Key, Answered>) -> Result<()> {
    if answers.is_empty() {
        return Ok(());
    }
    let (actors, names) = columns(answers.keys());
    let requests: Vec<&[u8]> = answers.values().map(|answered| &answered.request.0[..]).collect();
    let texts: Vec<&str> = answers.values().map(|answered| answered.answer.as_str()).collect();
    // A conflict is with a row past its 24 hours that has not been swept yet.
    sqlx::query!(
        "INSERT INTO idempotency (actor, key, request, answer)
         SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[], $4::text[])
         ON CONFLICT (actor, key) DO UPDATE
         SET request = excluded.request, answer = excluded.answer, answered_at = now()",
        &actors,
        &names,
        requests as _,
        texts as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn sweep_answers(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query!("DELETE FROM idempotency WHERE answered_at <= now() - interval '24 hours'")
        .execute(db)
        .await?;
    Ok(())
}

fn columns<'a>(keys: impl Iterator<Item = &'a Key>) -> (Vec<String>, Vec<String>) {
    keys.map(|key| (key.actor.to_string(), key.key.clone())).unzip()
}

fn bigint(position: u64) -> i64 {
    i64::try_from(position).unwrap_or(i64::MAX)
}

fn hash(bytes: Vec<u8>) -> Result<Hash> {
    bytes.try_into().map(Hash).map_err(|_| sqlx::Error::Decode("expected 32 bytes".into()))
}
