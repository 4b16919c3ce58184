//! Offers whose terms do not fit their windows.

use std::collections::HashMap;

use super::skus::{Sale, sales};
use super::{Scope, Step, when};
use crate::Finding;
use crate::kinds::{LimitPeriod, Offer};
use crate::time::Instant;

/// Finds an offer that is on the air while a pass or a DLC that it sells is not. The rule `purchase`
/// refuses it then, so players would see an offer that they cannot buy.
pub(super) fn sold_off_the_air(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let mut pairs = Vec::new();
    for (offer, spec) in scope.of_kind::<Offer>() {
        for (path, unlock) in spec.unlocks() {
            let sold = catalogue.get(&unlock).filter(|sold| !catalogue.is_always_available(sold));
            pairs.extend(sold.map(|sold| (offer, path, sold)));
        }
    }
    let involved = pairs.iter().flat_map(|(offer, _, sold)| [*offer, *sold]);
    let involved: HashMap<_, _> =
        involved.map(|manifest| (&manifest.reference, manifest)).collect();
    let sales = sales(catalogue, &involved, now);
    let findings = pairs.iter().filter_map(|(offer, path, sold)| {
        let covering = sales.get(&sold.reference).map_or(&[][..], Vec::as_slice);
        let gap = first_gap(sales.get(&offer.reference)?, covering, now)?;
        let message = format!(
            "from {}, this is on the air and {} is not, so nobody could buy it; schedule this \
             inside that, or accept this with a reason",
            when(gap),
            sold.name
        );
        let finding = Finding::risk("sold-off-the-air", path, message);
        Some(finding.about(&offer.reference).with(&sold.reference))
    });
    findings.collect()
}

/// The first instant from `now` that is in one of `own` and in none of `covering`.
fn first_gap(own: &[Sale], covering: &[Sale], now: Instant) -> Option<Instant> {
    let bounds = |sale: &Sale| (sale.extent.start, sale.extent.end.unwrap_or(Instant::MAX_UTC));
    let mut stretches: Vec<_> = covering.iter().map(bounds).collect();
    stretches.sort_unstable();
    // Windows that touch or overlap cover as one.
    stretches.dedup_by(|later, earlier| {
        let is_joined = later.0 <= earlier.1;
        if is_joined {
            earlier.1 = earlier.1.max(later.1);
        }
        is_joined
    });
    let gaps = own.iter().map(bounds).filter_map(|(start, end)| {
        let start = start.max(now);
        let begun = &stretches[..stretches.partition_point(|(from, _)| *from <= start)];
        let covered_until = begun.last().map_or(start, |(_, until)| start.max(*until));
        (covered_until < end).then_some(covered_until)
    });
    gaps.min()
}

/// Warns of a limit for each window on an offer that has no windows.
pub(super) fn limit_never_renews(step: &Step) -> Vec<Finding> {
    let endless = step.written().filter(|manifest| {
        manifest
            .spec_as::<Offer>()
            .is_some_and(|offer| offer.limit_per == Some(LimitPeriod::Window))
            && step.after.is_always_available(manifest)
    });
    let findings = endless.map(|manifest| {
        let message = "this has no windows, so its limit holds for ever; give it a schedule that \
                       repeats, or a slot in a rotation";
        Finding::warning("limit-never-renews", "/spec/limitPer", message).about(&manifest.reference)
    });
    findings.collect()
}
