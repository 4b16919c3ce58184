//! A catalogue as staff browse it.

use std::collections::{BTreeMap, BTreeSet};

use events::ChangeId;
use manifests::kinds::{Offer, Pricing, RegionalPrice};
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Catalogue, Currency, Extent, Kind, Manifest, Money, Ref};
use rust_decimal::Decimal;

use crate::Environment;
use api::{ManifestFilter, ManifestOrder, ManifestSummary, ManifestView, Status, Use};

/// An environment's manifests at an instant, perhaps with an open change applied.
pub struct Listing<'a> {
    environment: &'a Environment,
    catalogue: &'a Catalogue,
    change: Option<ChangeId>,
    visible: CatalogueAt<'a>,
    now: Instant,
}

/// Where a manifest stands, and the window that it is in or else its next.
pub(crate) struct Standing<'a> {
    pub status: Status,
    pub window: Option<Extent>,
    /// The rotation that gives it that window.
    pub rotation: Option<&'a Manifest>,
    /// Whether it has had its last window, even if its status is that it is stopped.
    pub is_over: bool,
    pub is_targeted: bool,
}

impl<'a> Listing<'a> {
    /// `catalogue` is the environment's, or what `change` makes of it.
    pub fn new(
        environment: &'a Environment,
        catalogue: &'a Catalogue,
        change: Option<ChangeId>,
        now: Instant,
    ) -> Self {
        Self { environment, catalogue, change, visible: environment.view_of(catalogue, now), now }
    }

    pub fn find(&self, reference: &Ref) -> Option<ManifestView> {
        self.catalogue.get(reference).map(|manifest| self.view(manifest))
    }

    pub(crate) fn standing<'m>(&'m self, manifest: &'m Manifest) -> Standing<'m> {
        let visibility_in = |rotation| self.visible.visibility_in(manifest, rotation);
        let is_switch = manifest.is_a_switch();
        let ahead = Span::after(self.now);
        let next = match is_switch {
            true => self.visible.all_airings_from(manifest, ahead).pop(),
            // A turn in a rotation that is stopped or embargoed counts only if there is no other window.
            false => self.catalogue.first_airings(manifest, ahead).min_by_key(|airing| {
                (!visibility_in(airing.rotation).is_shown(self.now), airing.window.extent.start)
            }),
        };
        let rotation = next.as_ref().and_then(|airing| airing.rotation);
        let visibility = visibility_in(rotation);
        let window = next.map(|airing| airing.window.extent);
        let is_over =
            window.is_none() && !is_switch && !self.catalogue.is_always_available(manifest);
        let status = match window {
            _ if visibility.is_stopped => Status::Stopped,
            _ if !visibility.is_revealed(self.now) => Status::Embargoed,
            Some(window) if window.contains(self.now) => Status::Live,
            Some(_) => Status::Upcoming,
            None if is_over => Status::Ended,
            None if is_switch => Status::Off,
            None => Status::Always,
        };
        let own =
            Standing { status, window, rotation, is_over, is_targeted: visibility.is_targeted };
        self.held_back_by_what_it_sells(manifest, own)
    }

