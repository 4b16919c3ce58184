//! Who must sign a change off, besides approving it.

use std::collections::{BTreeSet, HashSet};

use super::{Catalogue, Edit};
use crate::IdOf;
use crate::kinds::{Capacity, Settings, TieIn};

impl Catalogue {
    /// The capacities that `edit` needs. The lists before it count as well as those after, so that
    /// a change cannot excuse itself.
    pub fn sign_offs(&self, edit: &Edit) -> BTreeSet<Capacity> {
        let after = self.edited(edit);
        let written: HashSet<_> = edit.refs().collect();
        let tie_ins = || [self, &after].into_iter().flat_map(Catalogue::of_kind::<TieIn>);
        // A tie-in touches the items that it claims, which may be another's.
        let claiming = tie_ins().filter(|(tie_in, _)| written.contains(&tie_in.reference));
        let claimed: Vec<_> =
            claiming.flat_map(|(_, spec)| &spec.items).map(IdOf::to_ref).collect();
        let touched = written.iter().copied().chain(&claimed).collect();
        let concerned: Vec<_> =
            tie_ins().filter(|(tie_in, spec)| spec.is_touched(tie_in, &touched)).collect();
        let [old, new] = [self, &after].map(|catalogue| -> BTreeSet<_> {
            catalogue
                .of_kind::<Settings>()
                .flat_map(|(_, settings)| settings.tie_in_sign_offs.clone())
                .collect()
        });
        let mut needed: BTreeSet<_> =
            concerned.iter().flat_map(|(_, spec)| spec.sign_offs.clone()).collect();
        if !concerned.is_empty() {
            needed.extend(&new);
        }
        if !concerned.is_empty() || !old.is_subset(&new) {
            needed.extend(old);
        }
        needed
    }

    /// Every capacity that a tie-in or the settings list.
    pub fn all_sign_offs(&self) -> BTreeSet<Capacity> {
        let own = self.of_kind::<TieIn>().flat_map(|(_, tie_in)| &tie_in.sign_offs);
        own.chain(self.of_kind::<Settings>().flat_map(|(_, settings)| &settings.tie_in_sign_offs))
            .copied()
            .collect()
    }
}
