//! Each event in words, for the audit index.

use events::access::Grants;
use events::event::{Decided, GroupsConfirmed, RateRecorded, RelinkAllowed, Remitted};
use events::{Actor, DriveId, EnvironmentId, Event, Recorded};
use manifests::kinds::Capacity;
use manifests::time::{Instant, rfc3339};
use manifests::{Id, Ref, listed};
use serde::Serialize;

use crate::charity::{Ledger, words};
use crate::{Change, State};

const WHY_APPROVALS_LAPSE: &str = "Single sign-on had not confirmed the approver's role for a week. They can sign on and approve again.";

#[derive(Debug, Serialize)]
pub(super) struct IndexRow {
    position: u64,
    time: Instant,
    r#type: String,
    actor: Actor,
    game: Option<Id>,
    environment: Option<Id>,
    change: Option<u64>,
    r#ref: Option<Ref>,
    summary: String,
    comment: Option<String>,
    capacity: Option<Capacity>,
}

impl IndexRow {
    /// `change` is the one that the event is a step of, as the event leaves it.
    pub fn new(before: &State, recorded: &Recorded, change: Option<&Change>) -> Self {
        let Recorded { entry, event, .. } = recorded;
        Self {
            position: entry.position,
            time: entry.time,
            r#type: entry.r#type.clone(),
            actor: entry.actor,
            game: before.game_of(event).cloned(),
            environment: before.environment_of(event).map(|environment| environment.name.clone()),
            change: change.map(|change| change.id.0),
            r#ref: match event {
                Event::ManifestPublished(it) => Some(it.manifest.reference.clone()),
                Event::ManifestRetired(it) => Some(it.reference.clone()),
                Event::StopPlaced(it) => Some(it.reference.clone()),
                Event::StopLifted(it) => Some(it.reference.clone()),
                _ => event.drive().map(DriveId::reference),
            },
            summary: summary(before, event, change),
            capacity: if let Event::ChangeApproved(it) = event { it.capacity } else { None },
            comment: match event {
                Event::ChangeApproved(it) => it.comment.clone(),
                Event::ChangeRejected(it) => it.comment.clone(),
                Event::ChangeReturned(it) => Some(it.comment.clone()),
                Event::ChangeBlocked(it) => it.reason.clone(),
                Event::ChangeCommented(it) => Some(it.text.clone()),
                Event::ChangeScheduled(it) if !it.accepted.is_empty() => {
                    Some(it.accepted.iter().map(|it| &*it.reason).collect::<Vec<_>>().join("\n"))
                }
                Event::ChangeSuspended(it) => Some(it.reason.clone()),
                Event::ApprovalLapsed(_) => Some(WHY_APPROVALS_LAPSE.into()),
                Event::StopPlaced(it) => Some(it.reason.clone()),
                _ => None,
            },
        }
    }
}

