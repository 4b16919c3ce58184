//! Whether a change alters when or for whom something is on the air. For an item, a nested table or an
//! override of a loot table, that alters the odds as much as a weight does.

use crate::checks::{Narrowing, Step};
use crate::{Manifest, Ref};

pub(super) struct Limits<'a> {
    step: &'a Step<'a>,
    /// What undoing the change would take from the segments, which is what it adds to them.
    widening: Narrowing,
}

impl<'a> Limits<'a> {
    pub fn of(step: &'a Step<'a>) -> Self {
        Self { step, widening: Narrowing::of(step.edit, step.after, step.before, step.now) }
    }

    /// False for what the change adds or removes.
    pub fn differ(&self, reference: &Ref) -> bool {
        let Step { before, after, .. } = self.step;
        before.get(reference).zip(after.get(reference)).is_some_and(|(old, new)| {
            let (had, has) = (before.rotations(old), after.rotations(new));
            let turns_otherwise = |(old, new): (&Manifest, &Manifest)| {
                old.reference != new.reference
                    || old.json()["spec"] != new.json()["spec"]
                    || self.own_differ(old, new)
            };
            self.own_differ(old, new)
                || had.len() != has.len()
                || had.iter().zip(has).any(turns_otherwise)
        })
    }

    /// Leaves rotations aside.
    fn own_differ(&self, old: &Manifest, new: &Manifest) -> bool {
        let Step { before, after, narrowing, now, .. } = self.step;
        let is_written_anew = |field: &str| old.json()[field] != new.json()[field];
        let is_embargoed = !old.is_revealed(*now) || !new.is_revealed(*now);
        is_embargoed && old.reveal_at != new.reveal_at
            || is_written_anew("schedule")
            || !before.places_alike(after, new)
            || is_written_anew("audience")
            || narrowing.segment_narrowing(new).is_some()
            || self.widening.segment_narrowing(new).is_some()
    }
}
