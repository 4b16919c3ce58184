//! A manifest takes its windows from one place.

use crate::kinds::Rotation;
use crate::time::Instant;
use crate::{Catalogue, Finding, Kind};

pub(super) fn unfit_members(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rotation, spec) in catalogue.of_kind::<Rotation>() {
        for (path, member) in spec.members() {
            let message = match catalogue.get(member) {
                Some(it) if it.kind() == Kind::Settings => {
                    "settings hold always, so they cannot take turns".into()
                }
                Some(it) if it.schedule.is_some() => {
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
