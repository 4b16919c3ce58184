//! Turns an approved change into a release.

use events::Event;
use events::event::{
    AcceptedRisk, ManifestPublished, ManifestRetired, ReleasePublished, ZonePinned,
};
use manifests::{Finding, Severity};
use projections::{Change, Environment};

use super::{Context, Decision, Refusal, approvals};

/// The checks run again here: the catalogue and the time have both moved on since the approval.
pub fn publish(
    cx: Context,
    change: &Change,
    environment: &Environment,
    accept: &[AcceptedRisk],
) -> Decision {
    approvals::require(change, environment)?;
    let overtaken = environment.overtaken(&change.content);
    if !overtaken.is_empty() {
        return Err(Refusal::Overtaken(overtaken));
    }
    let accepted = accepted(cx.free_of_errors(change, environment)?, accept)?;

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
    Ok(events)
}

/// Those of `offered` that answer a risk, provided that every risk has one.
fn accepted(
    mut findings: Vec<Finding>,
    offered: &[AcceptedRisk],
) -> Result<Vec<AcceptedRisk>, Refusal> {
    let answers = |offer: &AcceptedRisk, risk: &Finding| {
        offer.code == risk.code
            && risk.reference.as_ref() == Some(&offer.reference)
            && !offer.reason.trim().is_empty()
    };
    findings.retain(|finding| finding.severity == Severity::Risk);
    let used = offered.iter().filter(|offer| findings.iter().any(|risk| answers(offer, risk)));
    let used: Vec<_> = used.cloned().collect();
    findings.retain(|risk| !used.iter().any(|offer| answers(offer, risk)));
    if findings.is_empty() { Ok(used) } else { Err(Refusal::Risks(findings)) }
}
