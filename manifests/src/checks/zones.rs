//! New schedules are placed by the zone rules that were pinned earlier, which may be out of date.

use std::collections::HashSet;

use super::when;
use crate::time::Instant;
use crate::time::tzdb::ZoneSource;
use crate::{Catalogue, Edit, Finding, Move};

/// A warning for each manifest of `edit` that the rules of `source` would put elsewhere.
pub fn outdated_zones(
    before: &Catalogue,
    edit: &Edit,
    source: ZoneSource,
    now: Instant,
) -> Vec<Finding> {
    let written: HashSet<_> = edit.refs().collect();
    let mut findings = Vec::new();
    for update in before.edited(edit).excerpt_to_place(&edit.put).zone_updates(source, now) {
        for Move { reference, before, .. } in
            update.moves.iter().filter(|moved| written.contains(&moved.reference))
        {
            let message = format!(
                "the rules of {} have changed since this environment pinned them, and the window of {} \
                 would be off by the clock there; adopt the new rules with adoptZones",
                update.zone,
                when(before.start)
            );
            findings.push(Finding::warning("outdated-zone", "/schedule", message).about(reference));
        }
    }
    findings
}
