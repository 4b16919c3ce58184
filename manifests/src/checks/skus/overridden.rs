//! Compares the prices of the offers that share a SKU, with each combination of their overrides.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::{CODE, SOLD, shown};
use crate::catalogue::Lookup;
use crate::checks::overridden::{Combination, Layer, Overrides, Stack, Version};
use crate::checks::{Scope, Subjects};
use crate::kinds::{Skus, prices_in};
use crate::time::Span;
use crate::{Amount, Catalogue, Finding, Id, Kind, Manifest, Money, Ref, listed};

/// An offer's price in one region and one currency, plain or overridden.
struct Listing {
    of: Combination,
    stack: Option<Rc<Stack>>,
    /// None stands for the regions that have no price of their own.
    region: Option<Id>,
    price: Money,
    /// The plain offer's amount for the same SKU and currency, if it has one.
    plain_amount: Option<Amount>,
}

/// The SKUs whose overridden prices may differ once `moved` have changed, or what they target has.
pub fn under_overrides(moved: &[&Manifest], catalogues: [&Catalogue; 2]) -> BTreeSet<Lookup> {
    let mut offers = BTreeSet::new();
    for manifest in moved {
        let named = manifest.links().iter().filter(|_| manifest.kind().is_of_targeting());
        let refs = named.map(|link| &link.target).chain([&manifest.reference]);
        offers.extend(refs.filter(|reference| SOLD.contains(&reference.kind)));
    }
    let mut skus = BTreeSet::new();
    for catalogue in catalogues {
        let has_overriders =
            [Kind::Override, Kind::Experiment].map(|kind| catalogue.all(kind).next());
        if offers.is_empty() || has_overriders.iter().all(Option::is_none) {
            continue;
        }
        let plain = offers.iter().filter_map(|offer| catalogue.get(offer));
        skus.extend(plain.flat_map(Lookup::skus_of));
        let patched = patched_skus(catalogue).into_iter();
        let theirs = patched.filter(|(_, given)| given.iter().any(|offer| offers.contains(offer)));
        skus.extend(theirs.map(|(sku, _)| sku));
    }
    skus
}

/// Each SKU that a patch gives, with the offers that it gives it to.
fn patched_skus(catalogue: &Catalogue) -> BTreeMap<Lookup, BTreeSet<Ref>> {
    let mut offers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let fields = ["skus", "regionalPrices"].into_iter();
    let sources = fields.flat_map(|field| catalogue.look_up(Lookup::Patching(field.into())));
    for alteration in sources.flat_map(Manifest::alterations).map(|sourced| sourced.alteration) {
        let Some(spec) = alteration.patch.as_ref().map(|patch| &patch["spec"]) else { continue };
        let stores = spec["skus"].as_object();
        // A store that the patch removes has no list.
        let lists = stores.into_iter().flatten().filter_map(|(store, skus)| {
            Some((store.clone(), serde_json::from_value(skus.clone()).ok()?))
        });
        let mut given: Skus = lists.collect();
        for (_, price) in prices_in(spec) {
            if let Some((store, sku)) = price["store"].as_str().zip(price["sku"].as_str()) {
                given.entry(store.into()).or_default().push(sku.into());
            }
        }
        for sku in Lookup::of_skus(&given) {
            offers.entry(sku).or_default().extend(alteration.targets.iter().cloned());
        }
    }
    offers
}

pub fn at_two_prices_when_overridden(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, overrides, .. } = scope;
    let skus = match scope.subjects {
        Subjects::Only { skus, .. } => skus,
        Subjects::Everything => {
            let overridden: Vec<_> =
                scope.overridden().into_iter().map(|(target, _)| target).collect();
            &under_overrides(&overridden, [catalogue; 2])
        }
    };
    if skus.is_empty() {
        return Vec::new();
    }
    let patched = patched_skus(catalogue);
    let mut findings = Vec::new();
    for sku in skus {
        let plain = catalogue.look_up(sku.clone()).map(|offer| &offer.reference);
        let offers: BTreeSet<_> = plain.chain(patched.get(sku).into_iter().flatten()).collect();
        if offers.len() > 1 && offers.iter().any(|offer| overrides.on(offer).is_some()) {
            let offers = offers.into_iter().filter_map(|offer| catalogue.get(offer));
            let versions: Vec<_> = offers.flat_map(|offer| versions(offer, overrides)).collect();
            findings.extend(clashes(&listings(&versions, sku, overrides), sku, overrides));
        }
    }
    findings
}

fn bears_on_listings(layer: &Layer) -> bool {
    let fields = ["/spec/prices", "/spec/price", "/spec/regionalPrices", "/spec/skus"];
    layer.discount().is_some() || fields.iter().any(|field| layer.setting(field).is_some())
}

/// `offer` as it is, and with each combination of overrides that bears on its prices and SKUs.
fn versions(offer: &Manifest, overrides: &Overrides) -> Vec<Version> {
    let mut combinations = vec![Combination { plain: offer.clone(), layers: Vec::new() }];
    if let Some(stack) = overrides.on(&offer.reference) {
        let all =
            stack.combinations.iter().flatten().map(|places| stack.combination(offer, places));
        combinations
            .extend(all.filter(|own| own.layers.iter().all(|layer| bears_on_listings(layer))));
    }
    let affordable = combinations.iter().take_while(|_| !overrides.budget.is_spent());
    affordable.filter_map(|combination| combination.version(overrides).ok()).collect()
}

