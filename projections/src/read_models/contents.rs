//! Reads a change's content back from the log, where a save may hold only what it altered.

use std::sync::Arc;

use events::event::Content;
use events::{ChangeId, Event, store};
use sqlx::{PgPool, Result};

/// How many saves are fetched at once. One can hold megabytes.
const SAVES_AT_ONCE: usize = 32;

/// What a change held after the event at `position`: its last whole content, with the alterations
/// since.
pub(super) async fn content_at(db: &PgPool, id: ChangeId, position: i64) -> Result<Arc<Content>> {
    // Stored data has its keys in order, so an alteration comes first. `starts_with` reads no further.
    let saves = sqlx::query_scalar!(
        r#"WITH saves AS (
               SELECT position FROM read.audit_index
               WHERE change = $1 AND position <= $2
                   AND type IN ('change.opened', 'change.reopened', 'change.revised')
           )
           SELECT position AS "position!" FROM saves
           WHERE position >= (
               SELECT max(position) FROM saves JOIN events USING (position)
               WHERE NOT starts_with(data, '{"alteration":')
           )
           ORDER BY position"#,
        id.0.cast_signed(),
        position,
    );
    let mut content = None;
    for positions in saves.fetch_all(db).await?.chunks(SAVES_AT_ONCE) {
        for record in store::read_each(db, positions).await? {
            let event = record.open().map_err(sqlx::Error::decode)?.event;
            content = match (&event, content) {
                (Event::ChangeRevised(revised), Some(before)) => revised.content_after(before),
                (first, _) => first.content().cloned(),
            };
        }
    }
    content.ok_or(sqlx::Error::RowNotFound)
}
