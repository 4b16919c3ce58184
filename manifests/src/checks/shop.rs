//! What may be sold, and for how much.

use super::Scope;
use super::overridden::{Overrides, Version};
use crate::catalogue::Lookup;
use crate::kinds::{Dlc, Item, PriceBounds, goods};
use crate::{Finding, Kind, Manifest, Money, Ref};

/// A DLC's contents count as on sale, since an offer can sell a DLC that has no price of its own.
pub(super) fn exclusive_on_sale(scope: Scope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for manifest in scope.all(Kind::Dlc).chain(scope.all(Kind::Offer)) {
        for sold in goods(manifest) {
            if scope.catalogue.get(&sold.target).is_some_and(is_exclusive) {
                let message = format!(
                    "players were promised that {} comes from a battle pass only; take it out of this {}",
                    sold.target,
                    manifest.kind().noun()
                );
                let finding = Finding::error("exclusive-on-sale", &sold.path, message);
                findings.push(finding.about(&manifest.reference).with(&sold.target));
            }
        }
    }
    findings
}

fn is_exclusive(item: &Manifest) -> bool {
    item.spec_as::<Item>().is_some_and(|spec| spec.pass_exclusive)
}

/// Finds an item that overrides make exclusive while an offer or a DLC sells it, be that plain or
/// overridden too.
pub(super) fn made_exclusive(version: &Version, overrides: &Overrides) -> Vec<Finding> {
    if !is_exclusive(&version.manifest) || is_exclusive(&version.of.plain) {
        return Vec::new();
    }
    let item = &version.manifest.reference;
    let finding = |seller: &Ref| {
        let message = format!(
            "this comes from a battle pass only, and {seller} sells it; take it out of that"
        );
        Finding::error("exclusive-on-sale", "/spec/passExclusive", message).with(seller)
    };
    let holders = overrides.catalogue.look_up(Lookup::Selling(item.clone()));
    let mut sellers: Vec<_> = holders.filter(|holder| holder.kind() != Kind::BattlePass).collect();
    for (kind, field) in [(Kind::Offer, "items"), (Kind::Dlc, "contents")] {
        let sells_it = |patch: &serde_json::Value| {
            let mut items = patch["spec"][field].as_array().into_iter().flatten();
            items.any(|sold| sold["item"] == item.id.as_str())
        };
        let patching = overrides.catalogue.look_up(Lookup::Patching(field.into()));
        sellers.extend(patching.filter(|source| {
            overrides.layers_of(source).iter().any(|layer| {
                layer.patches().any(sells_it)
                    && layer.targets().any(|target| target.kind == kind)
                    && version.of.can_meet(layer, overrides)
            })
        }));
    }
    sellers.into_iter().map(|seller| finding(&seller.reference)).collect()
}

pub(super) fn price_out_of_bounds(scope: Scope) -> Vec<Finding> {
    let Some((_, settings)) = scope.catalogue.settings() else { return Vec::new() };
    let mut findings = Vec::new();
    for (manifest, dlc) in scope.of_kind::<Dlc>() {
        let Some(PriceBounds { min, max }) = settings.price_bounds.get(&dlc.r#type) else {
            continue;
        };
        let mut refuse = |path: String, price: &Money| {
            let remedy = if price.currency == min.currency {
                "change the price or the bounds".into()
            } else {
                format!("price it in {}", min.currency)
            };
            let message = format!(
                "the settings price {} DLC from {min} to {max}, and this is {price}; {remedy}",
                dlc.r#type
            );
            let finding = Finding::error("price-out-of-bounds", path, message);
            findings.push(finding.about(&manifest.reference));
        };
        if let Some(price) = &dlc.price
            && (price.currency != min.currency
                || !(min.amount..=max.amount).contains(&price.amount))
        {
            refuse("/spec/price".into(), price);
        }
        // The bounds say nothing of other currencies, and a region may be cheaper than the least.
        for (index, price) in dlc.regional_prices.iter().enumerate() {
            let is_too_low = price.region.is_none() && price.amount < min.amount;
            if price.currency == min.currency && (is_too_low || price.amount > max.amount) {
                refuse(format!("/spec/regionalPrices/{index}"), &price.money());
            }
        }
    }
    findings
}
