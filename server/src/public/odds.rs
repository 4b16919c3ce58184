//! The odds of the loot tables that are on the air, as the public pages show them.

use manifests::Manifest;
use manifests::kinds::{Item, LootTable, OfKind};
use manifests::loot::{Drops, RewardOdds};
use projections::odds::published;

use super::sight::Sight;
use super::words::Words;

pub struct PublicOdds {
    pub manifest: Manifest,
    pub rows: Vec<Row>,
    /// The number of rolls within which a guaranteed reward comes.
    pub pity: Option<u32>,
    pub varies: bool,
}

pub struct Row {
    pub reward: String,
    pub is_guaranteed: bool,
    pub base: String,
    pub long_run: String,
}

/// The first `most` of the tables that the public may know of, and can roll.
pub fn tables(sight: Sight, words: &Words, most: usize) -> Vec<PublicOdds> {
    let row = |reward: RewardOdds| {
        let name = reward.item.map(|id| {
            sight
                .get(&Item::reference(&id))
                .map_or_else(|| id.to_string(), |item| item.name.clone())
        });
        Row {
            reward: match name {
                None => words.say("Nothing").into(),
                Some(name) if reward.quantity == 1 => name,
                Some(name) => format!("{} × {name}", reward.quantity),
            },
            is_guaranteed: reward.at_pity.is_some(),
            base: reward.base.percent,
            long_run: reward.long_run.percent,
        }
    };
    let table = |manifest: Manifest| {
        let drops = Drops::of(&manifest.reference.id, sight.view).ok()?;
        let table = published(sight.view, &drops);
        Some(PublicOdds {
            manifest,
            rows: table.odds.rewards.into_iter().map(row).collect(),
            pity: table.odds.guarantee.map(|guarantee| guarantee.within),
            varies: table.varies,
        })
    };
    sight.of_kind::<LootTable>().filter_map(table).take(most).collect()
}
