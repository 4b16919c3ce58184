//! Works out which row of a list each row of its edited version was. Rows have no ids, and often repeat.

use std::collections::HashMap;

use serde_json::Value;

use super::subject;
use crate::json;

/// The largest table of old rows by new rows that is searched. Past it, rows are matched by index.
const MOST_CELLS: usize = 4_000_000;

#[derive(Clone, Copy)]
pub struct Origin {
    /// The row's index in the base.
    pub place: usize,
    /// False where another reading of the edit is as likely.
    pub is_certain: bool,
}

/// For each row of `edited`, where it came from, unless it is new.
pub fn origins(base: &[Value], edited: &[Value]) -> Vec<Option<Origin>> {
    let [old, new] =
        [base, edited].map(|list| list.iter().map(json::canonical).collect::<Vec<_>>());
    let steps = shortest_edit(&old, &new);
    let is_unchanged =
        |step: &Step| matches!(*step, (Some(from), Some(to)) if old[from] == new[to]);
    let mut matching =
        Matching { origins: vec![None; new.len()], is_claimed: vec![false; old.len()] };
    for step in steps.iter().filter(|step| is_unchanged(step)) {
        matching.pair(*step, true);
    }
    // Next pair the rows that were moved, and then those that were edited and still name the same
    // thing.
    matching.pair_the_unique(|place| Some(old[place].clone()), |place| Some(new[place].clone()));
    let is_a_reordering = matching.origins.iter().all(Option::is_some);
    matching.pair_the_unique(|place| subject(&base[place]), |place| subject(&edited[place]));
    for run in steps.split(is_unchanged) {
        // Beside a row that was added or removed, an edited one could be either.
        let is_certain = run.iter().all(|(from, to)| from.is_some() && to.is_some());
        run.iter().for_each(|step| matching.pair(*step, is_certain));
    }
    // Raising 100, 200 and 300 by 100 each looks just like dropping the first and adding a last.
    if old.len() == new.len() && !is_a_reordering {
        for (place, origin) in matching.origins.iter_mut().enumerate() {
            if let Some(origin) = origin.as_mut().filter(|_| subject(&edited[place]).is_none()) {
                origin.is_certain &= origin.place == place;
            }
        }
    }
    matching.origins
}

/// One step of an edit: an index in the old list and one in the new. With one missing, a row is
/// added or removed.
type Step = (Option<usize>, Option<usize>);

struct Matching {
    origins: Vec<Option<Origin>>,
    /// Whether each row of the base is matched.
    is_claimed: Vec<bool>,
}

impl Matching {
    /// Matches the two rows of `step`, unless either is matched already.
    fn pair(&mut self, step: Step, is_certain: bool) {
        if let (Some(place), Some(to)) = step
            && !self.is_claimed[place]
            && self.origins[to].is_none()
        {
            self.is_claimed[place] = true;
            self.origins[to] = Some(Origin { place, is_certain });
        }
    }

    /// Pairs the unmatched rows whose key occurs exactly once among the unmatched rows of each
    /// list.
    fn pair_the_unique(
        &mut self,
        old_key: impl Fn(usize) -> Option<String>,
        new_key: impl Fn(usize) -> Option<String>,
    ) {
        let mut places = HashMap::<String, [Vec<usize>; 2]>::new();
        let old = (0..self.is_claimed.len()).filter(|place| !self.is_claimed[*place]);
        let new = (0..self.origins.len()).filter(|place| self.origins[*place].is_none());
        let keyed = old
            .map(|place| (0, place, old_key(place)))
            .chain(new.map(|place| (1, place, new_key(place))));
        for (list, place, key) in keyed {
            key.into_iter().for_each(|key| places.entry(key).or_default()[list].push(place));
        }
        for [old, new] in places.values() {
            if let ([from], [to]) = (&old[..], &new[..]) {
                self.pair((Some(*from), Some(*to)), true);
            }
        }
    }
}

/// The fewest additions, removals and edits that turn `old` into `new`. An edit counts as one step,
/// which a diff of lines would not give, and is preferred, so that rows stay in their places.
fn shortest_edit(old: &[String], new: &[String]) -> Vec<Step> {
    let width = new.len() + 1;
    let is_searched = (old.len() + 1).saturating_mul(width) <= MOST_CELLS;
    // At `from * width + to`, how many steps turn `old[from..]` into `new[to..]`.
    let mut remaining = vec![0_u32; if is_searched { (old.len() + 1) * width } else { 0 }];
    let cost = |from: usize, to: usize| u32::from(old[from] != new[to]);
    for cell in (0..remaining.len()).rev() {
        let from = cell / width;
        let to = cell % width;
        remaining[cell] = if from == old.len() || to == new.len() {
            (old.len() - from + new.len() - to) as u32
        } else {
            (remaining[cell + width + 1] + cost(from, to))
                .min(remaining[cell + width].min(remaining[cell + 1]) + 1)
        };
    }
    let mut from = 0;
    let mut to = 0;
    let mut steps = Vec::new();
    while from < old.len() || to < new.len() {
        let cell = from * width + to;
        let step = match (from < old.len(), to < new.len()) {
            (true, true)
                if !is_searched
                    || remaining[cell] == remaining[cell + width + 1] + cost(from, to) =>
            {
                (Some(from), Some(to))
            }
            (true, true) if remaining[cell] == remaining[cell + width] + 1 => (Some(from), None),
            (true, false) => (Some(from), None),
            (_, _) => (None, Some(to)),
        };
        let (old_row, new_row) = step;
        from += usize::from(old_row.is_some());
        to += usize::from(new_row.is_some());
        steps.push(step);
    }
    steps
}
