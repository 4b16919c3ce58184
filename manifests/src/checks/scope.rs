//! Which manifests a change can affect, so that the checks need look at no others.
//!
//! A check that takes its manifests from a [`Scope`] must judge each by itself, reading whatever
//! else it needs from the catalogue. Whatever it reads must be an edge in [`Subjects::of`].

use std::collections::BTreeSet;

use crate::catalogue::Lookup;
use crate::kinds::{OfKind, Offer, TieIn};
use crate::time::Instant;
use crate::{Catalogue, Edit, Id, Kind, Manifest, Ref};

/// The manifests whose findings may name what a change touches, or may differ after it.
pub(super) enum Subjects {
    Everything,
    Only(BTreeSet<Ref>),
}

impl Subjects {
    pub fn of(edit: &Edit, before: &Catalogue, after: &Catalogue) -> Self {
        let touches_settings = edit.refs().any(|touched| touched.kind == Kind::Settings);
        if touches_settings || !before.has_the_zones_of(after) {
            return Self::Everything;
        }
        let versions = |reference: &Ref| [before.get(reference), after.get(reference)];
        let touched = || edit.refs().flat_map(versions).flatten();
        let moved = after.with_all_timed_by(before, edit.refs());

        // A licence binds whoever hands out its items.
        let tie_ins = touched().filter_map(Manifest::spec_as::<TieIn>);
        let licensed = tie_ins.flat_map(|tie_in| &tie_in.items).map(|item| item.to_ref());
        let named: BTreeSet<_> = moved.iter().cloned().chain(licensed).collect();
        let mut affected: Vec<_> = named.iter().flat_map(|name| after.mentioning(name)).collect();

        // A cause-led tie-in answers for the offers that sell its items. This is the only step from
        // an offer down to an item, since most offers name the game's currency.
        let offers = touched().filter_map(Manifest::spec_as::<Offer>);
        let sold = offers.flat_map(|offer| &offer.items).map(|sold| sold.item.to_ref());
        for item in sold.collect::<BTreeSet<_>>() {
            let is_cause_led = |holder: &&Manifest| {
                holder.spec_as::<TieIn>().is_some_and(|tie_in| tie_in.drive.is_some())
            };
            affected.extend(after.look_up(Lookup::Licensing(item)).filter(is_cause_led));
        }

        let moved_offers = moved.iter().flat_map(versions).flatten().filter_map(Manifest::spec_as);
        let skus: BTreeSet<_> = moved_offers.flat_map(Lookup::skus_of).collect();
        affected.extend(skus.into_iter().flat_map(|sku| after.look_up(sku)));

        let spellings: BTreeSet<_> = edit.refs().map(Ref::in_lower_case).collect();
        affected.extend(spellings.into_iter().flat_map(|spelling| after.spellings_of(spelling)));

        let affected = affected.into_iter().map(|manifest| manifest.reference.clone());
        Self::Only(moved.iter().cloned().chain(affected).collect())
    }
}

/// A catalogue at an instant, with the manifests of it that are to be judged.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub catalogue: &'a Catalogue,
    pub subjects: &'a Subjects,
    pub now: Instant,
}

impl<'a> Scope<'a> {
    pub fn includes(self, reference: &Ref) -> bool {
        match self.subjects {
            Subjects::Everything => true,
            Subjects::Only(refs) => refs.contains(reference),
        }
    }

    /// The subjects, in the order of their refs.
    pub fn manifests(self) -> impl Iterator<Item = &'a Manifest> {
        Kind::ALL.iter().flat_map(move |kind| self.all(*kind))
    }

    /// The subjects of one kind.
    pub fn all(self, kind: Kind) -> Box<dyn Iterator<Item = &'a Manifest> + 'a> {
        let Subjects::Only(refs) = self.subjects else { return Box::new(self.catalogue.all(kind)) };
        let from_first = refs.range(Ref { kind, id: Id::least() }..);
        let of_kind = from_first.take_while(move |reference| reference.kind == kind);
        Box::new(of_kind.filter_map(move |reference| self.catalogue.get(reference)))
    }

    /// The subjects of one kind, each with its spec.
    pub fn of_kind<S: OfKind + 'static>(self) -> impl Iterator<Item = (&'a Manifest, &'a S)> {
        self.all(S::KIND).filter_map(|manifest| Some((manifest, manifest.spec_as()?)))
    }
}
