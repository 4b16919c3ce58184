//! The checks that guard a publish. They judge the catalogue as it would be after a change, but
//! look only at what the change can affect: see `scope.rs`. They also judge what overrides make of
//! their targets: see `overridden/`.

use std::collections::{BTreeSet, HashSet};

use crate::time::Instant;
use crate::{Catalogue, Edit, Finding, Manifest, Ref, Severity, limits};

mod anchors;
mod bundles;
mod charity;
mod claims;
mod configs;
mod cosmetics;
mod embargo;
mod experiments;
mod gifts;
mod giveaways;
mod goals;
mod hints;
mod ladders;
mod licences;
mod live;
mod loot;
mod narrowing;
mod outliers;
mod overlap;
mod overridden;
mod passes;
mod prices;
mod references;
mod regional_prices;
mod rollouts;
mod rotations;
mod scope;
mod seasons;
mod segments;
mod settings;
mod shop;
mod size;
mod skus;
mod timing;
mod translations;
mod zones;

pub use configs::too_costly_to_follow;
use narrowing::Narrowing;
use overridden::Overrides;
use scope::{Scope, Subjects};
pub use size::{most_snapshot_bytes, too_large};
pub use zones::outdated_zones;

/// A check that judges a catalogue as it stands at an instant.
type Check = fn(Scope) -> Vec<Finding>;

/// Checks of values that a patch can set. Each also runs on every overridden result.
const OF_VALUES: &[Check] = &[
    references::missing,
    references::missing_features,
    settings::undeclared,
    cosmetics::affect_gameplay,
    shop::exclusive_on_sale,
    shop::price_out_of_bounds,
    ladders::higher_pays_less,
    licences::outside,
    embargo::named_too_early,
];

/// Checks of plain manifests alone. No override can alter what they read, or `overridden/` has a
/// counterpart. Those that compare seasons, drives or settings read all of them, since a game has few.
const OF_PLAIN_MANIFESTS: &[Check] = &[
    references::case_clashes,
    anchors::unusable,
    rotations::unfit_members,
    segments::unfit_attributes,
    segments::nesting,
    settings::more_than_one,
    seasons::overlaps_and_gaps,
    seasons::running_dry,
    seasons::opening_late,
    skus::at_two_prices,
    bundles::sold_off_the_air,
    licences::expiring,
    charity::cause_not_full,
    charity::cadence,
    embargo::starts_too_early,
];

/// Checks that judge a change: the difference between two catalogues, or only what is written. One that
/// compares values that a patch can set needs a counterpart in `overridden/shifts.rs`.
const OF_STEP: &[fn(&Step) -> Vec<Finding>] = &[
    references::removing_nothing,
    configs::invalid,
    charity::pledge_reduced,
    live::cuts,
    goals::moved,
    experiments::reshuffled,
    overridden::masked,
    loot::findings,
    rollouts::masked,
    rollouts::falling,
    passes::paid_value_reduced,
    claims::period_shortened,
    claims::payout_divided,
    claims::pass_reused,
    rotations::left_behind,
    rotations::copied_alone,
    ladders::promises,
    prices::finer_than_the_currency,
    prices::currency_dropped,
    regional_prices::slipped,
    bundles::limit_never_renews,
    bundles::no_plain_price,
    bundles::hidden_from_simple_servers,
    outliers::outliers,
    gifts::of_gifts,
    embargo::late_reveal,
    timing::never_or_no_longer,
    timing::patch_after_the_end,
    timing::clock_change,
    translations::missing,
    translations::stale,
    translations::unfit,
];

/// A change under check, with the catalogues before and after it.
struct Step<'a> {
    before: &'a Catalogue,
    after: &'a Catalogue,
    edit: &'a Edit,
    subjects: &'a Subjects,
    overrides_before: &'a Overrides,
    overrides_after: &'a Overrides,
    narrowing: Narrowing,
    /// The manifests whose schedules the change writes or moves, as they would be.
    retimed: Vec<&'a Manifest>,
    now: Instant,
}

