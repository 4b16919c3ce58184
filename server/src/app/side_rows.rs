//! Which of the features' own rows commit with which event.

use std::sync::Arc;

use decisions::Refusal;
use events::{DriveId, Event, UserId, WebhookId, change_events, content_events};
use futures_util::future::BoxFuture;
use manifests::{Digest, Id};
use sqlx::PgConnection;

use crate::charity;
use crate::log::{Outcome, SideRow, SideRows};
use crate::people::{Profile, directory, sessions};
use crate::pictures::{self, Picture};
use crate::webhooks::{self, Endpoint, Message};

pub struct FeatureRows;

enum Row {
    EndAllSessions,
    AddPerson(UserId, Arc<Profile>),
    ErasePerson(UserId),
    AddWebhook(WebhookId, Arc<Endpoint>),
    RemoveWebhook(WebhookId),
    QueueMessages(Vec<(WebhookId, Message)>),
    KeepPicture { game: Id, hash: Digest, picture: Arc<Picture> },
    ErasePicture { game: Id, hash: Digest },
    EraseDriveFile { drive: DriveId, hash: Digest },
}

impl SideRows for FeatureRows {
    fn of(&self, outcome: &Outcome) -> Vec<Box<dyn SideRow>> {
        let events = outcome.events.iter();
        let rows = events.clone().filter_map(|recorded| row_of(&recorded.event, outcome));
        let messages: Vec<_> = events
            .flat_map(|recorded| webhooks::announce(outcome.before.state, outcome.after, recorded))
            .collect();
        let messages = (!messages.is_empty()).then_some(Row::QueueMessages(messages));
        rows.chain(messages).map(|row| Box::new(row) as Box<dyn SideRow>).collect()
    }

    fn refusal(&self, error: &sqlx::Error) -> Option<Refusal> {
        directory::is_email_taken(error).then_some(Refusal::EmailTaken)
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn row_of(event: &Event, outcome: &Outcome) -> Option<Row> {
    Some(match event {
        // Some sessions may have been ended in what the restore lost.
        Event::LogRestored(_) => Row::EndAllSessions,
        Event::UserCreated(created) => Row::AddPerson(created.user, outcome.attachment()?),
        Event::UserErased(erased) => Row::ErasePerson(erased.user),
        Event::WebhookAdded(added) => Row::AddWebhook(added.webhook, outcome.attachment()?),
        Event::WebhookRemoved(removed) => Row::RemoveWebhook(removed.webhook),
        Event::ArtworkUploaded(uploaded) => Row::KeepPicture {
            game: uploaded.game.clone(),
            hash: uploaded.hash,
            picture: outcome.attachment()?,
        },
        Event::ArtworkErased(erased) => {
            Row::ErasePicture { game: erased.game.clone(), hash: erased.hash }
        }
        Event::FileErased(erased) => {
            Row::EraseDriveFile { drive: erased.drive.clone(), hash: erased.hash }
        }
        Event::LogStarted(_)
        | Event::SnapshotKeysSet(_)
        | Event::RolesChanged(_)
        | Event::GroupsChanged(_)
        | Event::GroupsConfirmed(_)
        | Event::UserLinked(_)
        | Event::RelinkAllowed(_)
        | Event::UserRecovered(_)
        | Event::GroupsMapped(_)
        | Event::TokenIssued(_)
        | Event::TokenRevoked(_)
        | Event::GameCreated(_)
        | Event::EnvironmentCreated(_)
        | Event::EnvironmentsOrdered(_)
        | Event::ApprovalsSet(_)
        | Event::FreezeDeclared(_)
        | Event::FreezeLifted(_)
        | Event::TermsSet(_)
        | Event::ReportRecorded(_)
        | Event::ReportReadAgain(_)
        | Event::ReportDisputed(_)
        | Event::RateRecorded(_)
        | Event::Remitted(_)
        | Event::Decided(_)
        | Event::Reversed(_)
        | Event::SignedOff(_)
        | change_events!()
        | content_events!() => return None,
    })
}

impl SideRow for Row {
    fn write<'a>(&'a self, db: &'a mut PgConnection) -> BoxFuture<'a, sqlx::Result<()>> {
        Box::pin(async move {
            match self {
                Self::EndAllSessions => sessions::close_all(db).await,
                Self::AddPerson(user, profile) => directory::add(db, *user, profile).await,
                Self::ErasePerson(user) => directory::erase(db, *user).await,
                Self::AddWebhook(id, endpoint) => webhooks::store::add(db, *id, endpoint).await,
                Self::RemoveWebhook(id) => webhooks::store::remove(db, *id).await,
                Self::QueueMessages(messages) => webhooks::store::enqueue(db, messages).await,
                Self::KeepPicture { game, hash, picture } => {
                    pictures::store::keep(db, game, *hash, &picture.0).await
                }
                Self::ErasePicture { game, hash } => pictures::store::erase(db, game, *hash).await,
                Self::EraseDriveFile { drive, hash } => {
                    charity::files::erase(db, drive, *hash).await
                }
            }
        })
    }
}