fn summary(before: &State, event: &Event, change: Option<&Change>) -> String {
    let change = change.map(|it| format!("change {}, {}", it.id, it.content.title));
    let change = change.unwrap_or_default();
    let by_ledger = |tell: &dyn Fn(&Ledger) -> String| {
        let ledger = event.drive().and_then(|drive| before.ledgers.get(drive));
        ledger.map(|ledger| tell(ledger)).unwrap_or_default()
    };
    match event {
        Event::LogStarted(_) => "started the log".into(),
        Event::LogRestored(it) => format!("accepted a restore, which began epoch {}", it.epoch),
        Event::SnapshotKeysSet(it) => {
            let ids = listed(it.keys.iter().map(|key| &key.id), "and");
            format!("set the keys that sign snapshots to {ids}")
        }
        Event::UserCreated(it) => format!("added {} with {}", it.user, roles(&it.grants)),
        Event::RolesChanged(changed) if !changed.made_permanent.is_empty() => format!(
            "left {} with {}, and made {} permanent",
            changed.user,
            roles(&changed.grants),
            roles(&changed.made_permanent)
        ),
        Event::RolesChanged(it) => format!("left {} with {}", it.user, roles(&it.grants)),
        Event::GroupsChanged(it) => {
            format!("left {} with {}, as their groups have it", it.user, roles(&it.grants))
        }
        Event::GroupsConfirmed(GroupsConfirmed { user, until }) => {
            format!("confirmed the groups of {user} until {}", rfc3339(*until))
        }
        Event::UserLinked(linked) => {
            format!("linked {} to an account at the provider", linked.user)
        }
        Event::RelinkAllowed(RelinkAllowed { user, until }) => {
            format!("allowed {user} to be linked again until {}", rfc3339(*until))
        }
        Event::UserRecovered(it) => format!("gave {} a link to recover access", it.user),
        Event::UserErased(it) => format!("erased {}", it.user),
        Event::GroupsMapped(it) if it.groups.is_empty() => "gave no group a role".into(),
        Event::GroupsMapped(it) => {
            let groups =
                it.groups.iter().map(|(group, it)| format!("the group {group} {}", roles(it)));
            format!("gave {}", groups.collect::<Vec<_>>().join("; "))
        }
        Event::TokenIssued(it) => format!("issued token {}, {}", it.token, it.name),
        Event::TokenRevoked(it) => {
            let name = before.token(it.token).map_or("", |(_, token)| &token.name);
            format!("revoked token {}, {name}", it.token)
        }
        Event::GameCreated(it) => format!("created the game {}", it.name),
        Event::EnvironmentCreated(it) => format!("created the environment {}", it.environment),
        Event::EnvironmentsOrdered(ordered) => {
            format!(
                "put the environments of {} in the order {}",
                ordered.game,
                listed(&ordered.order, "and")
            )
        }
        Event::ApprovalsSet(it) => {
            format!("set the approvals of {} to {}", it.environment, it.approvals)
        }
        Event::FreezeDeclared(it) => {
            let start = rfc3339(it.terms.start);
            let end = rfc3339(it.terms.end);
            format!("declared freeze {}, {}, from {start} to {end}", it.freeze, it.terms.name)
        }
        Event::FreezeLifted(it) => format!("lifted freeze {}", it.freeze),
        Event::ArtworkUploaded(it) => format!("uploaded the artwork {}", it.hash.short()),
        Event::ArtworkErased(it) => format!("erased the artwork {}", it.hash.short()),
        Event::WebhookAdded(it) => {
            format!("added webhook {}, {}", it.webhook, it.subscription.name)
        }
        Event::WebhookRemoved(it) => format!("removed webhook {}", it.webhook),
        Event::ChangeOpened(_) => format!("opened {change}"),
        Event::ChangeReopened(_) => format!("reopened {change}"),
        Event::ChangeReturned(_) => format!("asked for changes to {change}"),
        Event::ChangeBlocked(blocked) => match blocked.reason {
            Some(_) => format!("found a hindrance to the timed publishing of {change}"),
            None => format!("found no more hindrance to the timed publishing of {change}"),
        },
        Event::ChangeRevised(_) => format!("revised {change}"),
        Event::ChangeSubmitted(_) => format!("submitted {change}"),
        Event::ChangeApproved(it) => match it.capacity {
            Some(capacity) => format!("signed off {change}, for {capacity}"),
            None => format!("approved {change}"),
        },
        Event::ChangeScheduled(it) => format!("scheduled {change}, for {}", rfc3339(it.at)),
        Event::ApprovalLapsed(lapsed) => {
            format!("withdrew the lapsed approval that {} gave {change}", lapsed.user)
        }
        Event::ChangeUnscheduled(_) => format!("unscheduled {change}"),
        Event::ChangeSuspended(_) => format!("suspended {change}"),
        Event::ChangeRejected(_) => format!("rejected {change}"),
        Event::ChangeWithdrawn(_) => format!("withdrew {change}"),
        Event::ChangeCommented(_) => format!("commented on {change}"),
        Event::StopPlaced(it) => {
            format!("stopped {}: {}", named(before, &it.environment, &it.reference), it.reason)
        }
        Event::StopLifted(it) => {
            format!("lifted the stop of {}", named(before, &it.environment, &it.reference))
        }
        Event::ZonePinned(it) => format!("pinned the rules of the zone {}", it.zone),
        Event::ManifestPublished(it) => {
            format!("published {}, {}", it.manifest.reference, it.manifest.name)
        }
        Event::ManifestRetired(it) => {
            format!("retired {}", named(before, &it.environment, &it.reference))
        }
        Event::ReleasePublished(it) => format!("published release {} from {change}", it.release),
        Event::TermsSet(it) => {
            format!("set the terms of {}: {}", it.drive.id, words::promise(&it.terms))
        }
        Event::ReportRecorded(it) => by_ledger(&|ledger| ledger.tell_recorded(it)),
        Event::ReportReadAgain(it) => by_ledger(&|ledger| ledger.tell_read_again(it)),
        Event::ReportDisputed(it) => by_ledger(&|ledger| ledger.tell_disputed(it)),
        Event::RateRecorded(RateRecorded { drive, rate }) => by_ledger(&|ledger| {
            let rate_told = ledger.tell_rate(rate);
            match rate.report.filter(|_| rate.inherited.is_some()) {
                Some(heir) => {
                    format!("gave {} of {} {rate_told}", ledger.file_name(&heir), drive.id)
                }
                None => format!("recorded {rate_told} in {}, from {}", drive.id, rate.source),
            }
        }),
        Event::Remitted(Remitted { drive, remittance: it }) => {
            format!(
                "recorded that {} went to {} for {}, as {}",
                it.amount, it.beneficiary, drive.id, it.reference
            )
        }
        Event::Decided(Decided { drive, decision: it }) => {
            format!(
                "decided on {}% for question {} of {}: {}",
                it.percent,
                it.question.short(),
                drive.id,
                it.reason
            )
        }
        Event::Reversed(it) => by_ledger(&|ledger| ledger.tell_reversed(it)),
        Event::SignedOff(it) => {
            format!("signed off statement {} of {}", it.digest.short(), it.drive.id)
        }
        Event::FileErased(it) => by_ledger(&|ledger| ledger.tell_erased(&it.hash)),
    }
}

/// The ref stays beside the name, since the log is searched by either.
fn named(state: &State, environment: &EnvironmentId, reference: &Ref) -> String {
    let manifest =
        state.environments.get(environment).and_then(|found| found.catalogue.get(reference));
    manifest
        .map_or_else(|| reference.to_string(), |manifest| format!("{reference}, {}", manifest.name))
}

fn roles(grants: &Grants) -> String {
    let roles = grants.0.iter().map(|grant| {
        let capacity = grant.capacity.map(|it| format!(" for {it}")).unwrap_or_default();
        let game = grant.game.as_ref().map_or("all games", Id::as_str);
        let environment =
            grant.environment.as_ref().map(|name| format!("/{name}")).unwrap_or_default();
        format!("{}{capacity} on {game}{environment}", grant.role)
    });
    if grants.0.is_empty() {
        "no role".into()
    } else {
        format!("the role {}", listed(roles, "and"))
    }
}
