//! What the API asks of the read models.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::str::FromStr;
use std::sync::Arc;

use api::{
    Activity, ChangeState, ChangeSummary, IndexedEvent, LogFilter, ManifestVersion, Narrowing,
    ReleaseView,
};
use events::event::Content;
use events::{Actor, ChangeId, EnvironmentId, UserId};
use manifests::kinds::Capacity;
use manifests::time::Instant;
use manifests::{Catalogue, Edit, Manifest, Ref, diff};
use sqlx::types::Json;
use sqlx::{PgPool, Result};

use super::contents::content_at;

/// Up to `limit` rows that come after the one whose key is `cursor`.
#[derive(Debug, Clone, Copy)]
pub struct Slice {
    pub cursor: Option<i64>,
    pub limit: i64,
}

/// The search words as patterns for `ILIKE ALL`, with the user's own wildcards escaped.
fn like_patterns(narrowing: &Narrowing) -> Vec<String> {
    let escaped = |word: &str| word.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    let words = narrowing.q.iter().flat_map(|q| q.split_whitespace());
    words.map(|word| format!("%{}%", escaped(word))).collect()
}

/// The person whom the list is narrowed to, as the tables write an actor.
fn wanted_actor(narrowing: &Narrowing) -> Option<String> {
    narrowing.by.map(|user| Actor::User(user).to_string())
}

/// An environment's changes that are in one of `states`, newest first.
pub async fn changes(
    db: &PgPool,
    environment: &EnvironmentId,
    states: &[ChangeState],
    narrowing: &Narrowing,
    slice: Slice,
) -> Result<Vec<ChangeSummary>> {
    let states: Vec<String> = states.iter().map(ChangeState::to_string).collect();
    let rows = sqlx::query_scalar!(
        r#"SELECT view AS "view: Json<ChangeSummary>" FROM read.changes
           WHERE game = $1 AND environment = $2 AND state = ANY($3) AND id < $4
               AND title ILIKE ALL($6) AND ($7::jsonb IS NULL OR view->'authors' @> $7)
           ORDER BY id DESC LIMIT $5"#,
        environment.game.as_str(),
        environment.name.as_str(),
        &states,
        slice.cursor.unwrap_or(i64::MAX),
        slice.limit,
        &like_patterns(narrowing),
        narrowing.by.map(|user| serde_json::json!([user])),
    );
    Ok(rows.fetch_all(db).await?.into_iter().map(|row| row.0).collect())
}

/// A change's summary, and the position of the event that last wrote its content.
async fn change_row(db: &PgPool, id: ChangeId) -> Result<Option<(ChangeSummary, i64)>> {
    let row = sqlx::query!(
        r#"SELECT view AS "view: Json<ChangeSummary>", content_position
           FROM read.changes WHERE id = $1"#,
        id.0.cast_signed(),
    );
    Ok(row.fetch_optional(db).await?.map(|row| (row.view.0, row.content_position)))
}

pub async fn change_summary(db: &PgPool, id: ChangeId) -> Result<Option<ChangeSummary>> {
    Ok(change_row(db, id).await?.map(|(summary, _)| summary))
}

/// A change's summary and its content, both of one moment.
pub async fn last_written(
    db: &PgPool,
    id: ChangeId,
) -> Result<Option<(ChangeSummary, Arc<Content>)>> {
    let Some((summary, position)) = change_row(db, id).await? else { return Ok(None) };
    Ok(Some((summary, content_at(db, id, position).await?)))
}

/// The last review that a change had before it was edited or submitted again, or `reader`'s own if
/// they gave one. Gives who reviewed it, when, and what it held then.
pub async fn earlier_review(
    db: &PgPool,
    id: ChangeId,
    reader: Actor,
) -> Result<Option<(Actor, Instant, Arc<Content>)>> {
    let row = sqlx::query!(
        r#"SELECT actor, time, (
               SELECT max(position) FROM read.audit_index
               WHERE change = $1 AND position < review.position AND type IN ('change.opened', 'change.revised')
           ) AS "content!"
           FROM read.audit_index AS review
           WHERE change = $1 AND type IN ('change.approved', 'change.returned', 'change.rejected')
               AND position < (
                   SELECT max(position) FROM read.audit_index
                   WHERE change = $1 AND type IN ('change.submitted', 'change.revised')
               )
           ORDER BY actor = $2 DESC, position DESC LIMIT 1"#,
        id.0.cast_signed(),
        reader.to_string(),
    );
    let Some(row) = row.fetch_optional(db).await? else { return Ok(None) };
    Ok(Some((parsed(&row.actor)?, row.time, content_at(db, id, row.content).await?)))
}

