//! Turns an approved change into a release.

use std::collections::HashSet;

use events::Event;
use events::event::{
    AcceptedRisk, ApprovalsSet, ManifestPublished, ManifestRetired, ReleasePublished, ZonePinned,
};
use manifests::{Finding, Severity};
use projections::{Change, Environment};

use crate::{Context, Decision, Refusal, approvals, drives, switches};

/// The checks run again here: the catalogue and the time have both moved on since the approval.
pub fn publish(
    cx: Context,
    change: &Change,
    environment: &Environment,
    accept: &[AcceptedRisk],
) -> Decision {
    approvals::require_approved(cx, change, environment)?;
    let accepted = ensure_publishable(cx, change, environment, accept)?;
    let mut edit = cx.pinned(change, environment);
    // A manifest that is put unchanged gets no new version, and so overtakes no other change.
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

    let next = cx.next_release(change, environment, &edit)?;
    let position = cx.state.size() + events.len() as u64;
    let closing = ReleasePublished {
        environment: id(),
        release: next.environment.release,
        change: change.id,
        accepted,
        ledgers: edit.ledgers.clone(),
        snapshot_digest: next.snapshot_digest(environment, cx.now, position),
    };
    events.push(closing.into());
    let lower = change.content.approvals.filter(|approvals| *approvals < environment.approvals);
    events.extend(lower.map(|approvals| ApprovalsSet { environment: id(), approvals }.into()));
    events.extend(drives::new_terms(cx, &next.environment));
    events.extend(switches::cut_short(cx, environment, &next.following(environment)));
    Ok(events)
}

/// Requires that `change` is not overtaken, has no errors, and has every risk accepted. Gives the
/// risks that were accepted.
pub fn ensure_publishable(
    cx: Context,
    change: &Change,
    environment: &Environment,
    accept: &[AcceptedRisk],
) -> Result<Vec<AcceptedRisk>, Refusal> {
    require_not_overtaken(change, environment)?;
    accepted_risks(cx.free_of_errors(change, environment)?, accept)
}

pub fn require_not_overtaken(change: &Change, environment: &Environment) -> Result<(), Refusal> {
    let overtaken = environment.overtaken(&change.content);
    if overtaken.is_empty() { Ok(()) } else { Err(Refusal::Overtaken(overtaken)) }
}

/// The acceptances among `offered` that answer a risk. It refuses if any risk has none.
pub fn accepted_risks(
    mut findings: Vec<Finding>,
    offered: &[AcceptedRisk],
) -> Result<Vec<AcceptedRisk>, Refusal> {
    findings.retain(|finding| finding.severity == Severity::Risk);
    // A bulk edit may have thousands of risks, so each side is looked up in a set.
    let risks: HashSet<_> = findings.iter().map(|risk| (&risk.code, &risk.reference)).collect();
    let answers = |offer: &&AcceptedRisk| {
        risks.contains(&(&offer.code, &offer.reference)) && !offer.reason.trim().is_empty()
    };
    let used: Vec<_> = offered.iter().filter(answers).cloned().collect();
    let answered: HashSet<_> = used.iter().map(|offer| (&offer.code, &offer.reference)).collect();
    findings.retain(|risk| !answered.contains(&(&risk.code, &risk.reference)));
    if findings.is_empty() { Ok(used) } else { Err(Refusal::Risks(findings)) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use events::{ChangeAction, Command, Proposal, ZoneAdoption};
    use manifests::Viewpoint;
    use manifests::time::{ZoneRules, rfc3339, tzdb};
    use projections::compile;

    use crate::Refusal;
    use crate::testing::{EDITOR, FIRST, Log, putting, stage};

    /// When the first window of `dev` starts.
    fn first_start(log: &Log) -> String {
        let snapshot =
            compile(&log.state.environments[&stage("dev")], log.now, &Viewpoint::default());
        rfc3339(snapshot.windows[0].window.extent.start)
    }

    #[test]
    fn checks_run_again_at_publish() {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", putting("gala")).submitted(EDITOR, "dev", putting("GALA"));
        log.publish().unwrap();
        let publish = Command::OnChange {
            change: FIRST,
            action: ChangeAction::Publish { seen: None, accept: vec![] },
        };
        assert!(
            matches!(log.run(EDITOR, &publish), Err(Refusal::Errors(found)) if found[0].code == "id-clash")
        );
    }

    #[test]
    fn putting_a_manifest_as_it_stands_gives_it_no_new_version() {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", putting("a")).publish().unwrap();
        assert_eq!(
            log.submitted(EDITOR, "dev", putting("a")).publish().unwrap(),
            ["release.published"]
        );
    }

    #[test]
    fn a_zones_first_rules_hold_until_a_change_adopts_newer_ones() {
        let mut log = Log::new();
        log.zones =
            |_| Some(Arc::new(ZoneRules { first_offset: 3 * 3600, transitions: Vec::new() }));
        log.submitted(EDITOR, "dev", putting("a")).publish().unwrap();
        log.zones = tzdb::rules;
        log.submitted(EDITOR, "dev", putting("b")).publish().unwrap();
        assert_eq!(first_start(&log), "2027-01-15T07:00:00Z");

        let adoption = Proposal { adopt_zones: ZoneAdoption::All(true), ..Proposal::default() };
        let events = log.submitted(EDITOR, "dev", adoption).publish().unwrap();
        assert_eq!(events, ["zone.pinned", "release.published"]);
        assert_eq!(first_start(&log), "2027-01-15T09:00:00Z");
    }

    #[test]
    fn event_times_are_cut_to_microseconds_and_never_go_backwards() {
        let mut log = Log::new();
        log.now = "2027-01-02T00:00:00.123456789Z".parse().unwrap();
        log.submitted(EDITOR, "dev", putting("a"));
        log.now = "2027-01-01T23:59:59Z".parse().unwrap();
        log.publish().unwrap();
        assert_eq!(rfc3339(log.state.time), "2027-01-02T00:00:00.123456Z");
    }
}
