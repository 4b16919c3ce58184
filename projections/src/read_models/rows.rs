//! Turns events into rows.

use std::collections::BTreeMap;

use api::ReleaseView;
use events::event::ReleasePublished;
use events::{ChangeId, Entry, Event, Recorded};
use manifests::{Id, Manifest, Ref};
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, Result};

use super::index::IndexRow;
use super::proofs::SMALLEST_STORED;
use crate::{Change, State};

/// The rows that a run of events leads to, to be written in one statement.
#[derive(Debug, Default)]
pub struct Rows {
    /// Only the last row of each change is kept, because one statement cannot write a row twice.
    pub(super) changes: BTreeMap<ChangeId, Value>,
    pub(super) releases: Vec<Value>,
    pub(super) versions: Vec<VersionRow>,
    pub(super) index: Vec<IndexRow>,
    pub(super) subtrees: Vec<Value>,
}

/// It shares its manifest, so that noting a large release copies none.
#[derive(Debug, Serialize)]
pub(super) struct VersionRow {
    game: Id,
    environment: Id,
    r#ref: Ref,
    release: u32,
    manifest: Option<Manifest>,
}

impl Rows {
    /// Notes an event that is about to be folded into `before`.
    pub fn note(&mut self, before: &State, recorded: &Recorded) {
        let change = before.change_after(recorded);
        self.index.push(IndexRow::new(before, recorded, change.as_ref()));
        let completed =
            before.tree.completed_by(recorded.hash).filter(|(size, _)| *size >= SMALLEST_STORED);
        self.subtrees.extend(completed.map(
            |(size, root)| json!({ "first": before.size() + 1 - size, "size": size, "root": root }),
        ));
        before.recounted(&recorded.event).iter().for_each(|change| self.note_change(change));
        let Some(change) = change else { return };
        if let Event::ReleasePublished(release) = &recorded.event {
            self.note_release(before, release, &recorded.entry, &change);
        }
        self.note_change(&change);
    }

    fn note_change(&mut self, change: &Change) {
        let view = change.summary();
        let row = json!({
            "id": change.id.0,
            "game": view.game,
            "environment": view.environment,
            "title": view.title,
            "state": view.state,
            "opened_at": view.opened_at,
            "updated_at": view.updated_at,
            "content_position": change.content_position,
            "view": view,
        });
        self.changes.insert(change.id, row);
    }

    fn note_release(
        &mut self,
        before: &State,
        event: &ReleasePublished,
        entry: &Entry,
        change: &Change,
    ) {
        let game = &event.environment.game;
        let environment = &event.environment.name;
        let view = ReleaseView {
            release: event.release,
            change: change.id,
            title: change.content.title.clone(),
            published_at: entry.time,
            published_by: entry.actor,
            approvals: change.approvals.clone(),
            accepted: event.accepted.clone(),
            log_position: entry.position,
            snapshot_digest: event.snapshot_digest,
        };
        self.releases.push(json!({
            "game": game,
            "environment": environment,
            "release": view.release,
            "change": change.id.0,
            "published_at": view.published_at,
            "published_by": view.published_by,
            "view": view,
        }));
        let staged =
            before.environments.get(&event.environment).map(|environment| &environment.staged);
        self.versions.extend(staged.into_iter().flat_map(|edit| edit.entries()).map(
            |(reference, manifest)| VersionRow {
                game: game.clone(),
                environment: environment.clone(),
                r#ref: reference.clone(),
                release: event.release,
                manifest: manifest.cloned(),
            },
        ));
    }

    pub fn append(&mut self, later: Rows) {
        self.changes.extend(later.changes);
        self.releases.extend(later.releases);
        self.versions.extend(later.versions);
        self.index.extend(later.index);
        self.subtrees.extend(later.subtrees);
    }

    /// Takes rows that can be written by themselves, with at most `most` of each table that a release
    /// adds many to. None once there are no more.
    pub fn take_slice(&mut self, most: usize) -> Option<Self> {
        // Every event has a row in the index, so the other tables have none left when these two are empty.
        if self.index.is_empty() && self.versions.is_empty() {
            return None;
        }
        let mut slice = std::mem::take(self);
        self.index = slice.index.split_off(most.min(slice.index.len()));
        self.versions = slice.versions.split_off(most.min(slice.versions.len()));
        Some(slice)
    }

    /// Writes all the rows. The statement names its columns, so that a column which an analyst has
    /// added gets its default.
    pub async fn write(&self, db: &mut PgConnection) -> Result<()> {
        sqlx::query!(
            "WITH changes AS (
                 INSERT INTO read.changes
                     (id, game, environment, title, state, opened_at, updated_at, content_position, view)
                 SELECT id, game, environment, title, state, opened_at, updated_at, content_position, view
                 FROM jsonb_populate_recordset(NULL::read.changes, $1)
                 ON CONFLICT (id) DO UPDATE
                 SET title = excluded.title, state = excluded.state,
                     updated_at = excluded.updated_at,
                     content_position = excluded.content_position, view = excluded.view
             ), releases AS (
                 INSERT INTO read.releases
                     (game, environment, release, change, published_at, published_by, view)
                 SELECT game, environment, release, change, published_at, published_by, view
                 FROM jsonb_populate_recordset(NULL::read.releases, $2)
             ), subtrees AS (
                 INSERT INTO read.subtrees
                     (first, size, root)
                 SELECT first, size, root
                 FROM jsonb_populate_recordset(NULL::read.subtrees, $5)
             ), versions AS (
                 INSERT INTO read.manifest_versions
                     (game, environment, ref, release, manifest)
                 SELECT game, environment, ref, release, manifest
                 FROM jsonb_populate_recordset(NULL::read.manifest_versions, $3)
             )
             INSERT INTO read.audit_index
                 (position, time, type, actor, game, environment, change, ref, summary, comment, capacity)
             SELECT position, time, type, actor, game, environment, change, ref, summary, comment, capacity
             FROM jsonb_populate_recordset(NULL::read.audit_index, $4)",
            Json(self.changes.values().collect::<Vec<_>>()) as _,
            Json(&self.releases) as _,
            Json(&self.versions) as _,
            Json(&self.index) as _,
            Json(&self.subtrees) as _,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}
