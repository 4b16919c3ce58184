//! What happened. Events hold no secrets and no personal data.
//!
//! The table below defines each event's type in the log and its data. `*` in a type stands for a
//! manifest's kind. To change the shape of an event's data, see the `schemas` module.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use manifests::kinds::Capacity;
use manifests::payouts::Ledger;
use manifests::time::{Instant, ZoneName, ZoneRules};
use manifests::{Digest, Id, Kind, Manifest, Ref, Target, Viewpoint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::Grants;
use crate::charity::{Decision, Dispute, Rate, Remittance, Report, Terms};
use crate::checkpoint::{Checkpoint, SnapshotKey, VerifierKey};
use crate::content::always_whole;
pub use crate::content::{Alteration, Content};
use crate::schemas::events;
use crate::webhook::Subscription;
use crate::{ChangeId, DriveId, EnvironmentId, FreezeId, Returned, TokenId, UserId, WebhookId};
use crate::{access_events, change_events, content_events, drive_events, log_events, setup_events};

/// An event that this build cannot fold. Going on without it would make a different state.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("this version of Almanac cannot read {name} (schema {schema}): {why}")]
pub struct Unreadable {
    name: String,
    schema: u32,
    why: String,
}

events! {
    /// Always the first event. A node with other keys refuses to start.
    "log.started" => LogStarted { log_key: VerifierKey, snapshot_key: SnapshotKey, demo: bool }
    /// An operator has accepted that the log goes on from here, without what `abandoned` had beyond it.
    "log.restored" => LogRestored { epoch: u32, abandoned: Option<Checkpoint> }
    /// Each of these keys signs every snapshot from now on. The newest is first.
    "log.snapshotKeysSet" => SnapshotKeysSet { keys: Vec<SnapshotKey> }

    "user.created" => UserCreated { user: UserId, grants: Grants }
    "user.rolesChanged" => RolesChanged {
        user: UserId,
        grants: Grants,
        /// Those of `grants` that had come from the person's groups, and no longer depend on them.
        #[serde(default, skip_serializing_if = "Grants::is_empty")]
        made_permanent: Grants,
    }
    /// A single sign-on changed a person's roles. `from_groups` is the part of `grants` that their
    /// groups gave them.
    "user.groupsChanged" => GroupsChanged { user: UserId, grants: Grants, from_groups: Grants }
    /// A single sign-on confirmed a person's groups. The roles from those groups lapse at `until`.
    "user.groupsConfirmed" => GroupsConfirmed { user: UserId, until: Instant }
    /// From now on, an account at the OpenID provider signs on as `user`, in place of any other.
    "user.linked" => UserLinked { user: UserId }
    /// An operator, at the server's shell, let another account with the person's verified email be
    /// linked to them.
    "user.relinkAllowed" => RelinkAllowed { user: UserId, until: Instant }
    /// An operator, at the server's shell, gave the person a link that sets a new password.
    "user.recovered" => UserRecovered { user: UserId }
    /// The person's name and email are gone, with their roles. The id stays, and says nothing.
    "user.erased" => UserErased { user: UserId }
    /// The roles that each group of the OpenID provider brings.
    "groups.mapped" => GroupsMapped { groups: BTreeMap<String, Grants> }

    /// `hash` is the SHA-256 of 256 random bits, so it gives nothing away.
    "token.issued" => TokenIssued {
        token: TokenId,
        name: String,
        bearer: Bearer,
        hash: Digest,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires_at: Option<Instant>,
    }
    "token.revoked" => TokenRevoked { token: TokenId }

    "game.created" => GameCreated { game: Id, name: String }
    "environment.created" => EnvironmentCreated { environment: EnvironmentId, approvals: u8 }
    /// The order in which content is promoted through a game's environments.
    "game.environmentsOrdered" => EnvironmentsOrdered { game: Id, order: Vec<Id> }
    /// A lower number comes only straight after the release of a change that asked for it.
    "environment.approvalsSet" => ApprovalsSet { environment: EnvironmentId, approvals: u8 }
    "freeze.declared" => FreezeDeclared { environment: EnvironmentId, freeze: FreezeId, terms: Freeze }
    "freeze.lifted" => FreezeLifted { environment: EnvironmentId, freeze: FreezeId }

    "artwork.uploaded" => ArtworkUploaded { game: Id, hash: Digest }
    "artwork.erased" => ArtworkErased { game: Id, hash: Digest }

    "webhook.added" => WebhookAdded { webhook: WebhookId, subscription: Subscription }
    "webhook.removed" => WebhookRemoved { webhook: WebhookId }

    "change.opened" => ChangeOpened {
        change: ChangeId,
        digest: Digest,
        content: Arc<Content>,
        /// Who wrote the change's content in another environment, where nobody reviewed it.
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        earlier_authors: BTreeSet<UserId>,
        /// Whether the change is complete, like a rollback or a promotion, so that no later edit should
        /// join it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        standalone: bool,
    }
    /// Brings a rejected or withdrawn change back as a draft, with the content that it had.
    /// The state forgets a closed change, so the event holds all that comes back.
    "change.reopened" => ChangeReopened {
        change: ChangeId,
        digest: Digest,
        content: Arc<Content>,
        /// The authors that it had when it closed.
        authors: Vec<UserId>,
        opened_at: Instant,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        returned: Option<Returned>,
    }
    /// Returns the change to draft, and voids its approvals. It holds either the new `content`, or the
    /// `alteration` that leads to it. `digest` is that of the whole new content.
    "change.revised" => ChangeRevised {
        change: ChangeId,
        digest: Digest,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content: Option<Arc<Content>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        alteration: Option<Arc<Alteration>>,
    } upcasts [always_whole]
    "change.submitted" => ChangeSubmitted {
        change: ChangeId,
        digest: Digest,
        /// The capacities that the change needed then. Publishing works them out again.
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        sign_offs: BTreeSet<Capacity>,
    }
    "change.approved" => ChangeApproved {
        change: ChangeId,
        digest: Digest,
        comment: Option<String>,
        /// With a capacity, the approval is a sign-off too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        capacity: Option<Capacity>,
    }
    /// What `user` approved or signed off with roles from their groups no longer counts.
    "change.approvalLapsed" => ApprovalLapsed { change: ChangeId, user: UserId }
    "change.scheduled" => ChangeScheduled { change: ChangeId, at: Instant, accepted: Vec<AcceptedRisk> }
    "change.unscheduled" => ChangeUnscheduled { change: ChangeId }
    /// As things stand, a scheduled change will not be published at its time. With no `reason`, the
    /// obstacle has gone.
    "change.blocked" => ChangeBlocked { change: ChangeId, reason: Option<String> }
    /// A scheduled change's time came, and it could not be published.
    "change.suspended" => ChangeSuspended { change: ChangeId, reason: String }
    /// An approver has asked for changes. The change returns to draft, and its approvals are void.
    "change.returned" => ChangeReturned { change: ChangeId, comment: String }
    "change.rejected" => ChangeRejected { change: ChangeId, comment: Option<String> }
    "change.withdrawn" => ChangeWithdrawn { change: ChangeId }
    "change.commented" => ChangeCommented { change: ChangeId, text: String }

    /// Takes a manifest off the air at once, with no approval.
    "stop.placed" => StopPlaced {
        environment: EnvironmentId,
        #[serde(rename = "ref")]
        reference: Ref,
        reason: String,
    }
    "stop.lifted" => StopLifted {
        environment: EnvironmentId,
        #[serde(rename = "ref")]
        reference: Ref,
    }

    /// Puts a manifest whose schedule is `onDemand` on the air.
    "switch.started" => SwitchStarted {
        environment: EnvironmentId,
        #[serde(rename = "ref")]
        reference: Ref,
        reason: String,
        /// When the run began, if a restore lost its start and this event makes it again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        since: Option<Instant>,
    }
    /// Someone ended a run, or their stop or release did. A run that lasts its whole duration ends
    /// with no event.
    "switch.ended" => SwitchEnded {
        environment: EnvironmentId,
        #[serde(rename = "ref")]
        reference: Ref,
        reason: String,
    }

    /// This and the next two take effect at the `release.published` that follows them.
    "zone.pinned" => ZonePinned { environment: EnvironmentId, zone: ZoneName, rules: Arc<ZoneRules> }
    "*.published" => ManifestPublished { environment: EnvironmentId, manifest: Manifest }
    "*.retired" => ManifestRetired {
        environment: EnvironmentId,
        #[serde(rename = "ref")]
        reference: Ref,
    }
    /// Makes a release, and closes the change that it came from.
    "release.published" => ReleasePublished {
        environment: EnvironmentId,
        release: u32,
        change: ChangeId,
        accepted: Vec<AcceptedRisk>,
        /// The ledgers of passes and ladders that this release alters.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        ledgers: BTreeMap<Ref, Arc<Ledger>>,
        /// The digest of the snapshot for no particular audience, at this event's time.
        snapshot_digest: Digest,
    }

    /// Follows each release that gives a drive new terms.
    "charity.termsSet" => TermsSet { drive: DriveId, terms: Arc<Terms> }
    /// The report replaces what those in `supersedes` say of its days, and adds to any others.
    "charity.reportRecorded" => ReportRecorded { drive: DriveId, report: Arc<Report>, supersedes: BTreeSet<Digest> }
    /// A new reading of a recorded file takes the place of the old, among the same reports and rates.
    "charity.reportReadAgain" => ReportReadAgain { drive: DriveId, report: Arc<Report>, supersedes: BTreeSet<Digest> }
    /// This version of Almanac does not read a report's file as it was recorded.
    "charity.reportDisputed" => ReportDisputed { drive: DriveId, report: Digest, dispute: Dispute }
    "charity.rateRecorded" => RateRecorded { drive: DriveId, rate: Rate }
    "charity.remitted" => Remitted { drive: DriveId, remittance: Remittance }
    "charity.decided" => Decided { drive: DriveId, decision: Decision }
    /// Takes a report, a rate, a remittance or a decision back.
    "charity.reversed" => Reversed { drive: DriveId, entry: Digest, reason: String }
    /// Signs off the statement with this digest. Any later event of the drive but an erasure reopens it.
    "charity.signedOff" => SignedOff { drive: DriveId, digest: Digest }
    /// A report's file or a receipt is deleted. What was recorded from it stands.
    "charity.fileErased" => FileErased { drive: DriveId, hash: Digest }
}

impl Event {
    /// The event's type in the log, such as `change.approved` or `season.published`.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn name(&self) -> Cow<'static, str> {
        let kind = match self {
            Self::ManifestPublished(event) => event.manifest.kind(),
            Self::ManifestRetired(event) => event.reference.kind,
            Self::StopPlaced(_)
            | Self::StopLifted(_)
            | Self::SwitchStarted(_)
            | Self::SwitchEnded(_)
            | Self::ZonePinned(_)
            | Self::ReleasePublished(_)
            | log_events!()
            | access_events!()
            | setup_events!()
            | change_events!()
            | drive_events!() => return self.pattern().into(),
        };
        self.pattern().replace('*', kind.name()).into()
    }

    /// Reads stored data. Data of an older `schema` is upcast to the shape that this build has.
    pub fn decode(name: &str, schema: u32, data: &str) -> Result<Self, Unreadable> {
        let unreadable = |why: String| Unreadable { name: name.into(), schema, why };
        let pattern = match name.split_once('.') {
            Some((noun, verb)) if noun.parse::<Kind>().is_ok() => format!("*.{verb}"),
            _ => name.into(),
        };
        let event = Self::parse(&pattern, schema, data).map_err(unreadable)?;
        if event.name() != name {
            return Err(unreadable(format!("its data is that of {}", event.name())));
        }
        Ok(event)
    }

    /// The drive in whose ledger the event is, if any.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn drive(&self) -> Option<&DriveId> {
        match self {
            Self::TermsSet(TermsSet { drive, .. })
            | Self::ReportRecorded(ReportRecorded { drive, .. })
            | Self::ReportReadAgain(ReportReadAgain { drive, .. })
            | Self::ReportDisputed(ReportDisputed { drive, .. })
            | Self::RateRecorded(RateRecorded { drive, .. })
            | Self::Remitted(Remitted { drive, .. })
            | Self::Decided(Decided { drive, .. })
            | Self::Reversed(Reversed { drive, .. })
            | Self::SignedOff(SignedOff { drive, .. })
            | Self::FileErased(FileErased { drive, .. }) => Some(drive),
            log_events!()
            | access_events!()
            | setup_events!()
            | change_events!()
            | content_events!() => None,
        }
    }

    /// The change that the event is a step of, if any.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn change(&self) -> Option<ChangeId> {
        match self {
            Self::ChangeOpened(ChangeOpened { change, .. })
            | Self::ChangeReopened(ChangeReopened { change, .. })
            | Self::ChangeReturned(ChangeReturned { change, .. })
            | Self::ChangeBlocked(ChangeBlocked { change, .. })
            | Self::ChangeRevised(ChangeRevised { change, .. })
            | Self::ChangeSubmitted(ChangeSubmitted { change, .. })
            | Self::ChangeApproved(ChangeApproved { change, .. })
            | Self::ApprovalLapsed(ApprovalLapsed { change, .. })
            | Self::ChangeScheduled(ChangeScheduled { change, .. })
            | Self::ChangeUnscheduled(ChangeUnscheduled { change })
            | Self::ChangeSuspended(ChangeSuspended { change, .. })
            | Self::ChangeRejected(ChangeRejected { change, .. })
            | Self::ChangeWithdrawn(ChangeWithdrawn { change })
            | Self::ChangeCommented(ChangeCommented { change, .. })
            | Self::ReleasePublished(ReleasePublished { change, .. }) => Some(*change),
            Self::StopPlaced(_)
            | Self::StopLifted(_)
            | Self::SwitchStarted(_)
            | Self::SwitchEnded(_)
            | Self::ZonePinned(_)
            | Self::ManifestPublished(_)
            | Self::ManifestRetired(_)
            | log_events!()
            | access_events!()
            | setup_events!()
            | drive_events!() => None,
        }
    }

    /// A change's whole content, if the event holds it. A save may hold only an alteration.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn content(&self) -> Option<&Arc<Content>> {
        match self {
            Self::ChangeOpened(ChangeOpened { content, .. })
            | Self::ChangeReopened(ChangeReopened { content, .. }) => Some(content),
            Self::ChangeRevised(revised) => revised.content.as_ref(),
            Self::ChangeSubmitted(_)
            | Self::ChangeApproved(_)
            | Self::ApprovalLapsed(_)
            | Self::ChangeScheduled(_)
            | Self::ChangeUnscheduled(_)
            | Self::ChangeBlocked(_)
            | Self::ChangeSuspended(_)
            | Self::ChangeReturned(_)
            | Self::ChangeRejected(_)
            | Self::ChangeWithdrawn(_)
            | Self::ChangeCommented(_)
            | log_events!()
            | access_events!()
            | setup_events!()
            | content_events!()
            | drive_events!() => None,
        }
    }
}

