//! What the log must not hold, and the rows that keep it. They commit with their events.

use axum::body::Bytes;
use events::{Event, store};
use sqlx::{PgConnection, Result};

use crate::people::{Profile, directory, sessions};
use crate::webhooks::{self, Endpoint};
use crate::{artwork, charity};

pub enum Unlogged {
    Profile(Profile),
    Endpoint(Endpoint),
    Picture(Bytes),
}

/// Adds or deletes the row that goes with `event`, if one does.
pub async fn write(
    db: &mut PgConnection,
    event: &Event,
    unlogged: Option<&Unlogged>,
) -> Result<()> {
    match (event, unlogged) {
        (Event::LogRestored(it), _) => {
            // Some of them may have been ended in what was lost.
            sessions::close_all(db).await?;
            store::begin_epoch(db, it.epoch).await
        }
        (Event::UserCreated(it), Some(Unlogged::Profile(profile))) => {
            directory::add(db, it.user, profile).await
        }
        (Event::UserErased(it), _) => directory::erase(db, it.user).await,
        (Event::WebhookAdded(it), Some(Unlogged::Endpoint(endpoint))) => {
            webhooks::store::add(db, it.webhook, endpoint).await
        }
        (Event::WebhookRemoved(it), _) => webhooks::store::remove(db, it.webhook).await,
        (Event::ArtworkUploaded(it), Some(Unlogged::Picture(bytes))) => {
            artwork::keep(db, &it.game, it.hash, bytes).await
        }
        (Event::ArtworkErased(it), _) => artwork::erase(db, &it.game, it.hash).await,
        (Event::FileErased(it), _) => charity::files::erase(db, &it.drive, it.hash).await,
        _ => Ok(()),
    }
}
