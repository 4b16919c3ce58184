//! A manifest takes its windows from one place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Scope, Step, Subjects};
use crate::catalogue::Lookup;
use crate::kinds::{Offer, Rotation};
use crate::{Catalogue, Finding, Kind, Manifest, json};

pub(super) fn unfit_members(scope: Scope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rotation, spec) in scope.of_kind::<Rotation>() {
        for (path, member) in spec.members() {
            let message = match scope.catalogue.get(member) {
                Some(manifest) if manifest.kind() == Kind::Settings => {
                    "settings hold always, so they cannot take turns".into()
                }
                Some(manifest) if manifest.kind() == Kind::Segment => {
                    "a segment cannot take turns; name it in the audience of what does".into()
                }
                Some(manifest) if manifest.schedule.is_some() => {
                    format!(
                        "{member} has a schedule of its own; remove that, or take it out of this slot"
                    )
                }
                _ => continue,
            };
            let finding = Finding::error("rotation-member", path, message);
            findings.push(finding.about(&rotation.reference).with(member));
        }
    }
    findings
}

/// Finds members that the change takes out of their last rotation. A member has no schedule, so it
/// would then be always available.
pub(super) fn left_behind(step: &Step) -> Vec<Finding> {
    let mut left = BTreeMap::new();
    for rotation in step.edit.refs().filter_map(|reference| step.before.get(reference)) {
        let slots = rotation.spec_as::<Rotation>().into_iter().flat_map(|spec| &spec.slots);
        for member in slots.flatten().filter_map(|member| step.after.get(member)) {
            if step.after.is_always_available(member) {
                left.entry(&member.reference).or_insert((member, rotation));
            }
        }
    }
    let findings = left.into_values().map(|(member, rotation)| {
        always_available_risk(
            member,
            rotation,
            &format!("this no longer takes turns in {}", rotation.name),
        )
    });
    findings.collect()
}

/// Finds copies of a rotation's members that no rotation holds, and that would therefore be always
/// available.
pub(super) fn copied_alone(step: &Step) -> Vec<Finding> {
    let added = || step.written().filter(|put| step.before.get(&put.reference).is_none());
    let adds_a_season = added().any(|put| put.kind() == Kind::Season);
    let unscheduled: Vec<_> = added().filter(|put| step.after.is_always_available(put)).collect();
    if unscheduled.is_empty() {
        return Vec::new();
    }
    let rotations = if adds_a_season || matches!(step.subjects, Subjects::Everything) {
        step.before.all(Kind::Rotation).collect()
    } else {
        rotations_selling_the_same(step.before, &unscheduled)
    };
    let mut originals = HashMap::new();
    for rotation in rotations {
        let Some(spec) = rotation.spec_as::<Rotation>() else { continue };
        for member in spec.slots.iter().flatten().filter_map(|member| step.before.get(member)) {
            originals.extend(likeness(member, adds_a_season).map(|key| (key, (member, rotation))));
        }
    }
    if originals.is_empty() {
        return Vec::new();
    }
    let findings = unscheduled.into_iter().filter_map(|copy| {
        let (original, rotation) = originals.get(&likeness(copy, adds_a_season)?)?;
        let why = format!(
            "this is like {}, which takes turns in {}, but no rotation holds it",
            original.name, rotation.name
        );
        Some(always_available_risk(copy, rotation, &why))
    });
    findings.collect()
}

/// The rotations that may hold the original of an offer among `copies`, in the order of their refs.
fn rotations_selling_the_same<'a>(
    catalogue: &'a Catalogue,
    copies: &[&Manifest],
) -> Vec<&'a Manifest> {
    let first_items = copies.iter().filter_map(|copy| copy.spec_as::<Offer>()?.items.first());
    let items: BTreeSet<_> = first_items.map(|sold| sold.item.to_ref()).collect();
    let sellers = items.into_iter().flat_map(|item| catalogue.look_up(Lookup::Selling(item)));
    let rotations = sellers.flat_map(|seller| catalogue.rotations(seller));
    let by_ref: BTreeMap<_, _> =
        rotations.map(|rotation| (&rotation.reference, rotation)).collect();
    by_ref.into_values().collect()
}

/// What a copy has in common with its original, since a manifest does not say what it was copied
/// from. Many events and challenges are alike by chance, so they count only if the change adds a
/// season.
fn likeness(manifest: &Manifest, adds_a_season: bool) -> Option<(Kind, String)> {
    let spec = &manifest.json()["spec"];
    let shared = match manifest.kind() {
        Kind::Offer => spec.get("items").filter(|items| items.get(0).is_some())?,
        Kind::Challenge if adds_a_season => &spec["objective"],
        Kind::Event if adds_a_season => spec,
        _ => return None,
    };
    Some((manifest.kind(), json::canonical(shared)))
}

fn always_available_risk(manifest: &Manifest, rotation: &Manifest, why: &str) -> Finding {
    let state = if manifest.kind() == Kind::Offer { "on sale" } else { "available" };
    let message = format!(
        "{why}, so it would be {state} at once and for good; retire it, give it a slot or a \
         schedule, or accept this with a reason"
    );
    let finding = Finding::risk(Rotation::LEFT_BEHIND, "/schedule", message);
    finding.about(&manifest.reference).with(&rotation.reference)
}
