//! Which stream an event belongs to, and its version there.

use events::{ChangeId, DriveId, EnvironmentId, Event, StreamId, TokenId, UserId, WebhookId};
use imbl::OrdMap;
use manifests::{Id, Ref};

/// The streams that can still get events, each with its last version.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Streams(OrdMap<Subject, (StreamId, u64)>);

/// What a stream is about. The log shows only the stream's opaque id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Log,
    User(UserId),
    Token(TokenId),
    Groups,
    Webhook(WebhookId),
    Game(Id),
    Environment(EnvironmentId),
    Change(ChangeId),
    Manifest(EnvironmentId, Ref),
    Drive(DriveId),
}

impl Streams {
    /// The stream and version that `event` gets at `position`.
    pub fn place(&self, event: &Event, position: u64) -> (StreamId, u64) {
        let (stream, version) =
            self.0.get(&subject(event)).unwrap_or(&(StreamId(position), 0)).to_owned();
        (stream, version + 1)
    }

    /// A stream is forgotten with its subject. A manifest that comes back starts a new one.
    pub fn advance(&mut self, event: &Event, position: u64) {
        self.0.insert(subject(event), self.place(event, position));
        let ended = match event {
            Event::TokenRevoked(_)
            | Event::UserErased(_)
            | Event::WebhookRemoved(_)
            | Event::ManifestRetired(_)
            | Event::ChangeRejected(_)
            | Event::ChangeWithdrawn(_) => subject(event),
            Event::ReleasePublished(published) => Subject::Change(published.change),
            _ => return,
        };
        self.0.remove(&ended);
    }
}

fn subject(event: &Event) -> Subject {
    match event {
        Event::LogStarted(_) | Event::LogRestored(_) | Event::SnapshotKeysSet(_) => Subject::Log,
        Event::UserCreated(created) => Subject::User(created.user),
        Event::RolesChanged(changed) => Subject::User(changed.user),
        Event::GroupsChanged(changed) => Subject::User(changed.user),
        Event::GroupsConfirmed(confirmed) => Subject::User(confirmed.user),
        Event::UserLinked(linked) => Subject::User(linked.user),
        Event::RelinkAllowed(allowed) => Subject::User(allowed.user),
        Event::UserRecovered(recovered) => Subject::User(recovered.user),
        Event::UserErased(erased) => Subject::User(erased.user),
        Event::GroupsMapped(_) => Subject::Groups,
        Event::WebhookAdded(added) => Subject::Webhook(added.webhook),
        Event::WebhookRemoved(removed) => Subject::Webhook(removed.webhook),
        Event::TokenIssued(issued) => Subject::Token(issued.token),
        Event::TokenRevoked(revoked) => Subject::Token(revoked.token),
        Event::GameCreated(created) => Subject::Game(created.game.clone()),
        Event::EnvironmentsOrdered(ordered) => Subject::Game(ordered.game.clone()),
        Event::ArtworkUploaded(uploaded) => Subject::Game(uploaded.game.clone()),
        Event::ArtworkErased(erased) => Subject::Game(erased.game.clone()),
        Event::EnvironmentCreated(created) => Subject::Environment(created.environment.clone()),
        Event::ApprovalsSet(set) => Subject::Environment(set.environment.clone()),
        Event::FreezeDeclared(declared) => Subject::Environment(declared.environment.clone()),
        Event::FreezeLifted(lifted) => Subject::Environment(lifted.environment.clone()),
        Event::StopPlaced(placed) => Subject::Environment(placed.environment.clone()),
        Event::StopLifted(lifted) => Subject::Environment(lifted.environment.clone()),
        Event::ZonePinned(pinned) => Subject::Environment(pinned.environment.clone()),
        Event::ReleasePublished(published) => Subject::Environment(published.environment.clone()),
        Event::ChangeOpened(opened) => Subject::Change(opened.change),
        Event::ChangeReopened(reopened) => Subject::Change(reopened.change),
        Event::ChangeReturned(returned) => Subject::Change(returned.change),
        Event::ChangeBlocked(blocked) => Subject::Change(blocked.change),
        Event::ChangeRevised(revised) => Subject::Change(revised.change),
        Event::ChangeSubmitted(submitted) => Subject::Change(submitted.change),
        Event::ChangeApproved(approved) => Subject::Change(approved.change),
        Event::ApprovalLapsed(lapsed) => Subject::Change(lapsed.change),
        Event::ChangeScheduled(scheduled) => Subject::Change(scheduled.change),
        Event::ChangeUnscheduled(unscheduled) => Subject::Change(unscheduled.change),
        Event::ChangeSuspended(suspended) => Subject::Change(suspended.change),
        Event::ChangeRejected(rejected) => Subject::Change(rejected.change),
        Event::ChangeWithdrawn(withdrawn) => Subject::Change(withdrawn.change),
        Event::ChangeCommented(commented) => Subject::Change(commented.change),
        Event::TermsSet(set) => Subject::Drive(set.drive.clone()),
        Event::ReportRecorded(recorded) => Subject::Drive(recorded.drive.clone()),
        Event::ReportReadAgain(reread) => Subject::Drive(reread.drive.clone()),
        Event::ReportDisputed(disputed) => Subject::Drive(disputed.drive.clone()),
        Event::RateRecorded(recorded) => Subject::Drive(recorded.drive.clone()),
        Event::Remitted(remitted) => Subject::Drive(remitted.drive.clone()),
        Event::Decided(decided) => Subject::Drive(decided.drive.clone()),
        Event::Reversed(reversed) => Subject::Drive(reversed.drive.clone()),
        Event::SignedOff(signed) => Subject::Drive(signed.drive.clone()),
        Event::FileErased(erased) => Subject::Drive(erased.drive.clone()),
        Event::ManifestPublished(published) => {
            Subject::Manifest(published.environment.clone(), published.manifest.reference.clone())
        }
        Event::ManifestRetired(retired) => {
            Subject::Manifest(retired.environment.clone(), retired.reference.clone())
        }
    }
}
