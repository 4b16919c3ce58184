//! What earlier imports leave for the next: the answers that were given, and what each file made.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use manifests::kinds::CodeId;
use manifests::time::Instant;
use manifests::{Digest, Kind, Manifest, Ref};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default)]
pub struct Precedents {
    /// The layouts of earlier tables, the latest first.
    pub layouts: Vec<Layout>,
    /// Which file each manifest came from, by the [`family`](crate::Import::family) of the files.
    pub sources: HashMap<String, Sources>,
    /// The manifests of the environment's open changes.
    pub drafted: Vec<Manifest>,
    pub now: Option<Instant>,
    /// The ids of the file's [`codes`](crate::Import::codes), by their keys.
    pub codes: HashMap<String, CodeId>,
}

/// A table's headings, with what was answered about them. It is stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub kind: Kind,
    pub headings: BTreeSet<String>,
    /// The name of the field that each column holds, by heading. It is empty if the column is left
    /// out.
    pub answers: BTreeMap<String, String>,
}

/// For each manifest, a token that identifies the latest file of one family that had it.
#[derive(Debug, Default)]
pub struct Sources(pub HashMap<Ref, String>);

impl Precedents {
    /// The earlier layout that has the most of `layout`'s headings, and no others. A subset counts
    /// because a sheet gains columns over time.
    pub(crate) fn earlier(&self, layout: &Layout) -> Option<&Layout> {
        let fits = |earlier: &&Layout| {
            earlier.kind == layout.kind && earlier.headings.is_subset(&layout.headings)
        };
        self.layouts.iter().rev().filter(fits).max_by_key(|earlier| earlier.headings.len())
    }
}

impl Layout {
    /// A key that all tables of this kind with these headings share, whatever their order.
    pub fn key(&self) -> String {
        Digest::of_json(&(self.kind, &self.headings)).to_string()
    }
}

impl Sources {
    pub(crate) fn of(&self, reference: &Ref) -> Option<&str> {
        self.0.get(reference).map(String::as_str)
    }

    /// The earlier files that a new file is a later version of. The new file has `size` rows and
    /// the manifests `refs`. It revises an earlier one if most of the shorter of the two is in the
    /// other.
    pub(crate) fn revised_by(&self, refs: &HashSet<Ref>, size: usize) -> BTreeSet<&str> {
        let overlaps = self.overlaps(refs).into_iter();
        overlaps
            .filter(|(_, (shared, all))| 2 * shared > size.min(*all))
            .map(|(source, _)| source)
            .collect()
    }

    /// The manifests that earlier versions of a file had, and that are not among its `refs` now.
    pub(crate) fn dropped_from(&self, refs: &HashSet<Ref>) -> BTreeSet<&Ref> {
        let overlaps = self.overlaps(refs);
        let is_a_version = |source: &str| {
            let (shared, all) = overlaps[source];
            // One row in common with a long file is more likely a small update.
            shared >= all.min(3).div_ceil(2) && 2 * shared >= refs.len().min(all)
        };
        let dropped = self
            .0
            .iter()
            .filter(|(reference, source)| is_a_version(source) && !refs.contains(reference));
        dropped.map(|(reference, _)| reference).collect()
    }

    /// For each file, how many of its manifests are among `refs`, and how many it has.
    fn overlaps(&self, refs: &HashSet<Ref>) -> HashMap<&str, (usize, usize)> {
        let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
        for (reference, source) in &self.0 {
            let (shared, all) = counts.entry(source).or_default();
            *shared += usize::from(refs.contains(reference));
            *all += 1;
        }
        counts
    }
}
