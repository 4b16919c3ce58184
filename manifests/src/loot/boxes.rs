//! Boxes, which are items that open a table, and which a table may hold in turn.

use std::collections::BTreeSet;

use super::{Plan, reachable};
use crate::catalogue::Lookup;
use crate::kinds::Item;
use crate::{IdOf, Kind, Ref};

impl Plan<'_> {
    /// The table that `item` opens, if it is a box.
    pub fn opened_by(self, item: &Ref) -> Option<Ref> {
        self.catalogue.get(item)?.spec_as::<Item>()?.opens.as_ref().map(IdOf::to_ref)
    }

    /// `outer`, and all that can come out of them through any tables and boxes.
    pub fn with_contents(self, outer: impl IntoIterator<Item = Ref>) -> BTreeSet<Ref> {
        reachable(outer, |outer| {
            self.opened_by(outer).map_or_else(|| self.members(outer), |table| vec![table])
        })
    }

    /// `inner`, and every table and box that they may come out of. An override that is over can add
    /// some that [`Self::with_contents`] does not confirm.
    pub fn with_containers(self, inner: impl IntoIterator<Item = Ref>) -> BTreeSet<Ref> {
        reachable(inner, |inner| {
            let mut containers = self.holders(inner);
            if inner.kind == Kind::LootTable {
                let users = self.catalogue.look_up(Lookup::Naming(inner.clone()));
                let boxes = users.filter(|user| user.kind() == Kind::Item);
                containers.extend(boxes.map(|opener| opener.reference.clone()));
            }
            containers
        })
    }
}
