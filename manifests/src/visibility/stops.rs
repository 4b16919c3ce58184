//! How far a stop spreads.

use std::collections::{BTreeSet, HashMap};

use crate::kinds::TieIn;
use crate::{Catalogue, Kind, Link, Manifest, Ref};

impl Catalogue {
    /// Those of `stops` that are in this catalogue, and all that cannot work without them.
    /// A tie-in is nothing but its items, so they go with it.
    pub fn taken_down_by<'a>(&self, stops: impl IntoIterator<Item = &'a Ref>) -> BTreeSet<&Ref> {
        let mut falling: Vec<_> =
            stops.into_iter().filter_map(|stop| Some(&self.get(stop)?.reference)).collect();
        let mut dependents: HashMap<_, Vec<_>> = HashMap::new();
        for manifest in self.manifests().take_while(|_| !falling.is_empty()) {
            for link in manifest.links().iter().filter(|link| is_vital(manifest, link)) {
                dependents.entry(&link.target).or_default().push(&manifest.reference);
            }
        }
        let mut down = BTreeSet::new();
        while let Some(reference) = falling.pop() {
            if down.insert(reference) {
                falling.extend(dependents.get(reference).into_iter().flatten());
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
