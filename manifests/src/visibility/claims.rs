//! Which claim periods some players have. A pass that can be claimed is not on the air.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Reach;
use super::judge::Judge;
use super::source::Source;
use crate::kinds::{OfKind, Season};
use crate::payouts::{Claim, Claimable};
use crate::{Id, Kind, Language, Ref};

impl<S: Source> Judge<'_, S> {
    /// Whether the players may know of the claim's season, whose end it would tell them.
    pub fn may_know_of(&self, claim: &Claim) -> bool {
        let season = self.source.find(&Season::reference(&claim.season));
        season.is_some_and(|season| self.reach(season).is_anyone())
    }

    pub fn claim_to(&self, reference: &Ref, season: &Id) -> Option<&Claim> {
        let mut claims = self.source.claims().iter();
        let claim = claims.find(|claim| claim.season == *season && claim.is_to(reference))?;
        self.may_know_of(claim).then_some(claim)
    }

    /// The claim periods that are open for all of the players. `withhold` takes from each manifest what
    /// they must not know.
    pub fn claimable(
        &self,
        kinds: Option<&[Kind]>,
        language: Option<&Language>,
        withhold: impl Fn(&Claim, Kind, &mut Value),
    ) -> Vec<Claimable> {
        let todays = self.source.claims().iter().filter(|claim| claim.is_open_in(self.rest_of_day));
        let open = todays.filter_map(|claim| {
            let reference: Ref = claim.reference.parse().ok()?;
            let entry = self.source.find(&reference)?;
            let is_theirs = kinds.is_none_or(|kinds| kinds.contains(&reference.kind))
                && self.may_know_of(claim)
                && self.reach(entry) == Reach::Everyone;
            if !is_theirs {
                return None;
            }
            self.note_change_at(claim.from);
            self.note_change_at(claim.until);
            if !claim.is_open(self.at()) {
                return None;
            }
            let values_of = |kind: Kind, entry: S::Entry| {
                let values = self.overridden(entry).unwrap_or_else(|| self.source.delivered(entry));
                let mut values = self.fitted(kind, values, language);
                withhold(claim, kind, &mut values);
                values
            };
            let own = values_of(reference.kind, entry);
            let mut manifests = BTreeMap::new();
            for item in self.source.links_in(reference.kind, &own) {
                if item.kind == Kind::Item
                    && self.is_available(&item)
                    && let Some(found) = self.source.find(&item)
                {
                    manifests
                        .entry(item.to_string())
                        .or_insert_with(|| values_of(Kind::Item, found));
                }
            }
            manifests.insert(claim.reference.clone(), own);
            Some(Claimable { claim: claim.clone(), manifests })
        });
        open.collect()
    }
}
