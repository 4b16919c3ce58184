//! No snapshot, now or later, may grow past what a fleet can fetch. No schedule is expanded to find
//! out: each manifest counts at its heaviest for as long as it can be in a snapshot.

use std::collections::HashSet;

use super::when;
use crate::kinds::Rotation;
use crate::time::{Instant, Span};
use crate::{Catalogue, Finding, Manifest, limits, snapshot};

/// About what one listed window takes, with its phases.
const BYTES_PER_WINDOW: usize = 200;

/// The most that the catalogue's snapshots hold from `now` on.
#[derive(Default)]
struct Peak {
    bytes: Level,
    windows: Level,
}

/// An amount, and when it is reached.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Level {
    amount: i64,
    at: Instant,
}

/// Why no snapshot of `catalogue` should be compiled for `at`.
pub fn too_large(catalogue: &Catalogue, at: Instant) -> Vec<Finding> {
    grown_too_large(&Catalogue::default(), catalogue, at)
}

/// The errors if `after` is over a limit. A catalogue that is already over one may still shrink.
pub(super) fn grown_too_large(before: &Catalogue, after: &Catalogue, now: Instant) -> Vec<Finding> {
    // This comes first, because measuring the catalogue follows its references.
    if let Some(finding) = super::too_costly_to_follow(before, after) {
        return vec![finding];
    }
    let mut findings = endless_rotations(before, after);
    let new = peak(after, now);
    let is_over = |level: Level, limit: usize| level.amount > limit as i64;
    let (what, at, limit) = if is_over(new.windows, limits::SNAPSHOT_WINDOWS)
        && new.windows.amount > peak(before, now).windows.amount
    {
        (
            format!("{} windows", new.windows.amount),
            new.windows.at,
            limits::SNAPSHOT_WINDOWS.to_string(),
        )
    } else if is_over(new.bytes, limits::SNAPSHOT_BYTES)
        && new.bytes.amount > peak(before, now).bytes.amount
    {
        (
            format!("{} KiB", new.bytes.amount >> 10),
            new.bytes.at,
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
        bytes += more_bytes;
        windows += more_windows;
        peak.bytes = peak.bytes.max(Level { amount: bytes, at });
        peak.windows = peak.windows.max(Level { amount: windows, at });
    }
    peak
}

/// The most windows that a manifest adds to a snapshot. That is at least one, which a battle pass
/// takes from its season.
fn most_windows(manifest: &Manifest) -> usize {
    let own = manifest.weight().windows.max(1);
    own + manifest.spec_as::<Rotation>().map_or(0, |rotation| rotation.most_members_in(own))
}
