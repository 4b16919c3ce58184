//! A store charges one price for a SKU, so no player may be shown two.

use std::collections::{BTreeMap, BTreeSet, HashMap};

mod overridden;
mod shown;

pub(super) use overridden::{at_two_prices_when_overridden, under_overrides};

use super::{Scope, when};
use crate::catalogue::Lookup;
use crate::time::Instant;
use crate::{
    Amount, Audience, Catalogue, Currency, Extent, Finding, Id, Kind, Manifest, Money, Ref, json,
};

const CODE: &str = "sku-at-two-prices";

/// The kinds that have SKUs. The checks here call each of them an offer.
const SOLD: [Kind; 3] = [Kind::BattlePass, Kind::Dlc, Kind::Offer];

/// A store's product, in one region and one currency.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Product<'a> {
    store: &'a str,
    sku: &'a str,
    /// None stands for the regions that have no price of their own.
    region: Option<Id>,
    currency: Currency,
}

/// An offer's price for a product.
#[derive(Clone, Copy)]
struct Listing<'a> {
    offer: &'a Manifest,
    price: Amount,
}

/// A listing that goes on sale at `start`, while `rival` has another price.
struct Clash<'a> {
    listing: Listing<'a>,
    rival: Listing<'a>,
    start: Instant,
}

/// A stretch of time in which an offer is on sale to an audience.
pub(super) struct Sale {
    pub extent: Extent,
    audience: Audience,
    /// A text that is the same for equal audiences, to group sales by.
    audience_key: String,
}

pub(super) fn at_two_prices(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    // A subject's rivals are read too, as evidence. They are not judged, since their own rivals may be missing.
    let subjects = SOLD.into_iter().flat_map(|kind| scope.all(kind));
    let skus: BTreeSet<_> = subjects.flat_map(Lookup::skus_of).collect();
    let mut products: BTreeMap<Product, Vec<Listing>> = BTreeMap::new();
    for lookup in &skus {
        let Lookup::WithSku { store, sku } = lookup else { continue };
        let sharing: Vec<_> = catalogue.look_up(lookup.clone()).collect();
        if sharing.len() < 2 {
            continue;
        }
        for region in shown::regions_of(sharing.iter().copied()) {
            for &offer in &sharing {
                for Money { amount, currency } in
                    shown::prices_under(offer, store, sku, region.as_ref())
                {
                    let product = Product { store, sku, region: region.clone(), currency };
                    products.entry(product).or_default().push(Listing { offer, price: amount });
                }
            }
        }
    }
    products
        .retain(|_, listings| listings.iter().any(|listing| listing.price != listings[0].price));
    let offers =
        products.values().flatten().map(|listing| (&listing.offer.reference, listing.offer));
    let sales = sales(catalogue, &offers.collect(), now);
    let mut findings = BTreeMap::new();
    for (Product { store, sku, region, currency }, listings) in &products {
        for Clash { listing, rival, start } in clashes(listings, &sales) {
            let Listing { offer, price } = listing;
            let Listing { offer: other, price: other_price } = rival;
            findings.entry(&offer.reference).or_insert_with(|| {
                let message = format!(
                    "from {}, a player{} sees the {store} SKU {sku} at {price} {currency} here and \
                     at {other_price} {currency} in {}, and the store charges one price; give each \
                     its own SKU, or accept this with a reason",
                    when(start.max(now)),
                    shown::whereabouts(region.as_ref()),
                    other.name
                );
                let finding = Finding::risk(CODE, "/spec/skus", message);
                finding.about(&offer.reference).with(&other.reference)
            });
        }
    }
    findings.retain(|offer, _| scope.includes(offer));
    findings.into_values().collect()
}

/// The coming sales of each of `offers`. A rotation is expanded once for all of its members.
pub(super) fn sales<'a>(
    catalogue: &'a Catalogue,
    offers: &HashMap<&'a Ref, &'a Manifest>,
    now: Instant,
) -> HashMap<&'a Ref, Vec<Sale>> {
    let mut sales: HashMap<_, Vec<_>> = HashMap::new();
    let mut add = |offer: &'a Manifest, source: &Manifest, extent| {
        let Some(audience) = catalogue.audience_through(offer, source) else { return };
        let audience_key =
            [offer, source].map(|manifest| json::canonical(&manifest.json()["audience"])).concat();
        sales.entry(&offer.reference).or_default().push(Sale { extent, audience, audience_key });
    };
    // Sources are expanded in the order of their refs, so that an offer's sales are in the same order
    // whichever others are asked about.
    let mut sources = BTreeMap::new();
    for &offer in offers.values() {
        if catalogue.is_always_available(offer) {
            let start = offer.reveal_at.map_or(now, |reveal| reveal.max(now));
            add(offer, offer, Extent { start, end: None, local_start: None, local_end: None });
        }
        let own = catalogue.rotations(offer).iter().chain([offer]);
        sources.extend(own.map(|source| (&source.reference, source)));
    }
    for source in sources.into_values() {
        // The size check has already refused a schedule that is too dense to follow.
        let Some(span) = catalogue.span_to_follow(source, now) else { continue };
        for airing in catalogue.airings_from(source, span) {
            let extent = airing.window.extent;
            if offers.contains_key(&airing.manifest.reference)
                && span.overlaps(extent.start, extent.end)
            {
                add(airing.manifest, source, extent);
            }
        }
    }
    sales
}

/// Each listing that goes on sale while another has a different price, with that other listing and
/// the time.
fn clashes<'a>(listings: &[Listing<'a>], sales: &HashMap<&Ref, Vec<Sale>>) -> Vec<Clash<'a>> {
    let mut in_order = Vec::new();
    for listing in listings {
        let own = sales.get(&listing.offer.reference).into_iter().flatten();
        in_order.extend(own.map(|sale| (*listing, sale)));
    }
    in_order.sort_by_key(|(_, sale)| sale.extent.start);
    // The sales that are under way. Of those that differ only in their dates, only the one that
    // ends last is kept.
    let mut begun: BTreeMap<(Amount, &str, bool), (Listing, &Sale)> = BTreeMap::new();
    let end = |sale: &Sale| sale.extent.end.unwrap_or(Instant::MAX_UTC);
    let mut clashes = Vec::new();
    for (listing, sale) in in_order {
        begun.retain(|_, (_, earlier)| sale.extent.start < end(earlier));
        let rival = begun.values().find(|(other, earlier)| {
            other.price != listing.price
                && overlap_on_one_clock(&earlier.extent, &sale.extent)
                && earlier.audience.shared_with(&sale.audience).is_some()
        });
        clashes.extend(rival.map(|(rival, _)| Clash {
            listing,
            rival: *rival,
            start: sale.extent.start,
        }));
        let key = (listing.price, sale.audience_key.as_str(), sale.extent.is_local());
        if begun.get(&key).is_none_or(|(_, earlier)| end(earlier) < end(sale)) {
            begun.insert(key, (listing, sale));
        }
    }
    clashes
}

/// Whether one player can see both windows. Windows on the players' own clocks can overlap across
/// the world without overlapping for anyone.
fn overlap_on_one_clock(earlier: &Extent, later: &Extent) -> bool {
    earlier.local_end.zip(later.local_start).is_none_or(|(end, start)| start < end)
}
