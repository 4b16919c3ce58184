//! Prices that a store could not charge, or that some players would lose.

use super::Step;
use crate::kinds::Spec;
use crate::time::Span;
use crate::{Finding, Kind, Manifest, Money, counted, listed};

/// Each amount in a manifest that is paid exactly as written, with its path. A drive's `perUnit` is
/// left out, since it is a rate.
fn sums(manifest: &Manifest) -> Vec<(String, &Money)> {
    fn field<'a>(name: &str, money: Option<&'a Money>) -> Option<(String, &'a Money)> {
        Some((format!("/spec/{name}"), money?))
    }
    match manifest.spec() {
        Spec::Offer(offer) => {
            let prices = offer.prices.iter().enumerate();
            prices.map(|(index, price)| (format!("/spec/prices/{index}"), price)).collect()
        }
        Spec::BattlePass(pass) => Vec::from_iter(field("price", pass.price.as_ref())),
        Spec::Dlc(dlc) => Vec::from_iter(field("price", dlc.price.as_ref())),
        Spec::CharityDrive(drive) => {
            let minimum = field("minimum", drive.minimum.as_ref());
            minimum.into_iter().chain(field("cap", drive.cap.as_ref())).collect()
        }
        _ => Vec::new(),
    }
}

/// Finds amounts with more decimal places than their currency has. One that is already published
/// passes, so that it never blocks an urgent edit beside it.
pub(super) fn finer_than_the_currency(step: &Step) -> Vec<Finding> {
    let mut findings = Vec::new();
    for manifest in step.written() {
        let published = step.before.get(&manifest.reference).map(sums).unwrap_or_default();
        for (path, money) in sums(manifest) {
            let currency = iso_currency::Currency::from_code(money.currency.as_str());
            let Some(places) = currency.and_then(|currency| currency.exponent()) else { continue };
            if money.amount.0.normalize().scale() <= places.into()
                || published.iter().any(|(_, old)| *old == money)
            {
                continue;
            }
            let has = match places {
                0 => "no decimal places".into(),
                _ => counted(places, "decimal place"),
            };
            let message =
                format!("{} has {has}, so nobody can pay {money}; round it", money.currency);
            let finding = Finding::error("fractional-price", format!("{path}/amount"), message);
            findings.push(finding.about(&manifest.reference));
        }
    }
    findings
}

pub(super) fn currency_dropped(step: &Step) -> Vec<Finding> {
    let findings = step.written().filter_map(|manifest| {
        let path = match manifest.kind() {
            Kind::Offer => "/spec/prices",
            Kind::BattlePass | Kind::Dlc => "/spec/price",
            _ => return None,
        };
        let had = sums(step.before.get(&manifest.reference)?);
        let has = sums(manifest);
        let dropped: Vec<_> = (had.iter().map(|(_, old)| &old.currency))
            .filter(|currency| has.iter().all(|(_, new)| new.currency != **currency))
            .collect();
        dropped.first()?;
        if !step.after.is_always_available(manifest) {
            step.after.first_window(manifest, Span::after(step.now))?;
        }
        let message = format!(
            "this loses its price in {}, so players who pay in that could not buy it; keep the \
             price, or accept this with a reason",
            listed(dropped, "and")
        );
        Some(Finding::risk("currency-dropped", path, message).about(&manifest.reference))
    });
    findings.collect()
}
