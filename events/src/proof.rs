//! RFC 6962 proofs. Each is a list of runs of leaves, whose roots are then looked up.

use std::ops::Range;

use crate::Hash;
use crate::merkle::joined;

/// The proof that the leaf at `position` is in the tree of `size` leaves. `position` is below `size`.
pub fn inclusion(position: u64, size: u64) -> Vec<Range<u64>> {
    descend(size, position, |tree| tree.end - tree.start == 1).siblings
}

/// The proof that the tree of `size` leaves continues the tree of `earlier` leaves. `earlier` is from
/// 1 to `size`.
pub fn consistency(earlier: u64, size: u64) -> Vec<Range<u64>> {
    let Descent { siblings, last } = descend(size, earlier - 1, |tree| tree.end == earlier);
    // The verifier has the earlier root, so a subtree that is all of it is left out.
    Some(last).filter(|subtree| subtree.start > 0).into_iter().chain(siblings).collect()
}

struct Descent {
    /// The subtrees that were passed on the way, lowest first.
    siblings: Vec<Range<u64>>,
    /// The subtree at which the descent stopped.
    last: Range<u64>,
}

/// Goes down from the root towards `leaf`, until a subtree `is_there`.
fn descend(size: u64, leaf: u64, is_there: impl Fn(&Range<u64>) -> bool) -> Descent {
    let mut tree = 0..size;
    let mut siblings = Vec::new();
    while !is_there(&tree) {
        let middle = tree.start + (tree.end - tree.start).next_power_of_two() / 2;
        let left = tree.start..middle;
        let right = middle..tree.end;
        let (next, sibling) = if leaf < middle { (left, right) } else { (right, left) };
        tree = next;
        siblings.push(sibling);
    }
    siblings.reverse();
    Descent { siblings, last: tree }
}

/// The perfect subtrees that a run is made of, largest first.
pub fn subtrees(run: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let from = move |start: u64| {
        (start < run.end).then(|| start..start + (1 << (run.end - start).ilog2()))
    };
    std::iter::successors(from(run.start), move |last| from(last.end))
}

/// The root of a run, from those of its `subtrees`.
pub fn root(run: Range<u64>, of_subtree: impl Fn(Range<u64>) -> Option<Hash>) -> Option<Hash> {
    Some(joined(&subtrees(run).map(of_subtree).collect::<Option<Vec<_>>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// RFC 6962, section 2.1.3, on its tree of seven leaves.
    #[test]
    fn the_proofs_are_those_of_the_rfcs_example() {
        assert_eq!(inclusion(0, 7), [1..2, 2..4, 4..7]);
        assert_eq!(inclusion(4, 7), [5..6, 6..7, 0..4]);
        assert_eq!(inclusion(6, 7), [4..6, 0..4]);
        assert_eq!(consistency(3, 7), [2..3, 3..4, 0..2, 4..7]);
        assert_eq!(consistency(4, 7), [Range { start: 4, end: 7 }]);
        assert_eq!(consistency(6, 7), [4..6, 6..7, 0..4]);
        assert_eq!((inclusion(0, 1), consistency(7, 7)), (vec![], vec![]));
    }
}
