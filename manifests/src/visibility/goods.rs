//! An offer is on the air only while the players can have the passes and DLC that it sells.

use super::Reach;
use super::judge::Judge;
use super::source::Source;
use crate::{Kind, Ref};

impl<S: Source> Judge<'_, S> {
    /// The passes and DLC that the manifest sells, if it is an offer.
    pub fn sold_by(&self, entry: S::Entry) -> &[Ref] {
        self.source.limits(entry).map_or(&[], |limits| &limits.sells[..])
    }

    /// How many of the players can have all of [`Self::sold_by`] now.
    pub fn reach_of_all_sold_by(&self, entry: S::Entry) -> Reach {
        let reaches = self.sold_by(entry).iter().map(|sold| self.reach_for_sale(sold));
        reaches.fold(Reach::Everyone, Reach::min)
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