    /// An offer that would be on the air stands as a pass or a DLC that it sells, while that is not.
    fn held_back_by_what_it_sells<'m>(
        &'m self,
        offer: &Manifest,
        own: Standing<'m>,
    ) -> Standing<'m> {
        let spec = offer.spec_as::<Offer>();
        let spec = spec.filter(|_| matches!(own.status, Status::Always | Status::Live));
        let unlocks = spec.into_iter().flat_map(Offer::unlocks);
        let sold = unlocks.filter_map(|(_, unlock)| self.catalogue.get(&unlock));
        let off_the_air = sold
            .map(|sold| self.standing(sold))
            .filter(|sold| matches!(sold.status, Status::Upcoming | Status::Ended | Status::Off));
        match off_the_air.max_by_key(|sold| (sold.is_over, sold.window.map(|window| window.start)))
        {
            Some(Standing { status, window, is_over, .. }) => {
                Standing { status, window, is_over, ..own }
            }
            None => own,
        }
    }

    /// The release that last wrote the manifest, or 0 if none has.
    fn release_of(&self, manifest: &Manifest) -> u32 {
        self.environment.versions.get(&manifest.reference).copied().unwrap_or(0)
    }

    /// The applied change, if it writes the manifest.
    fn change_of(&self, manifest: &Manifest) -> Option<ChangeId> {
        self.change
            .filter(|_| self.environment.catalogue.get(&manifest.reference) != Some(manifest))
    }

    pub fn view(&self, manifest: &Manifest) -> ManifestView {
        let Standing { status, window, is_targeted, .. } = self.standing(manifest);
        ManifestView {
            reference: manifest.reference.clone(),
            release: self.release_of(manifest),
            change: self.change_of(manifest),
            when: self.catalogue.when(manifest),
            status,
            window,
            targeted: is_targeted,
            manifest: manifest.clone(),
        }
    }

    pub fn summary(&self, manifest: &Manifest) -> ManifestSummary {
        let Standing { status, window, is_targeted, .. } = self.standing(manifest);
        ManifestSummary {
            reference: manifest.reference.clone(),
            name: manifest.name.clone(),
            status,
            window,
            reveal_at: manifest.reveal_at,
            targeted: is_targeted,
        }
    }

    /// The manifests that pass `filter`, in the order that it asks for. An empty `kinds` means all.
    /// A manifest's windows are worked out only if the filter or the order needs them.
    pub fn matches(
        &'a self,
        kinds: &'a [Kind],
        filter: &'a ManifestFilter,
    ) -> Box<dyn Iterator<Item = &'a Manifest> + 'a> {
        let words = filter.q.as_deref().unwrap_or_default().to_lowercase();
        let found = self.candidates(filter).filter(move |manifest| {
            (kinds.is_empty() || kinds.contains(&manifest.kind()))
                && filter.tag.as_ref().is_none_or(|tag| manifest.tags.contains(tag))
                && mentions(&manifest.reference, Some(manifest), &words)
                && filter.status.is_none_or(|status| status == self.standing(manifest).status)
        });
        if filter.is_by_ref() {
            return Box::new(found);
        }
        let mut found: Vec<_> = found.collect();
        match filter.sort.unwrap_or_default() {
            ManifestOrder::Ref => {}
            ManifestOrder::Name => {
                found.sort_by_cached_key(|manifest| manifest.name.to_lowercase());
            }
            ManifestOrder::Status => found.sort_by_cached_key(|manifest| {
                let Standing { status, window, .. } = self.standing(manifest);
                (status, window.map(|window| window.start))
            }),
            ManifestOrder::Release => found.sort_by_cached_key(|manifest| {
                (self.change_of(manifest).is_some(), self.release_of(manifest))
            }),
            ManifestOrder::Price => {
                return Box::new(by_price(found, filter.descending == Some(true)).into_iter());
            }
        }
        if filter.descending == Some(true) {
            found.reverse();
        }
        Box::new(found.into_iter())
    }

    /// The manifests that `filter` names, or else all, in the order of their refs.
    fn candidates(&self, filter: &ManifestFilter) -> Box<dyn Iterator<Item = &'a Manifest> + 'a> {
        let catalogue = self.catalogue;
        let Some(refs) = &filter.refs else { return Box::new(catalogue.manifests()) };
        let refs: BTreeSet<Ref> = refs.split(',').flat_map(str::parse).collect();
        Box::new(refs.into_iter().filter_map(move |reference| catalogue.get(&reference)))
    }

    /// The manifests that name `target`, by ref.
    pub fn uses(&self, target: &Ref) -> impl Iterator<Item = Use> {
        let naming: BTreeMap<_, _> = self
            .catalogue
            .mentioning(target)
            .map(|manifest| (&manifest.reference, manifest))
            .collect();
        naming.into_values().filter_map(move |manifest| {
            let links = self.catalogue.links(manifest).filter(|link| link.target == *target);
            let paths: Vec<_> = links.map(|link| link.path.clone()).collect();
            (!paths.is_empty()).then(|| Use {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                paths,
            })
        })
    }
}

/// `manifests` by their price in the currency that most of them have. Amounts in different currencies
/// cannot be compared, so those that lack it follow, currency by currency, and then in-game costs.
fn by_price(mut manifests: Vec<&Manifest>, descending: bool) -> Vec<&Manifest> {
    fn plain(manifest: &Manifest) -> &[Money] {
        Pricing::of(manifest).map_or(&[], |pricing| pricing.plain)
    }
    let mut counts: BTreeMap<&Currency, usize> = BTreeMap::new();
    for price in manifests.iter().copied().flat_map(plain) {
        *counts.entry(&price.currency).or_default() += 1;
    }
    // A currency that is listed first is the studio's own, and wins a tie.
    let first = manifests.iter().copied().find_map(|manifest| plain(manifest).first());
    let is_first = |currency: &Currency| first.is_some_and(|first| first.currency == *currency);
    let usual = counts.into_iter().max_by_key(|&(currency, count)| (count, is_first(currency)));
    let usual = usual.map(|(currency, _)| currency);
    manifests.sort_by_cached_key(|&manifest| {
        let prices = plain(manifest);
        let regional = || Pricing::of(manifest)?.regional.first().map(RegionalPrice::money);
        let price = prices.iter().find(|price| Some(&price.currency) == usual).or(prices.first());
        let cost = manifest.spec_as::<Offer>().and_then(|offer| offer.cost.as_ref());
        let (group, unit, amount) = match (price.cloned().or_else(regional), cost) {
            (Some(Money { amount, currency }), _) => {
                (u8::from(Some(&currency) != usual), currency.to_string(), amount.0)
            }
            (None, Some(cost)) => (2, cost.item.id.to_string(), cost.quantity.into()),
            (None, None) => (3, String::new(), Decimal::ZERO),
        };
        (group, unit, if descending { -amount } else { amount })
    });
    manifests
}

/// Whether the ref, and the manifest's name, description and tags, hold all of `words`, which are
/// in lower case.
pub fn mentions(reference: &Ref, manifest: Option<&Manifest>, words: &str) -> bool {
    words.trim().is_empty() || {
        let about = manifest.map(|manifest| {
            let description = manifest.description.as_deref().unwrap_or_default();
            format!("{} {description} {}", manifest.name, manifest.tags.join(" "))
        });
        let text = format!("{reference} {}", about.unwrap_or_default()).to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
    }
}
