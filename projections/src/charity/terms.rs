//! Turns a drive's manifest into the terms that its ledger records.

use events::charity::{Edge, Terms};
use manifests::kinds::CharityDrive;
use manifests::schedule::Zone;
use manifests::time::{Civil, Instant, Span};
use manifests::{Amount, Catalogue, Currency, Manifest, Money};

/// What a drive's manifest promises, by the zone rules that are pinned.
pub fn terms_of(catalogue: &Catalogue, manifest: &Manifest) -> Option<Terms> {
    let drive = manifest.spec_as::<CharityDrive>()?;
    let window = catalogue.first_window(manifest, Span::ALWAYS)?.extent;
    let zone = catalogue.zone_of(manifest).and_then(Zone::name);
    let rules = zone.and_then(|zone| catalogue.zone(zone));
    let edge = |at: Instant| Edge {
        at,
        civil: Civil(rules.map_or(at.naive_utc(), |rules| rules.to_civil(at))),
    };
    let amount = |money: &Option<Money>| money.as_ref().map(|money| money.amount);
    Some(Terms {
        name: manifest.name.clone(),
        public_wording: drive.public_wording.clone(),
        zone: zone.map_or("UTC", |zone| zone.as_str()).into(),
        start: edge(window.start),
        end: window.end.map(edge),
        refunds_until: drive.refunds_until.map(edge),
        skus: drive.skus.clone(),
        basis: drive.basis,
        percent: Amount(drive.percent()),
        currency: drive.currency.clone(),
        places: decimal_places(&drive.currency),
        per_unit: amount(&drive.per_unit),
        minimum: amount(&drive.minimum),
        cap: amount(&drive.cap),
        beneficiaries: drive.beneficiaries.clone(),
    })
}

/// How many decimal places a currency has today.
pub fn decimal_places(currency: &Currency) -> u8 {
    let exponent =
        iso_currency::Currency::from_code(currency.as_str()).and_then(|known| known.exponent());
    exponent.map_or(2, |places| places as u8)
}
