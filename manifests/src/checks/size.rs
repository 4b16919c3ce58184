//! No snapshot, now or later, may grow past what a fleet can fetch. No schedule is expanded to find
//! out: each manifest counts at its heaviest for as long as it can be in a snapshot.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;

use super::scope::ids_in_configs_of;
use super::when;
use crate::catalogue::Lookup;
use crate::kinds::Override;
use crate::time::{Instant, Span};
use crate::weight;
use crate::{Catalogue, Finding, Id, Kind, Manifest, Severity, limits, snapshot};

/// The most that a snapshot takes apart from its manifests and windows. It names a game, an
/// environment, a platform, a region, a season and a theme.
const FRAME_BYTES: usize = 820 + 6 * Id::LONGEST;

/// What is limited in a snapshot.
#[derive(Clone, Copy)]
enum Measure {
    Windows,
    Bytes,
}

impl Measure {
    fn limit(self) -> usize {
        match self {
            Self::Windows => limits::SNAPSHOT_WINDOWS,
            Self::Bytes => limits::SNAPSHOT_BYTES,
        }
    }

    fn is_near_the_limit(self, amount: usize) -> bool {
        amount >= self.limit() / 5 * 4
    }

    /// What the snapshot would hold if every manifest were in it at once. No peak is higher.
    fn ceiling(self, catalogue: &Catalogue, now: Instant) -> usize {
        let weight = catalogue.totals().weight;
        match self {
            Self::Windows => weight.windows,
            Self::Bytes => {
                let has_targeting = catalogue.look_up(Lookup::Targeted).next().is_some();
                let overridden: usize =
                    override_loads(catalogue, now).iter().map(|load| load.amount).sum();
                let payers = catalogue.ledgers().filter_map(|(payer, _)| catalogue.get(payer));
                FRAME_BYTES
                    + weight.bytes()
                    + payers.map(weight::of_the_ledger).sum::<usize>()
                    + if has_targeting { weight.limited } else { 0 }
                    + overridden
            }
        }
    }

    /// The most that the catalogue's snapshots hold from `now` on, if that is near the limit.
    fn high_peak(self, catalogue: &Catalogue, now: Instant) -> Option<Level> {
        // The ceiling is known at once, while finding the peak reads every manifest.
        let peak =
            self.is_near_the_limit(self.ceiling(catalogue, now)).then(|| self.peak(catalogue, now));
        peak.filter(|peak| self.is_near_the_limit(peak.amount))
    }

    fn peak(self, catalogue: &Catalogue, now: Instant) -> Level {
        let loads = match self {
            Self::Windows => catalogue
                .manifests()
                .filter_map(|manifest| window_load(catalogue, manifest))
                .collect(),
            Self::Bytes => byte_loads(catalogue, now),
        };
        let mut changes = Vec::new();
        for Load { span, amount } in loads.into_iter().filter(|load| now < load.span.to) {
            let amount = amount as isize;
            changes.extend([(span.from.max(now), amount), (span.to, -amount)]);
        }
        // At one instant, what ends is taken off before what begins is added.
        changes.sort_unstable();
        let mut amount = 0;
        let levels = changes.into_iter().map(|(at, change)| {
            amount += change;
            Level { amount: amount.max(0).unsigned_abs(), at }
        });
        levels.max().unwrap_or(Level { amount: 0, at: now })
    }

    /// Says how much a snapshot could hold, and when, beside the limit.
    fn describe(self, peak: Level) -> String {
        let (amount, limit) = match self {
            Self::Windows => (format!("{} windows", peak.amount), self.limit().to_string()),
            Self::Bytes => {
                (format!("{} KiB", peak.amount >> 10), format!("{} KiB", self.limit() >> 10))
            }
        };
        format!("from {}, a snapshot could hold {amount}, and the limit is {limit}", when(peak.at))
    }

    fn error(self, peak: Level) -> Finding {
        let remedy = "publish less, start less often, or give what recurs an until";
        Finding::error("snapshot-too-large", "", format!("{}; {remedy}", self.describe(peak)))
    }

    fn warning(self, peak: Level) -> Finding {
        let remedy = "remove what is no longer needed, before a change is refused";
        Finding::warning("snapshot-near-limit", "", format!("{}; {remedy}", self.describe(peak)))
    }
}

/// An amount, and when it is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Level {
    amount: usize,
    at: Instant,
}

/// An amount that the snapshots of a span of time may hold.
struct Load {
    span: Span,
    amount: usize,
}

