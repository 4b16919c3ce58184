//! Manifests and rewards as people write them: "100 Credits; Puddle Boots".

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::Id;

/// The manifests of one kind, to be found by name or by id.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ByName {
    names: BTreeMap<String, String>,
    /// The id for each lower-case name. `None` if several manifests share the name.
    named: HashMap<String, Option<String>>,
    /// The id for each lower-case id.
    ids: HashMap<String, String>,
}

/// Collects pairs of an id and a name.
impl FromIterator<(String, String)> for ByName {
    fn from_iter<T: IntoIterator<Item = (String, String)>>(all: T) -> Self {
        let mut by_name = Self::default();
        for (id, name) in all {
            let only = by_name.named.entry(name.to_lowercase());
            only.and_modify(|id| *id = None).or_insert_with(|| Some(id.clone()));
            by_name.ids.insert(id.to_lowercase(), id.clone());
            by_name.names.insert(id, name);
        }
        by_name
    }
}

impl ByName {
    /// Each id with its name, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.names.iter()
    }

    /// The id of the only manifest with this name, ignoring case.
    pub fn named(&self, name: &str) -> Option<&str> {
        self.named.get(&name.trim().to_lowercase())?.as_deref()
    }

    /// The id that equals `id` when case is ignored, as the manifest spells it.
    pub fn with_id(&self, id: &str) -> Option<&str> {
        self.ids.get(&id.trim().to_lowercase()).map(String::as_str)
    }

    /// The id that `text` stands for: an id, or the name of exactly one manifest, ignoring case.
    pub fn find(&self, text: &str) -> Option<&str> {
        let exact = self.names.get_key_value(text.trim()).map(|(id, _)| id.as_str());
        exact.or_else(|| self.named(text)).or_else(|| self.with_id(text))
    }

    /// The manifest's name, or its id if the name would read back as something else.
    pub fn label<'a>(&'a self, id: &'a str) -> &'a str {
        let name = self.names.get(id).map(String::as_str);
        name.filter(|name| !name.contains([';', '\n']) && self.find(name) == Some(id)).unwrap_or(id)
    }

    pub fn in_words(&self, rewards: &Value) -> String {
        let words = rewards.as_array().into_iter().flatten().map(|reward| {
            let label = self.label(reward["item"].as_str().unwrap_or_default());
            match reward["quantity"].as_u64() {
                None => label.into(),
                Some(quantity) => format!("{quantity} × {label}"),
            }
        });
        words.collect::<Vec<_>>().join("; ")
    }

    /// Parses a cell of rewards. Text that names no item is kept as it is written, for the checks
    /// to report.
    pub fn rewards(&self, cell: &str) -> Value {
        let parts = cell.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty());
        parts.flat_map(|part| self.read_part(part)).collect()
    }

    /// Parses the text between two semicolons. A comma or a plus separates rewards only if each
    /// side then names an item.
    fn read_part(&self, part: &str) -> Vec<Value> {
        let split = |mark| part.split(mark).map(|piece| self.reward(piece)).collect::<Option<_>>();
        let read =
            self.reward(part).map(|one| vec![one]).or_else(|| split(", ")).or_else(|| split(" + "));
        let of_unknown = || {
            let (quantity, id) =
                part.split_once(" × ").filter(|(_, id)| id.parse::<Id>().is_ok())?;
            Some(json!({ "item": id, "quantity": whole_number(quantity)? }))
        };
        read.unwrap_or_else(|| vec![of_unknown().unwrap_or_else(|| json!({ "item": part }))])
    }

    /// Parses "Credits", "100 Credits", "100x Credits", "Credits x100" or "Credits (100)".
    fn reward(&self, text: &str) -> Option<Value> {
        const TIMES: [char; 7] = ['x', 'X', '×', '*', ' ', '(', ')'];
        if let Some(item) = self.find(text) {
            return Some(json!({ "item": item }));
        }
        // The number is at one end, and has a few spaces in it at most.
        let spaces: Vec<_> = text.match_indices(char::is_whitespace).map(|(at, _)| at).collect();
        spaces.iter().take(4).chain(spaces.iter().rev().take(4)).find_map(|&at| {
            let (left, right) = text.split_at(at);
            let pair = |number: &str, name: &str| {
                Some((whole_number(number.trim_matches(TIMES))?, self.find(name)?))
            };
            let (quantity, item) = pair(left, right).or_else(|| pair(right, left))?;
            Some(json!({ "item": item, "quantity": quantity }))
        })
    }
}

/// Parses a whole number, which may have any of the usual separators between groups of three
/// digits.
pub fn whole_number(text: &str) -> Option<u64> {
    let mut groups = text.trim().split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']);
    let first = groups.next().filter(|group| !group.is_empty())?;
    let digits = groups
        .try_fold(first.to_owned(), |digits, group| (group.len() == 3).then(|| digits + group))?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}