impl<'a> Step<'a> {
    fn new(
        [overrides_before, overrides_after]: [&'a Overrides; 2],
        edit: &'a Edit,
        subjects: &'a Subjects,
    ) -> Self {
        let [before, after] = [&overrides_before.catalogue, &overrides_after.catalogue];
        let now = overrides_after.now;
        let narrowing = Narrowing::of(edit, before, after, now);
        let retimed = after.sources_retimed(before);
        Self {
            before,
            after,
            edit,
            subjects,
            overrides_before,
            overrides_after,
            narrowing,
            retimed,
            now,
        }
    }

    /// What the change can affect in `catalogue`, which is the one before it or the one after.
    fn scope(&self, catalogue: &'a Catalogue) -> Scope<'a> {
        let is_before = std::ptr::eq(catalogue, self.before);
        let overrides = if is_before { self.overrides_before } else { self.overrides_after };
        Scope { catalogue, subjects: self.subjects, overrides, version: None, now: self.now }
    }

    /// The findings of `check` that count against the change, which touches `touched`. An old fault
    /// elsewhere must not block an urgent change, so one about untouched manifests counts only if it is
    /// new.
    fn counting(&self, check: Check, touched: &HashSet<&Ref>) -> Vec<Finding> {
        let is_named = |finding: &Finding| {
            finding.reference.iter().chain(&finding.related).any(|named| touched.contains(named))
        };
        let (mut named, mut elsewhere): (Vec<_>, Vec<_>) =
            check(self.scope(self.after)).into_iter().partition(is_named);
        if !elsewhere.is_empty() {
            let old = check(self.scope(self.before));
            let old: BTreeSet<_> = old.iter().map(identity).collect();
            elsewhere.retain(|finding| !old.contains(&identity(finding)));
        }
        named.append(&mut elsewhere);
        named
    }

    /// The manifests that the change adds or alters.
    fn written(&self) -> impl Iterator<Item = &Manifest> {
        self.edit.put.iter().filter(|put| self.before.get(&put.reference) != Some(put))
    }
}

/// The findings against `edit`, worst first. `edit` must hold the rules of any zone that is new to
/// `before`: see [`Catalogue::pin_zones`].
pub fn findings(before: &Catalogue, edit: &Edit, now: Instant) -> Vec<Finding> {
    findings_among(before, edit, now, Subjects::of)
}

/// The same as [`findings`], found the slow way, by judging every manifest. Tests compare the two.
pub fn findings_of_a_full_scan(before: &Catalogue, edit: &Edit, now: Instant) -> Vec<Finding> {
    findings_among(before, edit, now, |_, _, _| Subjects::Everything)
}

fn findings_among(
    before: &Catalogue,
    edit: &Edit,
    now: Instant,
    choose_subjects: fn(&Edit, &Catalogue, &Catalogue) -> Subjects,
) -> Vec<Finding> {
    // This comes before the edit, so that `after` and every later check build on it.
    before.warm_up_checks();
    let edit = &before.pin_ledgers(edit.clone(), now);
    let after = &before.edited(edit);
    // Size is checked first, because it bounds the windows that the other checks expand.
    let mut findings = size::growth(before, after, now);
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        return worst_first(findings);
    }
    let subjects = &choose_subjects(edit, before, after);
    let overrides = [before, after].map(|catalogue| Overrides::new(catalogue, edit, now));
    let step = Step::new(overrides.each_ref(), edit, subjects);
    let touched: HashSet<&Ref> = edit.refs().collect();
    let of_catalogue = OF_VALUES.iter().chain(OF_PLAIN_MANIFESTS);
    findings.extend(of_catalogue.flat_map(|check| step.counting(*check, &touched)));
    findings.extend(OF_STEP.iter().flat_map(|check| check(&step)));
    let mut of_overrides = step.counting(overridden::faults, &touched);
    of_overrides.extend(overridden::shifts(&step));
    findings.extend(overridden::merged(of_overrides));
    findings.extend(overridden::too_costly(step.overrides_after));
    let mut findings = with_fewer_errors(worst_first(findings));
    hints::add(after, &mut findings);
    findings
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
    let overrides = &Overrides::new(catalogue, edit, now);
    let unchanged = Step::new([overrides; 2], edit, &Subjects::Everything);
    let step = Step { retimed: catalogue.manifests().collect(), ..unchanged };
    let scope = step.scope(step.after);
    let mut findings = timing::clock_change(&step);
    findings.extend(size::near_a_limit(catalogue, now));
    findings.extend(OF_VALUES.iter().chain(OF_PLAIN_MANIFESTS).flat_map(|check| check(scope)));
    findings.extend(overridden::merged(overridden::faults(scope)));
    findings.extend(overridden::too_costly(overrides));
    let mut findings = worst_first(findings);
    hints::add(catalogue, &mut findings);
    findings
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
