//! An offer is on the air only for players who can have the passes and DLC that it sells, and in whose
//! region it has a price.

use super::Reach;
use super::judge::Judge;
use super::source::Source;
use super::targeted::Limits;
use crate::kinds::prices_in;
use crate::{Kind, Ref};

impl<S: Source> Judge<'_, S> {
    /// The passes and DLC that the manifest sells, if it is an offer.
    pub fn sold_by(&self, entry: S::Entry) -> &[Ref] {
        self.source.limits(entry).map_or(&[], |limits| &limits.sells[..])
    }

    /// Whether [`Self::reach_of_its_terms`] could leave anyone out.
    pub fn has_limiting_terms(&self, entry: S::Entry) -> bool {
        self.source.limits(entry).is_some_and(Limits::would_be_missold)
    }

    /// How many of the players can have all of [`Self::sold_by`] now, and have a price for it.
    pub fn reach_of_its_terms(&self, entry: S::Entry) -> Reach {
        let reaches = self.sold_by(entry).iter().map(|sold| self.reach_for_sale(sold));
        reaches.fold(self.reach_of_its_prices(entry), Reach::min)
    }

    /// A player's store is not known here, so a store's price counts for all of its regions.
    pub fn reach_of_its_prices(&self, entry: S::Entry) -> Reach {
        if !self.source.limits(entry).is_some_and(|limits| limits.only_regional_prices) {
            return Reach::Everyone;
        }
        let altered = self.overridden(entry);
        let spec = &altered.as_ref().unwrap_or_else(|| self.source.json(entry))["spec"];
        let prices = prices_in(spec);
        let regions: Option<Vec<&str>> =
            prices.iter().map(|(_, price)| price["region"].as_str()).collect();
        let regions = regions.filter(|regions| !regions.is_empty() && spec["cost"].is_null());
        match (regions, &self.asked.viewpoint.region) {
            (None, _) => Reach::Everyone,
            (Some(_), None) => Reach::Some,
            (Some(regions), Some(own)) => Reach::everyone_if(regions.contains(&own.as_str())),
        }
    }

    /// How many of the players may be sold this pass or DLC now.
    pub fn reach_for_sale(&self, sold: &Ref) -> Reach {
        let Some(entry) = self.source.find(sold) else { return Reach::Nobody };
        match self.in_its_own_windows(entry, |_| {}) {
            Reach::Nobody => Reach::Nobody,
            _ if sold.kind == Kind::Dlc && self.holds_a_stopped_item(entry) => Reach::Nobody,
            reach => reach,
        }
    }

    fn holds_a_stopped_item(&self, dlc: S::Entry) -> bool {
        let is_stopped = |named: &Ref| named.kind == Kind::Item && self.source.is_down(named);
        if let Some(altered) = self.overridden(dlc) {
            return self.source.links_in(Kind::Dlc, &altered).iter().any(is_stopped);
        }
        let mut holds_one = false;
        self.source.each_link(dlc, |named| holds_one |= is_stopped(named));
        holds_one
    }
}