/// Who a token speaks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Bearer {
    /// A person, with whatever roles they have at the time.
    Person(UserId),
    /// The game servers of one environment.
    Server(EnvironmentId),
    /// The backend that posts one environment's rating histograms.
    Ladders(EnvironmentId),
    /// Whoever has the link to one environment's calendar feed.
    Calendar(EnvironmentId),
    /// Test builds, which see one environment at a later time or with an open change.
    Preview(PreviewTerms),
    /// A shipped game. Its players all share the token, so it is no secret.
    Client(ClientTerms),
}

/// Whom a client token may ask about: the players of shipping clients.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClientTerms {
    pub environment: EnvironmentId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Id>,
}

impl ClientTerms {
    /// What the token settles about each of its players.
    pub fn pin(&self) -> Viewpoint {
        let target = Some(Target::ShippingClient);
        Viewpoint { platform: self.platform.clone(), region: None, target }
    }
}

/// What a preview token shows. What it leaves open, each request may choose.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PreviewTerms {
    pub environment: EnvironmentId,
    /// The token works only while this person may read the environment.
    pub issuer: UserId,
    /// What the preview's clock says when the token is issued. It runs on from there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeId>,
}

impl Bearer {
    pub fn environment(&self) -> Option<&EnvironmentId> {
        match self {
            Self::Person(_) => None,
            Self::Server(environment)
            | Self::Ladders(environment)
            | Self::Calendar(environment)
            | Self::Client(ClientTerms { environment, .. })
            | Self::Preview(PreviewTerms { environment, .. }) => Some(environment),
        }
    }

