//! The claim periods in a view of a catalogue.

use serde_json::Value;

use super::{CatalogueAt, clients};
use crate::answer::Recipient;
use crate::kinds::{OfKind, Season};
use crate::payouts::{Claim, Claimable};
use crate::{Id, Kind, Manifest, Ref};

impl<'a> CatalogueAt<'a> {
    /// The claim periods that any of these players could have, be they past or to come.
    pub fn claims(&self) -> impl Iterator<Item = (&'a Manifest, &'a Claim)> {
        let catalogue = self.catalogue();
        catalogue.claims().iter().filter_map(move |claim| {
            let manifest = catalogue.get(&claim.reference.parse().ok()?)?;
            (self.could_show(manifest) && self.judge.may_know_of(claim))
                .then_some((manifest, claim))
        })
    }

    pub(crate) fn claim_to(&self, reference: &Ref, season: &Id) -> Option<&Claim> {
        self.judge.claim_to(reference, season)
    }

    /// An answer's `claimable`, with only what `recipient` may know.
    pub(super) fn claimable_for(
        &self,
        recipient: Recipient,
        kinds: Option<&[Kind]>,
    ) -> Vec<Claimable> {
        let withhold = |claim: &Claim, kind: Kind, values: &mut Value| {
            if recipient == Recipient::Client {
                let season = Season::reference(&claim.season);
                let may_name = |named: &Ref| {
                    *named == season || named.kind != Kind::Season && self.judge.is_available(named)
                };
                clients::withhold(kind, values, &may_name);
                if let Some(fields) = values.as_object_mut() {
                    fields.remove("translations");
                }
            }
        };
        self.judge.claimable(kinds, self.judge.asked.player.language.as_ref(), withhold)
    }
}
