//! What a manifest cannot work without, and so how far a stop spreads. Segments and rollouts are
//! passed down in the same way.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, PoisonError, RwLock};

use super::source::Stopping;
use crate::catalogue::Lookup;
use crate::kinds::{Mode, TieIn};
use crate::{Catalogue, Kind, Link, Manifest, Ref, links};

/// The stops that a catalogue was last asked about. They change seldom, and every rule asks.
#[derive(Debug, Default)]
pub(super) struct LastStops(RwLock<Option<Arc<Outage>>>);

/// Some stops, and what they take down in one catalogue.
#[derive(Debug)]
pub(super) struct Outage {
    stops: Vec<Ref>,
    stopped_itself: HashSet<Ref>,
    pub taken_down: BTreeSet<Ref>,
    /// Whether each kind has anything in `taken_down`. A stop may take down thousands of offers, and a
    /// rule about modes need not search among them.
    kinds: [bool; Kind::ALL.len()],
}

impl Outage {
    fn of(catalogue: &Catalogue, stops: Vec<Ref>) -> Self {
        let taken_down: BTreeSet<_> =
            catalogue.taken_down_by(&stops).into_iter().cloned().collect();
        let mut kinds = [false; Kind::ALL.len()];
        taken_down.iter().for_each(|reference| kinds[reference.kind as usize] = true);
        Self { stopped_itself: stops.iter().cloned().collect(), stops, taken_down, kinds }
    }

    pub fn stopping(&self, reference: &Ref) -> Stopping {
        if !self.takes_down(reference) {
            Stopping::NotStopped
        } else if self.stopped_itself.contains(reference) {
            Stopping::Itself
        } else {
            Stopping::ThroughItsNeeds
        }
    }

    pub fn takes_down(&self, reference: &Ref) -> bool {
        self.kinds[reference.kind as usize] && self.taken_down.contains(reference)
    }
}

impl Catalogue {
    /// As [`Self::taken_down_by`], but worked out only if the stops differ from the last call's. None if
    /// there are no stops.
    pub(super) fn outage<'a>(
        &self,
        stops: impl IntoIterator<Item = &'a Ref>,
    ) -> Option<Arc<Outage>> {
        let mut stops = stops.into_iter().peekable();
        stops.peek()?;
        let LastStops(last) = &self.remembered.last_stops;
        let remembered = last.read().unwrap_or_else(PoisonError::into_inner).clone();
        // The two lists are compared as `stops` is read, so that a rule allocates nothing here.
        let known = remembered.as_ref().map_or(&[][..], |outage| &outage.stops[..]);
        let alike =
            known.iter().take_while(|known| stops.next_if(|stop| stop == known).is_some()).count();
        if alike == known.len() && stops.peek().is_none() {
            return remembered;
        }
        let stops = known[..alike].iter().cloned().chain(stops.cloned()).collect();
        let outage = Arc::new(Outage::of(self, stops));
        *last.write().unwrap_or_else(PoisonError::into_inner) = Some(outage.clone());
        Some(outage)
    }

    /// Those of `stops` that are in this catalogue, and all that cannot work without them.
    /// It goes by plain values, with no override applied.
    pub fn taken_down_by<'a>(&self, stops: impl IntoIterator<Item = &'a Ref>) -> BTreeSet<&Ref> {
        let mut falling: Vec<_> =
            stops.into_iter().filter_map(|stop| Some(&self.get(stop)?.reference)).collect();
        let mut down = BTreeSet::new();
        while let Some(reference) = falling.pop() {
            if down.insert(reference) {
                falling.extend(self.dependants(reference));
            }
        }
        down
    }

    /// What a stop of `stop` takes from only some players or at some times, each with the segment, the
    /// override or the experiment that decides which.
    pub fn held_back_by<'a>(&'a self, stop: &'a Ref) -> Vec<(&'a Ref, &'a Ref)> {
        let mut held_back = Vec::new();
        for segment in self.with_all_segments_around([stop].into_iter()) {
            let users = self.look_up(Lookup::Naming(segment.clone())).map(|user| &user.reference);
            let users = users.filter(|user| user.kind != Kind::Segment);
            held_back.extend(self.taken_down_by(users).into_iter().map(|user| (user, segment)));
        }
        let down = self.taken_down_by([stop]);
        let content = self.targeted_content();
        for (target, places) in &content.restructuring {
            for sourced in places.iter().map(|place| &content.alterations[*place].sourced) {
                let patch = sourced.alteration.patch.iter();
                let named: Vec<_> =
                    patch.flat_map(|patch| links::find(target.kind, patch)).collect();
                if needs(target.kind, &named).any(|need| down.contains(need)) {
                    held_back.push((target, &sourced.by));
                }
            }
        }
        held_back
    }

    /// The manifests that need `needed` directly. A tie-in is nothing but its items, so they need it.
    pub(super) fn dependants<'a>(&'a self, needed: &'a Ref) -> impl Iterator<Item = &'a Ref> {
        let users = self.look_up(Lookup::Naming(needed.clone()));
        let users =
            users.filter(move |user| needs(user.kind(), user.links()).any(|need| need == needed));
        let tie_in = self.get(needed).and_then(Manifest::spec_as::<TieIn>);
        let items = tie_in.into_iter().flat_map(|tie_in| &tie_in.items);
        let items = items.filter_map(|item| Some(self.find(item)?.0));
        users.chain(items).map(|dependant| &dependant.reference)
    }
}

/// What a manifest of this `kind` cannot work without, among its `links`. A pass, a DLC, a playlist or
/// a rotation goes on without one of its members, and what is only dated by another manifest goes on
/// without that.
pub(super) fn needs(kind: Kind, links: &[Link]) -> impl Iterator<Item = &Ref> {
    let is_vital = move |link: &&Link| match (kind, link.target.kind) {
        _ if link.path.starts_with("/schedule") => false,
        (Kind::Event | Kind::Ladder | Kind::SignatureMode, Kind::Mode) => true,
        (Kind::Offer, Kind::Item | Kind::BattlePass | Kind::Dlc) => true,
        (Kind::Config, Kind::ConfigType) => true,
        (Kind::Item, Kind::LootTable) => true,
        (Kind::BattlePass, Kind::Season) | (Kind::Challenge, Kind::BattlePass) => true,
        _ => false,
    };
    links.iter().filter(is_vital).map(|link| &link.target)
}

/// The fields of a spec that a patch may set, and that bear on who gets the manifest: those that say
/// what it [`needs`], and a mode's gate. No manifest needs an offer or a challenge, so a patch never
/// alters how far a stop spreads beyond its own target.
pub(super) fn structural_fields(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Offer => &["items", "cost"],
        Kind::Challenge => &["pass"],
        Kind::Mode => Mode::GATING,
        _ => &[],
    }
}