/// Why no snapshot of `catalogue` should be compiled for `at`.
pub fn too_large(catalogue: &Catalogue, at: Instant) -> Vec<Finding> {
    let mut findings = growth(&Catalogue::default(), catalogue, at);
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

/// The most bytes that a snapshot of `catalogue` can have from `now` on, for any audience and
/// under any stops.
pub fn most_snapshot_bytes(catalogue: &Catalogue, now: Instant) -> usize {
    Measure::Bytes.peak(catalogue, now).amount
}

/// Errors if `after` is over a limit, and warnings if it is near one. Only growth counts, so a
/// catalogue that is already over a limit may still shrink.
pub(super) fn growth(before: &Catalogue, after: &Catalogue, now: Instant) -> Vec<Finding> {
    // This comes first, because measuring the catalogue follows its references.
    if let Some(finding) = super::too_costly_to_follow(before, after) {
        return vec![finding];
    }
    let retimed = after.sources_retimed(before);
    let mut findings = endless_rotations(before, after, &retimed);
    // The windows of past seasons keep a game's ceiling high, so that alone would spare few checks.
    let has_more_windows = retimed.iter().any(|source| adds_windows(before, after, source));
    for measure in has_more_windows.then_some(Measure::Windows).into_iter().chain([Measure::Bytes])
    {
        let has_grown = |peak: &Level| peak.amount > measure.peak(before, now).amount;
        let Some(peak) = measure.high_peak(after, now).filter(has_grown) else { continue };
        if peak.amount > measure.limit() {
            findings.retain(|finding| finding.severity == Severity::Error);
            findings.push(measure.error(peak));
            break;
        }
        findings.push(measure.warning(peak));
    }
    findings
}

/// Warns of each limit that a published catalogue is near.
pub(super) fn near_a_limit(catalogue: &Catalogue, now: Instant) -> Vec<Finding> {
    let warning = |measure: Measure| Some(measure.warning(measure.high_peak(catalogue, now)?));
    [Measure::Windows, Measure::Bytes].into_iter().filter_map(warning).collect()
}

fn endless_rotations(before: &Catalogue, after: &Catalogue, retimed: &[&Manifest]) -> Vec<Finding> {
    let most = limits::WINDOWS_PER_ROTATION;
    let rotations = retimed.iter().copied().filter(|source| source.kind() == Kind::Rotation);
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

/// When snapshots may list the manifest's windows. None if it has no schedule to follow.
fn listed_span(catalogue: &Catalogue, manifest: &Manifest) -> Option<Span> {
    let lifetime = catalogue.plan(manifest)?.lifetime();
    Some(Span { from: lifetime.from - snapshot::HORIZON, ..lifetime })
}

/// `listed`, widened to when snapshots hold the manifest for one of its claim periods.
fn with_claims(catalogue: &Catalogue, manifest: &Manifest, listed: Span) -> Span {
    catalogue.claims_to(manifest).iter().fold(listed, |span, claim| Span {
        from: span.from.min(claim.from - snapshot::HORIZON),
        to: span.to.max(claim.until + TimeDelta::days(1)),
    })
}

fn window_load(catalogue: &Catalogue, manifest: &Manifest) -> Option<Load> {
    Some(Load { span: listed_span(catalogue, manifest)?, amount: manifest.weight().windows })
}

/// Whether `source` may have more windows at some time in `after` than it has in `before`.
fn adds_windows(before: &Catalogue, after: &Catalogue, source: &Manifest) -> bool {
    let old = before.get(&source.reference).and_then(|old| window_load(before, old));
    window_load(after, source).is_some_and(|new| {
        old.is_none_or(|old| {
            new.amount > old.amount || new.span.from < old.span.from || old.span.to < new.span.to
        })
    })
}

fn byte_loads(catalogue: &Catalogue, now: Instant) -> Vec<Load> {
    // An override brings what its patches name into a snapshot, and not its targets.
    let links = catalogue.manifests().flat_map(|manifest| {
        let is_overrider = manifest.kind().is_of_targeting();
        catalogue
            .links(manifest)
            .filter(move |link| !is_overrider || link.path.rsplit('/').nth(1) != Some("targets"))
    });
    let referred_to: HashSet<_> = links.map(|link| &link.target).collect();
    let of_configs = catalogue.look_up(Lookup::Patching("value".into()));
    let in_configs: HashSet<_> =
        of_configs.flat_map(|source| ids_in_configs_of(source, catalogue)).collect();
    let mut always = FRAME_BYTES;
    let mut loads = override_loads(catalogue, now);
    for manifest in catalogue.manifests() {
        let reference = &manifest.reference;
        let weight = manifest.weight();
        let listed = listed_span(catalogue, manifest);
        let is_always_held = listed.is_none()
            || referred_to.contains(reference)
            || in_configs.contains(reference.id.as_str());
        let limited = if catalogue.is_targeted(reference) { weight.limited } else { 0 };
        always += weight.named + limited;
        let held = weight.held + weight::of_the_ledger(manifest);
        match listed.filter(|_| !is_always_held) {
            Some(span) => {
                loads.push(Load { span: with_claims(catalogue, manifest, span), amount: held });
            }
            None => always += held,
        }
        loads.extend(listed.map(|span| Load { span, amount: weight.listed }));
    }
    loads.push(Load { span: Span::ALWAYS, amount: always });
    loads
}

/// What the overrides that are not over add to their targets. A snapshot holds an overridden manifest
/// twice: as altered, and plain. The variants of experiments are applied only by readers.
fn override_loads(catalogue: &Catalogue, now: Instant) -> Vec<Load> {
    let mut loads = Vec::new();
    let mut doubled: HashMap<_, Span> = HashMap::new();
    for (manifest, spec) in catalogue.of_kind::<Override>() {
        let span = listed_span(catalogue, manifest).unwrap_or(Span::ALWAYS);
        if span.to <= now {
            continue;
        }
        let growth = spec.patch.as_ref().map_or(0, weight::of_a_patch);
        loads.push(Load { span, amount: growth * spec.targets.len() });
        for target in &spec.targets {
            let known = doubled.entry(target).or_insert(span);
            *known = Span { from: known.from.min(span.from), to: known.to.max(span.to) };
        }
    }
    loads.extend(doubled.into_iter().filter_map(|(target, span)| {
        let target = catalogue.get(target)?;
        Some(Load { span, amount: target.weight().overridden + weight::of_the_ledger(target) })
    }));
    loads
}
