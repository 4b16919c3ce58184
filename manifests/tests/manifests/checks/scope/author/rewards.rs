//! The specs of gifts, goals and loot tables.

use almanac_manifests::kinds::CodeId;
use serde_json::{Value, json};

use super::Author;

impl Author {
    pub(super) fn gift(&mut self) -> Value {
        let reward = json!({ "item": self.item(), "quantity": self.pick(&[1, 2, 50_000]) });
        json!({
            "rewards": [reward], "oncePer": self.rarely(3, |_| "window"),
            "codes": self.rarely(2, |author| [CodeId(author.pick(&[1, 2])).to_string()]),
        })
    }

    pub(super) fn goal(&mut self) -> Value {
        let threshold = self.pick(&[100, 200]);
        let milestone =
            json!({ "name": "Halfway", "threshold": threshold, "rewards": [self.reward()] });
        json!({ "metric": self.word("wins matches"), "milestones": [milestone] })
    }

    pub(super) fn loot_table(&mut self) -> Value {
        let mut entries = [self.loot_entry(), self.loot_entry()];
        let pity = self.rarely(5, |author| author.pick(&[5, 10]));
        entries[1]["guaranteed"] = (!pity.is_null()).into();
        json!({ "entries": entries, "pity": pity })
    }

    fn loot_entry(&mut self) -> Value {
        let mut entry = if self.one_in(4) { json!({ "table": self.id() }) } else { self.reward() };
        entry["weight"] = self.pick(&[1, 3]).into();
        entry
    }
}
