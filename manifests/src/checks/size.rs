//! No snapshot, now or later, grows past what a fleet can fetch. Nothing is expanded to find out:
//! each manifest counts at its heaviest for as long as it can be in a snapshot.

use std::collections::HashSet;

use super::when;
use crate::kinds::Rotation;
use crate::time::{Instant, Span};
use crate::{Catalogue, Finding, Manifest, limits, snapshot};

/// About what one listed window takes, with its phases.
const BYTES_PER_WINDOW: usize = 200;

/// What the catalogue's snapshots from `now` on hold at the most.
#[derive(Default)]
struct Peak {
    bytes: (i64, Instant),
    windows: (i64, Instant),
}

/// Why no snapshot of `catalogue` should be compiled for `at`.
pub fn too_large(catalogue: &Catalogue, at: Instant) -> Vec<Finding> {
    grown_too_large(&Catalogue::default(), catalogue, at)
}

/// A catalogue that is already over a limit may still shrink.
pub(super) fn grown_too_large(before: &Catalogue, after: &Catalogue, now: Instant) -> Vec<Finding> {
    // Measuring follows references, which is what this bounds.
    if let Some(finding) = super::too_costly_to_follow(before, after) {
        return vec![finding];
    }
    let mut findings = endless_rotations(before, after);
    let new = peak(after, now);
    let is_over = |(amount, _): (i64, Instant), limit: usize| amount > limit as i64;
    let (what, at, limit) = if is_over(new.windows, limits::SNAPSHOT_WINDOWS)
        && new.windows.0 > peak(before, now).windows.0
    {
        (format!("{} windows", new.windows.0), new.windows.1, limits::SNAPSHOT_WINDOWS.to_string())
    } else if is_over(new.bytes, limits::SNAPSHOT_BYTES) && new.bytes.0 > peak(before, now).bytes.0
    {
        (
            format!("{} KiB", new.bytes.0 >> 10),
            new.bytes.1,
            format!("{} KiB", limits::SNAPSHOT_BYTES >> 10),
        )
    } else {
        return findings;
    };
    let message = format!(
        "from {}, a snapshot could hold {what}, and the limit is {limit}; publish less, start less \
         often, or give what recurs an until",
        when(at)
    );
    findings.push(Finding::error("snapshot-too-large", "", message));
    findings
}

fn endless_rotations(before: &Catalogue, after: &Catalogue) -> Vec<Finding> {
    let most = limits::WINDOWS_PER_ROTATION;
    let rotations = after.of_kind::<Rotation>().map(|(manifest, _)| manifest);
    let endless = rotations.filter(|rotation| {
        (before.get(&rotation.reference) != Some(rotation) || !after.places_alike(before, rotation))
            && after.plan(rotation).is_some_and(|plan| plan.count(Span::ALWAYS, most + 1) > most)
    });
    let message = format!(
        "a rotation may have {most} windows, and this has more before 2100; give it an until"
    );
    endless
        .map(|rotation| {
            Finding::error("too-many-windows", "/schedule", &message).about(&rotation.reference)
        })
        .collect()
}

fn peak(catalogue: &Catalogue, now: Instant) -> Peak {
    let links = catalogue.manifests().flat_map(|manifest| catalogue.links(manifest));
    let mut referred_to = HashSet::with_capacity(catalogue.refs().len());
    referred_to.extend(links.map(|link| &link.target));
    let mut peak = Peak::default();
    let mut bytes = 0;
    let mut windows = 0;
    let mut changes = Vec::new();
    let mut count = |span: Span, bytes: usize, windows: usize| {
        let bytes = (bytes + windows * BYTES_PER_WINDOW) as i64;
        let windows = windows as i64;
        if now < span.to {
            changes.extend([(span.from.max(now), bytes, windows), (span.to, -bytes, -windows)]);
        }
    };
    for manifest in catalogue.manifests() {
        let Some(lifetime) = catalogue.plan(manifest).map(|plan| plan.lifetime()) else {
            bytes += manifest.weight().bytes as i64;
            continue;
        };
        let listed = Span { from: lifetime.from - snapshot::HORIZON, ..lifetime };
        let held = if referred_to.contains(&manifest.reference) { Span::ALWAYS } else { listed };
        count(held, manifest.weight().bytes, 0);
        count(listed, 0, most_windows(manifest));
    }
    changes.push((now, 0, 0));
    changes.sort_unstable();
    for (at, more_bytes, more_windows) in changes {
        (bytes, windows) = (bytes + more_bytes, windows + more_windows);
        peak =
            Peak { bytes: peak.bytes.max((bytes, at)), windows: peak.windows.max((windows, at)) };
    }
    peak
}

/// A battle pass that runs with its season has one.
fn most_windows(manifest: &Manifest) -> usize {
    let own = manifest.weight().windows.max(1);
    own + manifest.spec_as::<Rotation>().map_or(0, |rotation| rotation.most_members_in(own))
}
