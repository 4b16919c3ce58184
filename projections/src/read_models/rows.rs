//! Turns events into rows.

use std::collections::BTreeMap;

use events::event::ReleasePublished;
use events::{ChangeId, Entry, Event, Recorded};
use serde_json::{Value, json};
use sqlx::types::Json;
use sqlx::{PgConnection, Result};

use super::index::IndexRow;
use crate::api::ReleaseView;
use crate::{Change, State};

/// The rows that a run of events leads to, to be written in one statement.
#[derive(Debug, Default)]
pub struct Rows {
    /// Only the last state of each: one statement cannot write a row twice.
    changes: BTreeMap<ChangeId, Value>,
    releases: Vec<Value>,
    versions: Vec<Value>,
    index: Vec<IndexRow>,
}

impl Rows {
    /// Notes an event that is about to be folded into `before`.
    pub fn note(&mut self, before: &State, recorded: &Recorded) {
        let change = before.change_after(recorded);
        self.index.push(IndexRow::new(before, recorded, change.as_ref()));
        before.recounted(&recorded.event).iter().for_each(|change| self.note_change(change));
        let Some(change) = change else { return };
        if let Event::ReleasePublished(release) = &recorded.event {
            self.note_release(before, release, &recorded.entry, &change);
        }
        self.note_change(&change);
    }

    fn note_change(&mut self, change: &Change) {
        let row = json!({ "content_position": change.content_position, "view": change.summary() });
        self.changes.insert(change.id, row);
    }

    fn note_release(
        &mut self,
        before: &State,
        event: &ReleasePublished,
        entry: &Entry,
        change: &Change,
    ) {
        let (game, environment) = (&event.environment.game, &event.environment.name);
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
        self.releases.push(json!({ "game": game, "environment": environment, "view": view }));
        let staged = before.environments.get(&event.environment).map(|it| &it.staged);
        self.versions.extend(staged.into_iter().flat_map(|edit| edit.entries()).map(
            |(reference, manifest)| {
                json!({
                    "game": game,
                    "environment": environment,
                    "ref": reference,
                    "release": event.release,
                    "manifest": manifest,
                })
            },
        ));
    }

    pub fn append(&mut self, later: Rows) {
        self.changes.extend(later.changes);
        self.releases.extend(later.releases);
        self.versions.extend(later.versions);
        self.index.extend(later.index);
    }

    pub async fn write(&self, db: &mut PgConnection) -> Result<()> {
        sqlx::query!(
            "WITH changes AS (
                 INSERT INTO read.changes
                 SELECT (view->>'id')::bigint, view->>'game', view->>'environment',
                     view->>'title', view->>'state', (view->>'openedAt')::timestamptz,
                     (view->>'updatedAt')::timestamptz, content_position, view
                 FROM jsonb_to_recordset($1) AS new (content_position bigint, view jsonb)
                 ON CONFLICT (id) DO UPDATE
                 SET title = excluded.title, state = excluded.state,
                     updated_at = excluded.updated_at,
                     content_position = excluded.content_position, view = excluded.view
             ), releases AS (
                 INSERT INTO read.releases
                 SELECT game, environment, (view->>'release')::bigint, (view->>'change')::bigint,
                     (view->>'publishedAt')::timestamptz, view->>'publishedBy', view
                 FROM jsonb_to_recordset($2) AS new (game text, environment text, view jsonb)
             ), versions AS (
                 INSERT INTO read.manifest_versions
                 SELECT * FROM jsonb_populate_recordset(NULL::read.manifest_versions, $3)
             )
             INSERT INTO read.audit_index
             SELECT * FROM jsonb_populate_recordset(NULL::read.audit_index, $4)",
            Json(self.changes.values().collect::<Vec<_>>()) as _,
            Json(&self.releases) as _,
            Json(&self.versions) as _,
            Json(&self.index) as _,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}
