//! What may be sold, and for how much.

use super::Scope;
use crate::Finding;
use crate::kinds::{Dlc, Offer, PriceBounds};

pub(super) fn exclusive_on_sale(scope: Scope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (manifest, offer) in scope.of_kind::<Offer>() {
        for (index, sold) in offer.items.iter().enumerate() {
            if let Some((item, _)) =
                scope.catalogue.find(&sold.item).filter(|(_, spec)| spec.pass_exclusive)
            {
                let message = format!(
                    "players were promised that {} comes from a battle pass only; take it out of this offer",
                    item.reference
                );
                let finding = Finding::error(
                    "exclusive-on-sale",
                    format!("/spec/items/{index}/item"),
                    message,
                );
                findings.push(finding.about(&manifest.reference).with(&item.reference));
            }
        }
    }
    findings
}

pub(super) fn price_out_of_bounds(scope: Scope) -> Vec<Finding> {
    let Some((_, settings)) = scope.catalogue.settings() else { return Vec::new() };
    let findings = scope.of_kind::<Dlc>().filter_map(|(manifest, dlc)| {
        let (price, PriceBounds { min, max }) =
            dlc.price.as_ref().zip(settings.price_bounds.get(&dlc.r#type))?;
        let fits =
            price.currency == min.currency && (min.amount..=max.amount).contains(&price.amount);
        let remedy = if price.currency == min.currency {
            "change the price or the bounds".into()
        } else {
            format!("price it in {}", min.currency)
        };
        let message = format!(
            "the settings price {} DLC from {min} to {max}, and this is {price}; {remedy}",
            dlc.r#type
        );
        (!fits).then(|| {
            Finding::error("price-out-of-bounds", "/spec/price", message).about(&manifest.reference)
        })
    });
    findings.collect()
}
