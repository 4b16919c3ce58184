//! A schedule that is anchored to another manifest needs that manifest to have exactly one window.

use super::Scope;
use crate::kinds::{CharityDrive, Season};
use crate::schedule::Schedule;
use crate::{Catalogue, Finding, Manifest};

pub(super) fn unusable(scope: Scope) -> Vec<Finding> {
    let catalogue = scope.catalogue;
    let findings = scope.manifests().filter_map(|manifest| {
        let (field, anchor) = manifest.schedule.as_ref()?.anchor()?;
        let (code, message) = fault(catalogue, manifest, catalogue.get(anchor)?)?;
        let finding = Finding::error(code, format!("/schedule/{field}"), message);
        Some(finding.about(&manifest.reference).with(anchor))
    });
    findings.collect()
}

fn fault(
    catalogue: &Catalogue,
    manifest: &Manifest,
    anchor: &Manifest,
) -> Option<(&'static str, String)> {
    let other = &anchor.reference;
    if catalogue.is_circular(manifest) {
        let message =
            format!("by way of {other}, this schedule hangs on itself; give one of them a date");
        return Some(("schedule-cycle", message));
    }
    let is_for_all_at_once =
        manifest.spec_as::<Season>().is_some() || manifest.spec_as::<CharityDrive>().is_some();
    let why = match catalogue.plan(manifest) {
        Some(plan) if plan.is_local() && is_for_all_at_once => {
            "runs on each player's own clock, and this must start at one instant for everyone"
        }
        Some(_) => return None,
        None if catalogue.is_always_available(anchor) => "has no schedule",
        None if !catalogue.rotations(anchor).is_empty() => "is in a rotation",
        None if anchor.schedule.as_ref().is_none_or(Schedule::has_one_window) => {
            "has no window until its own fault is mended"
        }
        None => "has more than one window",
    };
    Some(("unusable-anchor", format!("{other} {why}; name a manifest with one window")))
}
