//! How far a stop spreads.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use crate::catalogue::Lookup;
use crate::kinds::TieIn;
use crate::{Catalogue, Kind, Link, Manifest, Ref};

/// The stops that a catalogue was last asked about. They change seldom, and every rule asks.
#[derive(Debug, Default)]
pub(crate) struct LastStops(RwLock<Option<Arc<Outage>>>);

/// Some stops, and what they take down in one catalogue.
#[derive(Debug)]
pub(super) struct Outage {
    stops: Vec<Ref>,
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
        Self { stops, taken_down, kinds }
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
        let LastStops(last) = &*self.last_stops;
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
    /// A tie-in is nothing but its items, so they go with it.
    pub fn taken_down_by<'a>(&self, stops: impl IntoIterator<Item = &'a Ref>) -> BTreeSet<&Ref> {
        let mut falling: Vec<_> =
            stops.into_iter().filter_map(|stop| Some(&self.get(stop)?.reference)).collect();
        let mut down = BTreeSet::new();
        while let Some(reference) = falling.pop() {
            if down.insert(reference) {
                let needs_it = |user: &&Manifest| {
                    user.links()
                        .iter()
                        .any(|link| link.target == *reference && is_vital(user, link))
                };
                let users = self.look_up(Lookup::Naming(reference.clone()));
                falling.extend(users.filter(needs_it).map(|user| &user.reference));
                let tie_in = self.get(reference).and_then(Manifest::spec_as::<TieIn>);
                let items = tie_in.into_iter().flat_map(|tie_in| &tie_in.items);
                falling.extend(items.filter_map(|item| Some(&self.find(item)?.0.reference)));
            }
        }
        down
    }
}

/// Whether `manifest` cannot work without the target of `link`. A pass, a playlist or a rotation goes
/// on without one of its members, and what is only dated by another manifest goes on without that.
fn is_vital(manifest: &Manifest, link: &Link) -> bool {
    match (manifest.kind(), link.target.kind) {
        _ if link.path.starts_with("/schedule") => false,
        (Kind::Event | Kind::Ladder | Kind::SignatureMode, Kind::Mode) => true,
        (Kind::Offer, Kind::Item) | (Kind::Config, Kind::ConfigType) => true,
        (Kind::BattlePass, Kind::Season) | (Kind::Challenge, Kind::BattlePass) => true,
        _ => false,
    }
}
