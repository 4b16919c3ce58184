//! Finds manifests by what they say, without reading the whole catalogue.

use imbl::OrdSet;
use smol_str::SmolStr;

use super::Catalogue;
use super::carried::Summary;
use crate::kinds::{BattlePass, Offer, Pricing, Skus, TieIn, goods, store_key};
use crate::{Currency, Digest, Id, Kind, Manifest, Ref};

/// Which manifests to find.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lookup {
    /// Those that name this ref anywhere but in a config's value.
    Naming(Ref),
    /// Those whose schedule hangs on this ref, and the passes that run with it.
    TimedBy(Ref),
    /// The offers, passes and DLC whose purchase gives this, and not those that only cost it.
    Selling(Ref),
    /// The offers that sell a pass or a DLC, or have only regional prices.
    BeyondSimpleServers,
    /// Those that have a regional price in this currency.
    PricedRegionallyIn(Currency),
    /// The tie-ins that hold this item.
    Licensing(Ref),
    /// The offers, passes and DLC that have this SKU, however they spell the store.
    WithSku { store: SmolStr, sku: SmolStr },
    /// Those whose ref has capitals, and is this one in lower case.
    Capitalising(Ref),
    /// Those that name this picture, be it in a patch.
    Picturing(Digest),
    /// Those that have a `revealAt`.
    Embargoed,
    /// Those whose own audience names a segment or a rollout.
    Targeted,
    /// The overrides and experiments that have this target.
    Altering(Ref),
    /// The overrides and experiments that patch this field of a spec.
    Patching(SmolStr),
}

impl Lookup {
    /// Every look-up that finds `manifest`.
    fn all_of(manifest: &Manifest) -> Vec<Self> {
        let named = manifest.links().iter().map(|link| Self::Naming(link.target.clone()));
        let mut all: Vec<_> = named.collect();
        all.extend(timed_by(manifest).map(Self::TimedBy));
        all.extend(goods(manifest).map(|sold| Self::Selling(sold.target.clone())));
        all.extend(Self::skus_of(manifest));
        let regional = Pricing::of(manifest).into_iter().flat_map(|pricing| pricing.regional);
        all.extend(regional.map(|price| Self::PricedRegionallyIn(price.currency.clone())));
        if manifest.spec_as::<Offer>().is_some_and(Offer::is_beyond_simple_servers) {
            all.push(Self::BeyondSimpleServers);
        }
        if let Some(tie_in) = manifest.spec_as::<TieIn>() {
            all.extend(tie_in.items.iter().map(|item| Self::Licensing(item.to_ref())));
        }
        let lower_case = manifest.reference.in_lower_case();
        all.extend((lower_case != manifest.reference).then_some(Self::Capitalising(lower_case)));
        all.extend(manifest.pictures().into_iter().map(|picture| Self::Picturing(picture.hash)));
        all.extend(manifest.reveal_at.map(|_| Self::Embargoed));
        all.extend(manifest.audience.is_targeted().then_some(Self::Targeted));
        for alteration in manifest.alterations().into_iter().map(|sourced| sourced.alteration) {
            let spec = alteration.patch.as_ref().and_then(|patch| patch["spec"].as_object());
            all.extend(spec.into_iter().flatten().map(|(field, _)| Self::Patching(field.into())));
            all.extend(alteration.targets.into_iter().map(Self::Altering));
        }
        all
    }

    /// The look-ups for what shares a SKU with `manifest`.
    pub fn skus_of(manifest: &Manifest) -> Vec<Self> {
        let skus = Pricing::of(manifest).map(Pricing::all_skus).unwrap_or_default();
        Self::of_skus(&skus).collect()
    }

    pub fn of_skus(skus: &Skus) -> impl Iterator<Item = Self> {
        skus.iter().flat_map(|(store, skus)| {
            skus.iter().map(|sku| Self::WithSku { store: store_key(store).into(), sku: sku.into() })
        })
    }
}

/// The manifest from which `manifest` takes its dates, leaving rotations aside.
pub(super) fn timed_by(manifest: &Manifest) -> Option<Ref> {
    match &manifest.schedule {
        Some(schedule) => schedule.anchor().map(|(_, anchor)| anchor.clone()),
        None => manifest.spec_as::<BattlePass>().map(|pass| pass.season.to_ref()),
    }
}

/// Pairs of a key and a ref, in order, so that the refs of one key lie together.
#[derive(Debug, Clone)]
pub(super) struct RefsBy<K: Ord>(OrdSet<(K, Ref)>);

impl<K: Ord> Default for RefsBy<K> {
    fn default() -> Self {
        Self(OrdSet::new())
    }
}

impl<K: Ord + Clone> RefsBy<K> {
    pub fn insert(&mut self, key: K, reference: &Ref) {
        self.0.insert((key, reference.clone()));
    }

    pub fn delete(&mut self, key: K, reference: &Ref) {
        self.0.remove(&(key, reference.clone()));
    }

    pub fn get(&self, key: K) -> impl Iterator<Item = &Ref> {
        let least = Ref { kind: Kind::ALL[0], id: Id::least() };
        let from_first = self.0.range((key.clone(), least)..);
        from_first.take_while(move |(other, _)| *other == key).map(|(_, reference)| reference)
    }
}

impl Summary for RefsBy<Lookup> {
    fn add(&mut self, manifest: &Manifest) {
        for lookup in Lookup::all_of(manifest) {
            self.insert(lookup, &manifest.reference);
        }
    }

    fn remove(&mut self, manifest: &Manifest) {
        for lookup in Lookup::all_of(manifest) {
            self.delete(lookup, &manifest.reference);
        }
    }
}

impl Catalogue {
    /// In the order of their refs.
    pub(crate) fn look_up(&self, lookup: Lookup) -> impl Iterator<Item = &Manifest> {
        self.lookups.summary(self).get(lookup).filter_map(|reference| self.get(reference))
    }

    /// The manifests whose ref is `lower_case` when case is ignored, in the order of their refs.
    #[cfg(feature = "authoring")]
    pub(crate) fn spellings_of(&self, lower_case: Ref) -> impl Iterator<Item = &Manifest> {
        // Capitals sort before small letters.
        let plain = self.get(&lower_case);
        self.look_up(Lookup::Capitalising(lower_case)).chain(plain)
    }
}
