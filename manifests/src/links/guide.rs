//! Knows which parts of a schema lead to what is sought, so that a walk can skip the rest.

use std::collections::HashMap;

use serde_json::Value;

use super::Link;
use super::finder::{Finder, is_a_link};
use crate::Budget;
use crate::schema::TEXT_KEYWORD;

/// A string that its schema marks as one that players read.
pub(crate) struct MarkedText {
    pub path: String,
    pub longest: Option<usize>,
    pub about: String,
    /// How many were found before it.
    pub order: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follow {
    /// The references that decide what a snapshot holds. A later version must find neither more nor
    /// fewer.
    AsSnapshotsDo,
    /// Also the references under one of [`UNFOLLOWED`].
    All,
}

/// The keywords that snapshots do not follow, or in the case of `else`, not always.
const UNFOLLOWED: [&str; 4] = ["contains", "dependencies", "else", "propertyNames"];

/// A schema, with a record of which of its parts lead to a reference.
pub(crate) struct Guide<'a> {
    root: &'a Value,
    /// Whether each part, by its address, has a reference anywhere under it.
    leads_to_a_link: HashMap<*const Value, bool>,
    hides_some: bool,
    /// Whether it leads to texts, in place of references.
    pub(super) seeks_texts: bool,
}

impl<'a> Guide<'a> {
    pub(super) fn whole(root: &'a Value) -> Self {
        Self { root, leads_to_a_link: HashMap::new(), hides_some: false, seeks_texts: false }
    }

    /// A guide that skips the parts that hold no reference, such as a titled enum's branches.
    pub fn pruned(root: &'a Value) -> Self {
        let mut guide = Self::whole(root);
        guide.mark(root);
        guide
    }

    /// A guide that skips the parts that hold no text.
    pub fn to_texts(root: &'a Value) -> Self {
        let mut guide = Self { seeks_texts: true, ..Self::whole(root) };
        guide.mark(root);
        guide
    }

    /// The texts in `value`, which lies at `path`.
    pub fn find_texts(&self, value: &Value, path: &str) -> Vec<MarkedText> {
        self.walk(value, path, Follow::AsSnapshotsDo, &Budget::default()).1
    }

    pub fn hides_some_from_snapshots(&self) -> bool {
        self.hides_some
    }

    /// The references in `value`, which lies at `path` in its manifest. If `budget` runs out, some
    /// are missing.
    pub fn find(&self, value: &Value, path: &str, follow: Follow, budget: &Budget) -> Vec<Link> {
        self.walk(value, path, follow, budget).0
    }

    fn walk(
        &self,
        value: &Value,
        path: &str,
        follow: Follow,
        budget: &Budget,
    ) -> (Vec<Link>, Vec<MarkedText>) {
        let mut finder =
            Finder { guide: self, follow, budget, found: Vec::new(), texts: Vec::new() };
        finder.visit(&[self.root], value, path);
        (finder.found, finder.texts)
    }

    fn mark(&mut self, part: &'a Value) -> bool {
        if !part.is_object() && !part.is_array() {
            return false;
        }
        if let Some(known) = self.leads_to_a_link.get(&std::ptr::from_ref(part)) {
            return *known;
        }
        // Assume so for now, so that marking ends even if the schema loops.
        self.leads_to_a_link.insert(part, true);
        let mut leads = if self.seeks_texts { part[TEXT_KEYWORD] == true } else { is_a_link(part) };
        for other in part.as_array().into_iter().flatten().chain(self.referred_to_by(part)) {
            leads |= self.mark(other);
        }
        for (keyword, child) in part.as_object().into_iter().flatten() {
            if self.mark(child) {
                leads = true;
                self.hides_some |= UNFOLLOWED.contains(&keyword.as_str());
            }
        }
        self.leads_to_a_link.insert(part, leads);
        leads
    }

    pub(super) fn may_lead_to_a_link(&self, part: &Value) -> bool {
        self.leads_to_a_link.get(&std::ptr::from_ref(part)).is_none_or(|leads| *leads)
    }

    pub(super) fn referred_to_by(&self, schema: &Value) -> Option<&'a Value> {
        self.root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
    }
}
