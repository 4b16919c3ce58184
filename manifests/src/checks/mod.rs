//! The checks that guard a publish. They run on the whole catalogue as it would be after a change.

use std::collections::{BTreeSet, HashSet};

use crate::time::Instant;
use crate::{Catalogue, Edit, Finding, Manifest, Ref, Severity, limits};

mod anchors;
mod charity;
mod configs;
mod cosmetics;
mod embargo;
mod ladders;
mod licences;
mod live;
mod outliers;
mod passes;
mod prices;
mod references;
mod rotations;
mod seasons;
mod settings;
mod shop;
mod size;
mod skus;
mod timing;
mod translations;
mod zones;

pub use configs::too_costly_to_follow;
pub use size::too_large;
pub use zones::outdated_zones;

/// Checks that judge a catalogue as it stands at an instant.
const OF_CATALOGUE: &[fn(&Catalogue, Instant) -> Vec<Finding>] = &[
    references::missing,
    references::case_clashes,
    references::missing_features,
    anchors::unusable,
    rotations::unfit_members,
    settings::more_than_one,
    settings::undeclared,
    seasons::overlaps_and_gaps,
    seasons::running_dry,
    seasons::opening_late,
    cosmetics::affect_gameplay,
    shop::exclusive_on_sale,
    shop::price_out_of_bounds,
    skus::at_two_prices,
    ladders::higher_pays_less,
    licences::outside,
    licences::expiring,
    charity::cause_not_full,
    charity::cadence,
    embargo::named_too_early,
    embargo::starts_too_early,
];

/// Checks that judge a change: the difference between two catalogues, or only what is written.
const OF_STEP: &[fn(&Step) -> Vec<Finding>] = &[
    references::removing_nothing,
    configs::invalid,
    charity::pledge_reduced,
    live::window_cut,
    live::withdrawn,
    passes::paid_value_reduced,
    rotations::left_behind,
    rotations::copied_alone,
    ladders::promises,
    prices::finer_than_the_currency,
    prices::currency_dropped,
    outliers::outliers,
    embargo::late_reveal,
    timing::never_or_no_longer,
    timing::patch_after_the_end,
    timing::clock_change,
    translations::missing,
];

/// A change under check, with the catalogues before and after it.
struct Step<'a> {
    before: &'a Catalogue,
    after: &'a Catalogue,
    edit: &'a Edit,
    /// The manifests whose schedules the change writes or moves, as they would be.
    retimed: Vec<&'a Manifest>,
    now: Instant,
}

impl Step<'_> {
    /// The manifests that the change adds or alters.
    fn written(&self) -> impl Iterator<Item = &Manifest> {
        self.edit.put.iter().filter(|put| self.before.get(&put.reference) != Some(put))
    }
}

/// The findings against `edit`, worst first. `edit` must hold the rules of any zone that is new to
/// `before`: see [`Catalogue::pin_zones`].
pub fn findings(before: &Catalogue, edit: &Edit, now: Instant) -> Vec<Finding> {
    let after = before.edited(edit);
    // Size is checked first, because it bounds the windows that the other checks expand.
    let too_large = size::grown_too_large(before, &after, now);
    if !too_large.is_empty() {
        return too_large;
    }
    let touched: HashSet<&Ref> = edit.refs().collect();
    let mut findings = Vec::new();
    for check in OF_CATALOGUE {
        // An old fault elsewhere must not block an urgent change, so a finding about untouched
        // manifests counts only if it is new.
        let (named, mut elsewhere): (Vec<_>, Vec<_>) =
            check(&after, now).into_iter().partition(|finding| {
                finding
                    .reference
                    .iter()
                    .chain(&finding.related)
                    .any(|reference| touched.contains(reference))
            });
        if !elsewhere.is_empty() {
            let old = check(before, now);
            let old: BTreeSet<_> = old.iter().map(identity).collect();
            elsewhere.retain(|finding| !old.contains(&identity(finding)));
        }
        findings.extend(named.into_iter().chain(elsewhere));
    }
    let step = Step { before, after: &after, edit, retimed: after.sources_retimed(before), now };
    findings.extend(OF_STEP.iter().flat_map(|check| check(&step)));
    with_fewer_errors(worst_first(findings))
}

/// Caps the number of errors, since one is enough to block a change. Risks are all kept, since each
/// must be accepted.
fn with_fewer_errors(mut findings: Vec<Finding>) -> Vec<Finding> {
    let errors = findings.partition_point(|finding| finding.severity == Severity::Error);
    if errors > limits::FAULTS_LISTED {
        let message = "there are more errors; mend these to see the rest";
        let rest = Finding::error("too-many-errors", "", message);
        findings.splice(limits::FAULTS_LISTED - 1..errors, [rest]);
    }
    findings
}

/// What is wrong with a published catalogue, or has become so with time. Worst first.
pub fn standing(catalogue: &Catalogue, now: Instant) -> Vec<Finding> {
    let edit = &Edit::default();
    let retimed = catalogue.manifests().collect();
    let mut findings =
        timing::clock_change(&Step { before: catalogue, after: catalogue, edit, retimed, now });
    findings.extend(OF_CATALOGUE.iter().flat_map(|check| check(catalogue, now)));
    worst_first(findings)
}

fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (a.severity, identity(a)).cmp(&(b.severity, identity(b))));
    findings
}

fn identity(finding: &Finding) -> (&Option<Ref>, &str, &str, &[Ref]) {
    (&finding.reference, &finding.code, &finding.path, &finding.related)
}

/// Formats an instant for a message: "12 January 2027 at 18:00 UTC".
pub fn when(instant: Instant) -> String {
    instant.format("%-d %B %Y at %H:%M UTC").to_string()
}