/// The prices at which `versions` are listed under `sku`, in each region that any of them prices apart.
fn listings(versions: &[Version], sku: &Lookup, overrides: &Overrides) -> Vec<Listing> {
    let Lookup::WithSku { store, sku } = sku else { return Vec::new() };
    let mut listings = Vec::new();
    for region in shown::regions_of(versions.iter().map(|version| &version.manifest)) {
        let prices = |offer: &Manifest| shown::prices_under(offer, store, sku, region.as_ref());
        for Version { of, manifest, .. } in versions {
            let stack = overrides.on(&of.plain.reference);
            let plain_prices = prices(&of.plain);
            listings.extend(prices(manifest).into_iter().map(|price| {
                let plain = plain_prices.iter().find(|plain| plain.currency == price.currency);
                let plain_amount = plain.map(|plain| plain.amount);
                let region = region.clone();
                Listing { of: of.clone(), stack: stack.clone(), region, price, plain_amount }
            }));
        }
    }
    listings
}

/// A finding for each overridden listing that a player can see beside one with another price.
fn clashes(listings: &[Listing], sku: &Lookup, overrides: &Overrides) -> Vec<Finding> {
    let Lookup::WithSku { store, sku } = sku else { return Vec::new() };
    // Hundreds of offers may share the SKU of a price tier, and one sale. They are ruled out together.
    let mut groups: Vec<Vec<&Listing>> = Vec::new();
    let mut places = HashMap::new();
    for listing in listings {
        let layers: Vec<_> = listing.of.layers.iter().map(Rc::as_ptr).collect();
        let prices = (listing.price.to_string(), listing.plain_amount.map(|amount| amount.0));
        let key = (listing.stack.as_ref().map(Rc::as_ptr), layers, &listing.region, prices);
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(listing);
    }
    let overridden = groups.iter().filter(|group| !group[0].of.layers.is_empty());
    let rivalled =
        overridden.take_while(|_| overrides.budget.spend(groups.len() as u64)).flat_map(|own| {
            let rivals: Rc<[_]> =
                groups.iter().filter(|group| own[0].contradicts(group[0])).collect();
            own.iter().map(move |own| (own, rivals.clone()))
        });
    let findings = rivalled.filter_map(|(own, rivals)| {
        let mut rivals = rivals.iter().copied().flatten().take_while(|_| !overrides.budget.is_spent());
        let rival = rivals.find(|rival| {
            let theirs: Vec<_> = rival.of.sources().chain([&rival.of.plain, &own.of.plain]).collect();
            rival.of.plain.reference != own.of.plain.reference
                && own.of.applies_with(&theirs, Span::ALWAYS, overrides)
        })?;
        let altered = (!rival.of.layers.is_empty()).then(|| format!(" with {}", listed(&rival.of.layers, "and")));
        let message = format!(
            "a player{} sees the {store} SKU {sku} at {} here and at {} in {}{}, and the store charges \
             one price; alter both offers, give each its own SKU, or accept this with a reason",
            shown::whereabouts(own.region.as_ref()),
            own.price,
            rival.price,
            rival.of.plain.name,
            altered.unwrap_or_default()
        );
        let finding = Finding::risk(CODE, own.field(), message).with(&rival.of.plain.reference);
        Some(own.of.blame(finding, overrides))
    });
    findings.collect()
}

impl Listing {
    /// The field that a finding about this listing points to.
    fn field(&self) -> &'static str {
        let sets_regions = |layer: &Rc<Layer>| layer.setting("/spec/regionalPrices").is_some();
        match self.of.plain.kind() {
            _ if self.of.layers.iter().any(sets_regions) => "/spec/regionalPrices",
            Kind::Offer => "/spec/prices",
            _ => "/spec/price",
        }
    }

    /// Whether a player who saw both listings would see two prices because of their overrides. Plain
    /// prices that already differ have a finding of their own.
    fn contradicts(&self, other: &Self) -> bool {
        self.region == other.region
            && self.price.currency == other.price.currency
            && self.price.amount != other.price.amount
            && self.plain_amount.zip(other.plain_amount).is_none_or(|(ours, theirs)| ours == theirs)
            && self.is_possible_with(other)
            && other.is_possible_with(self)
    }

    /// Whether a player who gets the layers of `other` can get this listing. They cannot if one of those
    /// layers alters this offer too, and this listing goes without it.
    fn is_possible_with(&self, other: &Self) -> bool {
        let on_this_offer = || self.stack.iter().flat_map(|stack| &stack.layers);
        other.of.layers.iter().all(|theirs| {
            let mut from_there = on_this_offer().skip_while(|layer| !layer.is(theirs));
            let is_accounted_for =
                from_there.next().filter(|same| bears_on_listings(same)).is_none_or(|same| {
                    let is_applied =
                        |layer: &Rc<Layer>| self.of.layers.iter().any(|own| own.is(layer));
                    is_applied(same)
                        || from_there.any(|later| is_applied(later) && later.hides(same))
                });
            is_accounted_for && self.of.layers.iter().all(|own| !own.excludes(theirs))
        })
    }
}