/// The versions of `refs` that `content` was written against.
pub async fn bases(db: &PgPool, content: &Content, refs: &[Ref]) -> Result<Catalogue> {
    let (refs, releases): (Vec<_>, Vec<_>) = refs
        .iter()
        .filter_map(|reference| content.bases.get_key_value(reference))
        .map(|(reference, release)| (reference.to_string(), i64::from(*release)))
        .unzip();
    let rows = sqlx::query_scalar!(
        r#"SELECT manifest AS "manifest!: Json<Manifest>"
           FROM unnest($3::text[], $4::bigint[]) AS base (ref, release)
           JOIN read.manifest_versions USING (ref, release)
           WHERE game = $1 AND environment = $2"#,
        content.environment.game.as_str(),
        content.environment.name.as_str(),
        &refs,
        &releases,
    );
    let put = rows.fetch_all(db).await?.into_iter().map(|row| row.0).collect();
    Ok(Catalogue::default().edited(&Edit { put, ..Edit::default() }))
}

/// The steps of a change, oldest first.
pub async fn activity(db: &PgPool, change: ChangeId, slice: Slice) -> Result<Vec<Activity>> {
    let rows = sqlx::query!(
        "SELECT position, time, type, actor, comment, capacity FROM read.audit_index
         WHERE change = $1 AND position > $2 ORDER BY position LIMIT $3",
        change.0.cast_signed(),
        slice.cursor.unwrap_or(-1),
        slice.limit,
    );
    let steps = rows.fetch_all(db).await?.into_iter().map(|row| {
        Ok(Activity {
            position: row.position.cast_unsigned(),
            time: row.time,
            r#type: row.r#type,
            actor: parsed(&row.actor)?,
            comment: row.comment,
            capacity: Capacity::ALL
                .into_iter()
                .find(|capacity| Some(capacity.to_string()) == row.capacity),
        })
    });
    steps.collect()
}

/// An environment's releases, newest first.
pub async fn releases(
    db: &PgPool,
    environment: &EnvironmentId,
    narrowing: &Narrowing,
    slice: Slice,
) -> Result<Vec<ReleaseView>> {
    let rows = sqlx::query_scalar!(
        r#"SELECT view AS "view: Json<ReleaseView>" FROM read.releases
           WHERE game = $1 AND environment = $2 AND release < $3
               AND view->>'title' ILIKE ALL($5) AND ($6::text IS NULL OR published_by = $6)
           ORDER BY release DESC LIMIT $4"#,
        environment.game.as_str(),
        environment.name.as_str(),
        slice.cursor.unwrap_or(i64::MAX),
        slice.limit,
        &like_patterns(narrowing),
        wanted_actor(narrowing),
    );
    Ok(rows.fetch_all(db).await?.into_iter().map(|row| row.0).collect())
}

pub async fn release(
    db: &PgPool,
    environment: &EnvironmentId,
    number: u32,
) -> Result<Option<ReleaseView>> {
    let slice = Slice { cursor: Some(i64::from(number) + 1), limit: 1 };
    let mut found = releases(db, environment, &Narrowing::default(), slice).await?;
    Ok(found.pop().filter(|release| release.release == number))
}

/// The edit that undoes every release after `release`. It leaves zone rules alone.
pub async fn edit_back_to(db: &PgPool, environment: &EnvironmentId, release: u32) -> Result<Edit> {
    let rows = sqlx::query!(
        r#"SELECT DISTINCT ON (ref) ref AS reference,
               CASE WHEN release <= $3 THEN manifest END AS "manifest: Json<Manifest>"
           FROM read.manifest_versions
           WHERE game = $1 AND environment = $2 AND ref IN (
               SELECT ref FROM read.manifest_versions
               WHERE game = $1 AND environment = $2 AND release > $3
           )
           ORDER BY ref, release > $3, release DESC"#,
        environment.game.as_str(),
        environment.name.as_str(),
        i64::from(release),
    );
    let mut edit = Edit::default();
    for row in rows.fetch_all(db).await? {
        match row.manifest {
            Some(Json(manifest)) => edit.put.push(manifest),
            None => edit.remove.push(parsed(&row.reference)?),
        }
    }
    Ok(edit)
}

/// Who had written or removed any of `refs` without review, as things stood at `release`. A later
/// review was of other content, so it clears nobody.
pub async fn unreviewed_authors(
    db: &PgPool,
    environment: &EnvironmentId,
    refs: &[Ref],
    release: u32,
) -> Result<BTreeSet<UserId>> {
    let refs: Vec<_> = refs.iter().map(Ref::to_string).collect();
    let rows = sqlx::query_scalar!(
        r#"WITH writes AS (
               SELECT release, change, max(release) FILTER (WHERE view->'approvals' <> '[]')
                   OVER (PARTITION BY ref) AS last_reviewed
               FROM read.manifest_versions JOIN read.releases USING (game, environment, release)
               WHERE game = $1 AND environment = $2 AND ref = ANY($3) AND release <= $4
           )
           SELECT DISTINCT jsonb_array_elements_text(view->'authors') AS "author!" FROM read.changes
           WHERE id IN (SELECT change FROM writes WHERE release > coalesce(last_reviewed, 0))"#,
        environment.game.as_str(),
        environment.name.as_str(),
        &refs,
        i64::from(release),
    );
    rows.fetch_all(db).await?.iter().map(|author| parsed(author)).collect()
}

