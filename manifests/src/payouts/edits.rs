//! What an edit does to a ledger. In each function, `old` and `new` are the manifest before and after the
//! edit, and `None` is one that is absent.

use super::levels::{self, Levels, Promised};
use super::{Ledger, Offered};
use crate::kinds::{BattlePass, Gift, Goal, Ladder};
use crate::time::Civil;

impl Ledger {
    pub(crate) fn edit_pass(&mut self, old: Option<&BattlePass>, new: Option<&BattlePass>) {
        let [old, new] = [old, new].map(|pass| pass.map(Offered::from).unwrap_or_default());
        let early = std::mem::take(&mut self.early);
        if self.has_begun {
            self.history = self.history.fitted_to(&old).fitted_to(&new).beyond(&new);
        } else {
            let lots = early.fitted_to(&old).fitted_to(&new);
            self.history = lots.trimmed().beyond(&new);
            self.early = lots.beyond(&new);
        }
    }

    /// `has_begun` is asked of a season's id.
    pub(crate) fn edit_ladder(
        &mut self,
        old: Option<&Ladder>,
        new: Option<&Ladder>,
        has_begun: impl Fn(&str) -> bool,
    ) {
        let [old, new] = [old, new].map(|ladder| ladder.map(Promised::from).unwrap_or_default());
        let is_early = |(key, _): &(String, Vec<u64>)| !has_begun(levels::season_in(key));
        let mut known = std::mem::take(&mut self.history.levels);
        known.extend(std::mem::take(&mut self.early.levels).into_iter().filter(is_early));
        let (early, mut delivered): (Levels, Levels) =
            levels::raised(known, &old, &new).into_iter().partition(is_early);
        delivered.extend(levels::trimmed(&early, &new));
        self.history.levels = delivered;
        self.early.levels = early;
    }

    /// A goal pays nothing until it begins, so it needs no history before then.
    pub(crate) fn edit_goal(&mut self, old: Option<&Goal>, new: Option<&Goal>) {
        if self.has_begun {
            let [old, new] = [old, new].map(|goal| goal.map(Offered::from).unwrap_or_default());
            self.history = self.history.fitted_to(&old).fitted_to(&new).beyond(&new);
        }
    }

    /// A gift pays nothing until it begins either. `running` has the keys of the running windows of a
    /// gift that is given in each of them, and is `None` for any other.
    pub(crate) fn edit_gift(
        &mut self,
        old: Option<&Gift>,
        new: Option<&Gift>,
        running: Option<&[Civil]>,
    ) {
        if !self.has_begun {
            return;
        }
        let [old, new] = [old, new].map(|gift| gift.map(Promised::from).unwrap_or_default());
        let mut known = std::mem::take(&mut self.history.levels);
        if let Some(running) = running {
            // Each window has its own ids, so a cut in an earlier one must not swallow a raise in this.
            if running.iter().all(|key| self.window < Some(*key)) {
                known = levels::trimmed(&known, &old);
            }
            self.window = running.iter().max().copied();
        }
        if running.is_none_or(|running| !running.is_empty()) {
            self.history.levels = levels::raised(known, &old, &new);
        }
    }
}
