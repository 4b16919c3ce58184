//! The RFC 6962 tree over the log's entries.

use serde::{Deserialize, Serialize};

use crate::Hash;

/// Only the tree's right edge: the root of each perfect subtree, largest first. That is enough to
/// append and to know the root, in memory that grows with the logarithm of the size.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    size: u64,
    edge: Vec<Hash>,
}

impl Tree {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn push(&mut self, leaf: Hash) {
        // As in binary addition, each trailing 1 of the size is a subtree that now has a twin.
        let completed = self.edge.len() - self.size.trailing_ones() as usize;
        let merged = self.edge.drain(completed..).rfold(leaf, |right, left| node(left, right));
        self.edge.push(merged);
        self.size += 1;
    }

    /// The perfect subtrees that `leaf` would complete, each as its size and its root.
    pub fn completed_by(&self, leaf: Hash) -> impl Iterator<Item = (u64, Hash)> {
        let twins = self.edge.iter().rev().take(self.size.trailing_ones() as usize);
        twins.scan((1, leaf), |(size, right), left| {
            *size *= 2;
            *right = node(*left, *right);
            Some((*size, *right))
        })
    }

    pub fn root(&self) -> Hash {
        joined(&self.edge)
    }
}

/// The root over perfect subtrees that stand side by side, largest first.
pub(crate) fn joined(edge: &[Hash]) -> Hash {
    let root = edge.iter().copied().rev().reduce(|right, left| node(left, right));
    root.unwrap_or_else(|| Hash::of(&[]))
}

fn node(left: Hash, right: Hash) -> Hash {
    Hash::of(&[&[1], &left.0, &right.0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_match_certificate_transparencys_reference_values() {
        let leaves = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657"];
        let mut tree = Tree::default();
        let mut roots = vec![hex::encode(tree.root().0)];
        for leaf in leaves.into_iter().chain(["606162636465666768696a6b6c6d6e6f"]) {
            tree.push(Hash::leaf(&hex::decode(leaf).unwrap()));
            roots.push(hex::encode(tree.root().0));
        }
        assert_eq!(roots[0], "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
        assert_eq!(roots[3], "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77");
        assert_eq!(roots[8], "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328");
    }

    #[test]
    fn every_size_has_the_root_that_the_rfc_defines() {
        fn by_definition(leaves: &[Hash]) -> Hash {
            if let [only] = leaves {
                return *only;
            }
            let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            node(by_definition(left), by_definition(right))
        }
        let leaves: Vec<Hash> = (0..70).map(|byte| Hash::leaf(&[byte])).collect();
        let mut tree = Tree::default();
        for size in 1..=leaves.len() {
            tree.push(leaves[size - 1]);
            assert_eq!(tree.root(), by_definition(&leaves[..size]), "size {size}");
        }
    }
}
