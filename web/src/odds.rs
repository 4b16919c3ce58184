//! A loot table's odds as rows to read, with what they were before a change.

use std::collections::BTreeMap;

use manifests::Id;
use manifests::kinds::LootEntry;
use manifests::loot::{Chance, Odds, RewardOdds};
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub struct Row {
    /// Such as "500 × Gems".
    pub reward: String,
    pub is_guaranteed: bool,
    pub base: Figure,
    pub long_run: Figure,
}

#[derive(Debug, PartialEq)]
pub struct Figure {
    /// Such as "0.6%".
    pub percent: String,
    /// The exact fraction, if it is short enough to read.
    pub fraction: Option<String>,
    /// The percentage before the change, if that differs.
    pub was: Option<String>,
}

const LONGEST_FRACTION: usize = 24;

/// The rewards of `after`, and then those that only `before` has.
pub fn rows(before: Option<&Odds>, after: &Odds, names: &BTreeMap<Id, String>) -> Vec<Row> {
    let dropped = before.into_iter().flat_map(|odds| &odds.rewards);
    let dropped = dropped.filter(|old| same_in(after, old).is_none());
    let row = |reward: &RewardOdds| {
        let old = before.map(|odds| same_in(odds, reward));
        let new = same_in(after, reward);
        let figure = |of: fn(&RewardOdds) -> &Chance| {
            let chance = new.map(of);
            let fraction = chance.and_then(|chance| chance.fraction.clone());
            Figure {
                percent: percent(chance),
                fraction: fraction.filter(|fraction| fraction.len() <= LONGEST_FRACTION),
                was: old.map(|old| old.map(of)).filter(|old| *old != chance).map(percent),
            }
        };
        Row {
            reward: in_words(reward, names),
            is_guaranteed: new.is_some_and(|new| new.at_pity.is_some()),
            base: figure(|reward| &reward.base),
            long_run: figure(|reward| &reward.long_run),
        }
    };
    after.rewards.iter().chain(dropped).map(row).collect()
}

/// The guarantee as a sentence, with what it was if that differs.
pub fn guarantee(before: Option<&Odds>, after: &Odds) -> Option<String> {
    let within = |odds: &Odds| odds.guarantee.as_ref().map(|guarantee| guarantee.within);
    let was = match before.map(within).filter(|old| *old != within(after)) {
        None => String::new(),
        Some(None) => " There was no guarantee.".into(),
        Some(Some(rolls)) => format!(" It was within {rolls} rolls."),
    };
    match &after.guarantee {
        Some(own) => Some(format!(
            "A guaranteed reward comes within {} rolls, and in {}% of rolls in the long run.{was}",
            own.within, own.long_run.percent
        )),
        None => (!was.is_empty()).then(|| format!("Nothing is guaranteed.{was}")),
    }
}

/// Each entry's chance in its own table, as it is being typed. It is empty for an entry whose weight
/// cannot be read yet, which counts for nothing in the others'.
pub fn of_entries(entries: &Value) -> Vec<String> {
    let weight = |entry: &Value| LootEntry::millionths(entry["weight"].as_f64()?);
    let weights: Vec<_> = entries.as_array().into_iter().flatten().map(weight).collect();
    let total = weights.iter().flatten().copied().fold(0, u64::saturating_add);
    let chances = weights.into_iter().map(|weight| Chance::of(weight?, total));
    chances.map(|chance| chance.map(|own| percent(Some(&own))).unwrap_or_default()).collect()
}

fn same_in<'a>(odds: &'a Odds, reward: &RewardOdds) -> Option<&'a RewardOdds> {
    odds.rewards.iter().find(|own| own.item == reward.item && own.quantity == reward.quantity)
}

fn percent(chance: Option<&Chance>) -> String {
    format!("{}%", chance.map_or("0", |chance| &chance.percent))
}

fn in_words(reward: &RewardOdds, names: &BTreeMap<Id, String>) -> String {
    let Some(item) = &reward.item else { return "Nothing".into() };
    let name = names.get(item).map_or(item.as_str(), String::as_str);
    if reward.quantity == 1 { name.into() } else { format!("{} × {name}", reward.quantity) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn odds(rewards: &[(&str, &str)]) -> Odds {
        let reward = |&(item, percent): &(&str, &str)| {
            let base = Chance { fraction: None, percent: percent.into() };
            RewardOdds {
                item: item.parse().ok(),
                quantity: 1,
                long_run: base.clone(),
                base,
                at_pity: None,
            }
        };
        Odds { rewards: rewards.iter().map(reward).collect(), guarantee: None }
    }

    #[test]
    fn an_entry_has_its_share_of_the_weights_that_can_be_read() {
        let entries = serde_json::json!([{ "weight": 1 }, {}, { "weight": 0.5 }, { "weight": 0 }]);
        assert_eq!(of_entries(&entries), ["66.6667%", "", "33.3333%", "0%"]);
        assert_eq!(of_entries(&serde_json::json!([{ "weight": 0 }])), [""]);
    }

    #[test]
    fn a_row_tells_what_its_chance_was_only_if_that_changes() {
        let before = odds(&[("gems", "50"), ("cape", "50")]);
        let after = odds(&[("gems", "50"), ("", "50")]);
        let rows = rows(Some(&before), &after, &BTreeMap::new());
        let told: Vec<_> = rows
            .iter()
            .map(|row| (&*row.reward, row.base.was.as_deref(), &*row.base.percent))
            .collect();
        assert_eq!(
            told,
            [("gems", None, "50%"), ("Nothing", Some("0%"), "50%"), ("cape", Some("50%"), "0%")]
        );
    }
}
