//! Turns an approved change into a release.

use events::access::Permission;
use events::event::{
    AcceptedRisk, ApprovalsSet, ChangeScheduled, ChangeSuspended, ManifestPublished,
    ManifestRetired, ReleasePublished, ZonePinned,
};
use events::{ChangeId, Event};
use manifests::time::Instant;
use manifests::{Finding, Severity};
use projections::{Change, Environment};

use super::{Context, Decision, Refusal, approvals, drives, schedules};

/// The checks run again here: the catalogue and the time have both moved on since the approval.
pub fn publish(
    cx: Context,
    change: &Change,
    environment: &Environment,
    accept: &[AcceptedRisk],
) -> Decision {
    approvals::require(cx, change, environment)?;
    let accepted = clear(cx, change, environment, accept)?;
    let mut edit = cx.pinned(change, environment);
    // A manifest that is put as it stands gets no new version, and overtakes nobody.
    edit.put.retain(|put| environment.catalogue.get(&put.reference) != Some(put));
    let id = || environment.id.clone();
    let zones = edit.zones.clone().into_iter();
    let mut events: Vec<Event> = zones
        .map(|(zone, rules)| ZonePinned { environment: id(), zone, rules }.into())
        .chain(edit.entries().map(|(reference, manifest)| match manifest.cloned() {
            Some(manifest) => ManifestPublished { environment: id(), manifest }.into(),
            None => ManifestRetired { environment: id(), reference: reference.clone() }.into(),
        }))
        .collect();

    let released = environment.released(&edit, cx.state.size() + events.len() as u64);
    let closing = ReleasePublished {
        environment: id(),
        release: released.release,
        change: change.id,
        accepted,
        snapshot_digest: released.snapshot_digest(cx.now),
    };
    events.push(closing.into());
    let lower = change.content.approvals.filter(|approvals| *approvals < environment.approvals);
    events.extend(lower.map(|approvals| ApprovalsSet { environment: id(), approvals }.into()));
    events.extend(drives::new_terms(cx, &released));
    Ok(events)
}

/// The change must be fit to publish at `at`, as far as can be told now.
pub fn schedule(
    cx: Context,
    change: &Change,
    environment: &Environment,
    at: Instant,
    accept: &[AcceptedRisk],
) -> Result<Event, Refusal> {
    if at <= cx.now {
        return Err(Refusal::Invalid {
            path: "/at",
            why: "that time has passed; leave it out to publish now",
        });
    }
    approvals::require(cx, change, environment)?;
    schedules::require_no_rival(cx, change, environment, at)?;
    let accepted = clear(Context { now: at, ..cx }, change, environment, accept)?;
    Ok(ChangeScheduled { change: change.id, at, accepted }.into())
}

/// Both outcomes end the appointment, and this runs at the head of the log, so it happens once.
pub fn if_due(cx: Context, id: ChangeId) -> Vec<Event> {
    let due =
        cx.open_change(id, Permission::Publish).ok().filter(|(change, _)| change.is_due(cx.now));
    let Some((change, environment)) = due else { return Vec::new() };
    let Some(appointment) = &change.appointment else { return Vec::new() };
    let published = schedules::require_its_publisher(cx, change, appointment)
        .and_then(|()| publish(cx, change, environment, &appointment.accepted));
    published.unwrap_or_else(|refusal| {
        vec![
            ChangeSuspended { change: id, reason: schedules::as_a_reason(&refusal, environment) }
                .into(),
        ]
    })
}

pub fn suspend_if_due(cx: Context, id: ChangeId, reason: &str) -> Vec<Event> {
    let is_due = cx.state.changes.get(&id).is_some_and(|change| change.is_due(cx.now));
    Vec::from_iter(is_due.then(|| ChangeSuspended { change: id, reason: reason.into() }.into()))
}

/// All that stands between an approved change and its release. Gives the risks that were accepted.
fn clear(
    cx: Context,
    change: &Change,
    environment: &Environment,
    accept: &[AcceptedRisk],
) -> Result<Vec<AcceptedRisk>, Refusal> {
    require_not_overtaken(change, environment)?;
    accepted(cx.free_of_errors(change, environment)?, accept)
}

pub(super) fn require_not_overtaken(
    change: &Change,
    environment: &Environment,
) -> Result<(), Refusal> {
    let overtaken = environment.overtaken(&change.content);
    if overtaken.is_empty() { Ok(()) } else { Err(Refusal::Overtaken(overtaken)) }
}

/// Those of `offered` that answer a risk, provided that every risk has one.
pub(super) fn accepted(
    mut findings: Vec<Finding>,
    offered: &[AcceptedRisk],
) -> Result<Vec<AcceptedRisk>, Refusal> {
    let answers = |offer: &AcceptedRisk, risk: &Finding| {
        offer.code == risk.code
            && risk.reference == offer.reference
            && !offer.reason.trim().is_empty()
    };
    findings.retain(|finding| finding.severity == Severity::Risk);
    let used = offered.iter().filter(|offer| findings.iter().any(|risk| answers(offer, risk)));
    let used: Vec<_> = used.cloned().collect();
    findings.retain(|risk| !used.iter().any(|offer| answers(offer, risk)));
    if findings.is_empty() { Ok(used) } else { Err(Refusal::Risks(findings)) }
}
