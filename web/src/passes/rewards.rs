//! Rewards as people write them: "100 Credits; Puddle Boots".

use serde_json::{Value, json};

use super::whole_number;

/// The items that can be rewards, as ids with their names.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Items(pub Vec<(String, String)>);

impl Items {
    /// An id, or the name of exactly one item, in any case.
    fn find(&self, text: &str) -> Option<&str> {
        let wanted = text.trim().to_lowercase();
        let mut named = self.0.iter().filter(|(_, name)| name.to_lowercase() == wanted);
        let only = named.next().filter(|_| named.next().is_none());
        only.or_else(|| self.0.iter().find(|(id, _)| id.eq_ignore_ascii_case(&wanted)))
            .map(|(id, _)| id.as_str())
    }

    /// Its name, unless that would read back as something else.
    pub fn label<'a>(&'a self, id: &'a str) -> &'a str {
        let name = self.0.iter().find(|(own, _)| own == id).map(|(_, name)| name.as_str());
        name.filter(|name| !name.contains([';', '\n']) && self.find(name) == Some(id)).unwrap_or(id)
    }

    pub(super) fn in_words(&self, rewards: &Value) -> String {
        let words = rewards.as_array().into_iter().flatten().map(|reward| {
            let label = self.label(reward["item"].as_str().unwrap_or_default());
            match reward["quantity"].as_u64() {
                None => label.into(),
                Some(quantity) => format!("{quantity} × {label}"),
            }
        });
        words.collect::<Vec<_>>().join("; ")
    }

    pub(super) fn read(&self, cell: &str) -> Value {
        let parts = cell.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty());
        parts.flat_map(|part| self.read_part(part)).collect()
    }

    /// A comma or a plus parts rewards only where each side then names an item.
    fn read_part(&self, part: &str) -> Vec<Value> {
        let split = |mark| part.split(mark).map(|piece| self.reward(piece)).collect::<Option<_>>();
        let read =
            self.reward(part).map(|one| vec![one]).or_else(|| split(", ")).or_else(|| split(" + "));
        read.unwrap_or_else(|| vec![json!({ "item": part })])
    }

    /// "Credits", "100 Credits", "100x Credits", "Credits x100" or "Credits (100)".
    fn reward(&self, text: &str) -> Option<Value> {
        const TIMES: [char; 7] = ['x', 'X', '×', '*', ' ', '(', ')'];
        if let Some(item) = self.find(text) {
            return Some(json!({ "item": item }));
        }
        text.char_indices().filter(|(_, it)| it.is_whitespace()).find_map(|(at, _)| {
            let (left, right) = text.split_at(at);
            let pair = |number: &str, name: &str| {
                Some((whole_number(number.trim_matches(TIMES))?, self.find(name)?))
            };
            let (quantity, item) = pair(left, right).or_else(|| pair(right, left))?;
            Some(json!({ "item": item, "quantity": quantity }))
        })
    }
}