    /// The person on whose roles the token depends, if any.
    pub fn owner(&self) -> Option<UserId> {
        match self {
            Self::Person(user) | Self::Preview(PreviewTerms { issuer: user, .. }) => Some(*user),
            Self::Server(_) | Self::Ladders(_) | Self::Calendar(_) | Self::Client(_) => None,
        }
    }

    pub fn preview(&self) -> Option<&PreviewTerms> {
        match self {
            Self::Preview(terms) => Some(terms),
            Self::Person(_)
            | Self::Server(_)
            | Self::Ladders(_)
            | Self::Calendar(_)
            | Self::Client(_) => None,
        }
    }

    pub fn client(&self) -> Option<&ClientTerms> {
        if let Self::Client(terms) = self { Some(terms) } else { None }
    }
}

/// A risk that the publisher took knowingly.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedRisk {
    pub code: String,
    /// Absent for a risk that is about no manifest, such as a freeze.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Ref>,
    #[schemars(length(min = 1, max = 2000))]
    pub reason: String,
}

/// `[start, end)`, in which publishing is a risk to accept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Freeze {
    #[schemars(length(min = 1, max = 200))]
    pub name: String,
    pub start: Instant,
    pub end: Instant,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retired() -> Event {
        let environment = "vanguard/prod".parse();
        let reference = "battlePass/s1".parse();
        ManifestRetired { environment: environment.unwrap(), reference: reference.unwrap() }.into()
    }

    #[test]
    fn a_manifests_events_are_named_for_its_kind() {
        let event = retired();
        assert_eq!(event.name(), "battlePass.retired");
        assert_eq!(event.encode(), r#"{"environment":"vanguard/prod","ref":"battlePass/s1"}"#);
        assert_eq!(Event::decode("battlePass.retired", 1, &event.encode()), Ok(event));
    }

    #[test]
    fn a_newer_schema_is_refused_by_the_name_of_its_type() {
        let error = Event::decode("stop.placed", 2, "{}").unwrap_err().to_string();
        let expected = "this version of Almanac cannot read stop.placed (schema 2): \
                        that schema is unknown, and the newest known is 1";
        assert_eq!(error, expected);
    }

    #[test]
    fn a_later_type_schema_or_field_is_unreadable_rather_than_ignored() {
        let data = retired().encode();
        let extended = data.replace('{', r#"{"grace":1,"#);
        for (name, schema, data, why) in [
            ("quest.retired", 1, &data, "that type is unknown"),
            ("battlePass.retired", 2, &data, "that schema is unknown"),
            ("battlePass.retired", 0, &data, "that schema is unknown"),
            ("season.retired", 1, &data, "its data is that of battlePass.retired"),
            ("battlePass.retired", 1, &extended, "unknown field `grace`"),
        ] {
            let error = Event::decode(name, schema, data).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }
}
