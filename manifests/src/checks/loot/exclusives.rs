//! An item that comes from a battle pass only is not sold in a loot box either.

use std::collections::BTreeSet;

use crate::catalogue::Lookup;
use crate::kinds::Item;
use crate::loot::Plan;
use crate::{Finding, Kind, Link, Manifest, Ref};

/// Judges the boxes that hold something of `reached`, and those that something of it sells.
pub(super) fn on_sale(plan: Plan, reached: &BTreeSet<Ref>) -> Vec<Finding> {
    let catalogue = plan.catalogue;
    let inner = reached.iter().filter(|inner| {
        inner.kind == Kind::LootTable
            || plan.opened_by(inner).is_some()
            || is_exclusive(plan, inner)
    });
    let mut boxes = plan.with_containers(inner.cloned());
    for seller in reached.iter().filter_map(|seller| catalogue.get(seller)) {
        boxes.extend(sold_by(plan, seller).map(|link| link.target.clone()));
    }
    let mut findings = Vec::new();
    for sold in boxes.iter().filter(|sold| plan.opened_by(sold).is_some()) {
        let contents = plan.with_contents([sold.clone()]);
        let exclusive = contents.iter().find(|inner| *inner != sold && is_exclusive(plan, inner));
        let Some(exclusive) = exclusive else { continue };
        let message = format!(
            "players were promised that {exclusive} comes from a battle pass only, and {sold} can \
             give it; take it out of the loot table, or do not sell the box"
        );
        for seller in catalogue.look_up(Lookup::Naming(sold.clone())) {
            findings.extend(sold_by(plan, seller).filter(|link| link.target == *sold).map(
                |link| {
                    let finding = Finding::error("exclusive-on-sale", &link.path, &message);
                    finding.about(&seller.reference).with(exclusive)
                },
            ));
        }
    }
    findings
}

/// Whether `item` is exclusive, be it plain or under some override.
fn is_exclusive(plan: Plan, item: &Ref) -> bool {
    plan.catalogue.get(item).and_then(Manifest::spec_as::<Item>).is_some_and(|spec| {
        let patching = plan.patching(item);
        let mut patches = patching.iter().filter_map(|sourced| sourced.alteration.patch.as_ref());
        spec.pass_exclusive || patches.any(|patch| patch["spec"]["passExclusive"] == true)
    })
}

/// The items that an offer or a DLC sells, or that an override makes one sell.
fn sold_by<'a>(plan: Plan, seller: &'a Manifest) -> impl Iterator<Item = &'a Link> + use<'a> {
    let is_for_sale = |kind: Kind| matches!(kind, Kind::Offer | Kind::Dlc);
    let sells = is_for_sale(seller.kind())
        || seller.kind().is_of_targeting()
            && seller.links().iter().any(|link| is_for_sale(link.target.kind))
            && plan.is_current(seller);
    seller.links().iter().filter(move |link| {
        let is_handed_out = link.path.ends_with("/item") && !link.path.ends_with("/cost/item");
        sells && is_handed_out && !link.path.contains("/entries/")
    })
}
