//! Offers whose terms do not fit their windows, or the game servers that show them.

use std::collections::HashMap;

use super::skus::{Sale, sales};
use super::{Scope, Step, when};
use crate::kinds::{LimitPeriod, Offer};
use crate::loot::Plan;
use crate::time::Instant;
use crate::{Finding, Manifest};

/// Finds an offer with a window in which a pass or a DLC that it sells is off the air, since no player
/// gets it then. An offer with no windows comes and goes with what it sells, which must have some left.
/// The table of a loot box that it sells counts too, since players could buy the box and not open it.
pub(super) fn sold_off_the_air(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let mut pairs = Vec::new();
    for (offer, spec) in scope.of_kind::<Offer>() {
        let tables = spec.items.iter().enumerate().filter_map(|(index, sold)| {
            let table = Plan { catalogue, now }.opened_by(&sold.item.to_ref())?;
            Some((format!("/spec/items/{index}/item"), table))
        });
        for (path, unlock) in spec.unlocks().chain(tables) {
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
        let is_a_table = sold.kind() == crate::Kind::LootTable;
        if !is_a_table && catalogue.is_always_available(offer) && !covering.is_empty() {
            return None;
        }
        let gap = first_gap(sales.get(&offer.reference)?, covering, now)?;
        let outcome = if is_a_table { "could open the box" } else { "would get this offer" };
        let message = format!(
            "from {}, {} is off the air, so nobody {outcome}; schedule this \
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

/// Finds an offer on the air that an edit moves to the snapshot's `targeted`, which a simple game
/// server does not read.
pub(super) fn hidden_from_simple_servers(step: &Step) -> Vec<Finding> {
    let Step { before, now, .. } = *step;
    let is_shown = |old: &Manifest| {
        old.is_revealed(now) && !before.is_targeted(&old.reference) && before.is_on_air(old, now)
    };
    let findings = step.written().filter_map(|manifest| {
        let offer = manifest.spec_as::<Offer>().filter(|offer| offer.is_beyond_simple_servers())?;
        before.get(&manifest.reference).filter(|old| is_shown(old))?;
        let (path, cause) = match offer.unlocks().next() {
            Some((path, _)) => (path, "sells a pass or a DLC"),
            None => ("/spec/prices".into(), "has only regional prices"),
        };
        let message = format!(
            "once this {cause}, it leaves the shop of any game server that neither resolves \
             players nor asks the rule purchase; make another offer, or accept this with a reason"
        );
        Some(Finding::risk("hidden-from-simple-servers", path, message).about(&manifest.reference))
    });
    findings.collect()
}

/// Warns when an offer comes to have only regional prices, as from a table with a column for each region.
pub(super) fn no_plain_price(step: &Step) -> Vec<Finding> {
    let lacks_one = |manifest: &Manifest| {
        manifest.spec_as::<Offer>().is_some_and(Offer::has_only_regional_prices)
    };
    let lacking = step.written().filter(|manifest| {
        lacks_one(manifest) && !step.before.get(&manifest.reference).is_some_and(lacks_one)
    });
    let findings = lacking.map(|manifest| {
        let message = "this has only regional prices, so nobody else can buy it, and simple game \
                       servers do not get it; give it a plain price, unless that is meant";
        Finding::warning("no-plain-price", "/spec/prices", message).about(&manifest.reference)
    });
    findings.collect()
}