/// The name that each of `refs` was last published with, if it ever was.
pub async fn last_names(
    db: &PgPool,
    environment: &EnvironmentId,
    refs: &[Ref],
) -> Result<Vec<(Ref, String)>> {
    let rows = sqlx::query!(
        r#"SELECT DISTINCT ON (ref) ref AS reference, manifest->>'name' AS "name!"
           FROM read.manifest_versions
           WHERE game = $1 AND environment = $2 AND ref = ANY($3) AND manifest->>'name' IS NOT NULL
           ORDER BY ref, release DESC"#,
        environment.game.as_str(),
        environment.name.as_str(),
        &refs.iter().map(Ref::to_string).collect::<Vec<_>>(),
    );
    rows.fetch_all(db)
        .await?
        .into_iter()
        .map(|row| Ok((parsed(&row.reference)?, row.name)))
        .collect()
}

/// A manifest's published versions, newest first.
pub async fn history(
    db: &PgPool,
    environment: &EnvironmentId,
    reference: &Ref,
    slice: Slice,
) -> Result<Vec<ManifestVersion>> {
    let rows = sqlx::query!(
        r#"SELECT view AS "release: Json<ReleaseView>", manifest AS "after: Json<Manifest>",
               lead(manifest) OVER (ORDER BY release DESC) AS "before: Json<Manifest>"
           FROM read.manifest_versions JOIN read.releases USING (game, environment, release)
           WHERE game = $1 AND environment = $2 AND ref = $3 AND release < $4
           ORDER BY release DESC LIMIT $5"#,
        environment.game.as_str(),
        environment.name.as_str(),
        reference.to_string(),
        slice.cursor.unwrap_or(i64::MAX),
        slice.limit,
    );
    let versions = rows.fetch_all(db).await?.into_iter().map(|row| ManifestVersion {
        release: row.release.release,
        change: row.release.change,
        published_at: row.release.published_at,
        published_by: row.release.published_by,
        diff: diff(reference, row.before.as_deref(), row.after.as_deref()),
        manifest: row.after.map(|manifest| manifest.0),
    });
    Ok(versions.collect())
}

/// Events in words, newest first. A manifest's events include the steps of the changes that
/// released it.
///
/// The log holds no names. `found_by` has, by a person's id, more words that find their events.
pub async fn index(
    db: &PgPool,
    filter: &LogFilter,
    found_by: &BTreeMap<String, String>,
    slice: Slice,
) -> Result<Vec<IndexedEvent>> {
    let rows = sqlx::query!(
        "SELECT position, time, type, actor, game || '/' || environment AS environment, change,
             summary, ref AS reference, person
         FROM read.audit_index, LATERAL (
             SELECT CASE WHEN type LIKE 'user.%' OR type = 'change.approvalLapsed'
                 THEN substring(summary FROM ' (u[0-9]+)') END AS person
         ) AS about
         WHERE ($1::text IS NULL OR game = $1) AND ($2::text IS NULL OR environment = $2)
             AND position < $3
             AND concat_ws(' ', type, summary, $11::jsonb ->> actor, $11 ->> person) ILIKE ALL($5)
             AND ($6::text IS NULL OR actor = $6)
             AND ($7::text IS NULL OR $7 IN (type, split_part(type, '.', 1)))
             AND ($8::timestamptz IS NULL OR time >= $8) AND ($9::timestamptz IS NULL OR time < $9)
             AND ($10::text IS NULL OR ref = $10 OR change IN (
                 SELECT change FROM read.manifest_versions
                 JOIN read.releases USING (game, environment, release) WHERE ref = $10))
         ORDER BY position DESC LIMIT $4",
        filter.game.as_ref().map(|game| game.as_str()),
        filter.environment.as_ref().map(|environment| environment.as_str()),
        slice.cursor.unwrap_or(i64::MAX),
        slice.limit,
        &like_patterns(&filter.narrowing),
        wanted_actor(&filter.narrowing),
        filter.r#type,
        filter.from.map(|from| from.0),
        filter.to.map(|to| to.0),
        filter.reference.as_ref().map(Ref::to_string),
        serde_json::json!(found_by),
    );
    let events = rows.fetch_all(db).await?.into_iter().map(|row| {
        Ok(IndexedEvent {
            position: row.position.cast_unsigned(),
            time: row.time,
            r#type: row.r#type,
            actor: parsed(&row.actor)?,
            environment: row.environment.as_deref().map(parsed).transpose()?,
            change: row.change.map(|id| ChangeId(id.cast_unsigned())),
            summary: row.summary,
            reference: row.reference.as_deref().map(parsed).transpose()?,
            person: row.person.as_deref().map(parsed).transpose()?,
        })
    });
    events.collect()
}

fn parsed<T: FromStr<Err: Error + Send + Sync + 'static>>(column: &str) -> Result<T> {
    column.parse().map_err(sqlx::Error::decode)
}
