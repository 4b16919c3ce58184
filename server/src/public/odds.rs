//! The odds of the loot tables that are on the air, as the public pages show them.

use manifests::kinds::{Item, LootTable, OfKind};
use manifests::loot::{Drops, Odds, RewardOdds};
use manifests::{Id, Manifest};
use projections::Environment;
use projections::odds::{Class, Place, places, published};

use super::sight::Sight;
use super::words::Words;

pub struct PublicOdds {
    pub manifest: Manifest,
    /// One, unless the odds differ by platform or region.
    pub versions: Vec<Version>,
}

pub struct Version {
    /// The platforms and regions that get these odds. Empty if all do.
    pub places: Vec<String>,
    pub rows: Vec<Row>,
    /// The number of rolls within which a guaranteed reward comes.
    pub pity: Option<u32>,
    /// Whether something other than the place may give some players other odds.
    pub varies: bool,
    odds: Odds,
}

pub struct Row {
    pub reward: String,
    pub is_guaranteed: bool,
    pub base: String,
    pub long_run: String,
}

/// The first `most` of the tables that the public may know of, and can roll. `sight` is of `environment`.
pub fn tables(
    environment: &Environment,
    sight: Sight,
    words: &Words,
    most: usize,
) -> Vec<PublicOdds> {
    let table = |manifest: Manifest| {
        let places = places(sight.view, &manifest);
        let mut versions: Vec<Version> = Vec::new();
        for place in &places {
            let view = environment.view(sight.now).seen_from(place.viewpoint.clone());
            let sight = Sight::new(&view).in_language(&words.language);
            let Some(own) = Version::of(&manifest.reference.id, place, sight, words) else {
                continue;
            };
            match versions.iter_mut().find(|other| other.odds == own.odds) {
                Some(same) => {
                    same.places.extend(own.places);
                    same.varies |= own.varies;
                }
                None => versions.push(own),
            }
        }
        if let [only] = &mut versions[..]
            && only.places.len() == places.len()
        {
            only.places.clear();
        }
        (!versions.is_empty()).then_some(PublicOdds { manifest, versions })
    };
    sight.of_kind::<LootTable>().filter_map(table).take(most).collect()
}

impl Version {
    /// None if `table` cannot be rolled in `place`, which `sight` is from.
    fn of(table: &Id, place: &Place, sight: Sight, words: &Words) -> Option<Self> {
        let table = published(sight.view, &Drops::of(table, sight.view).ok()?);
        let parts = [
            in_words(&place.platforms, words.say("Other platforms")),
            in_words(&place.regions, words.say("Other regions")),
        ];
        Some(Self {
            places: vec![Vec::from_iter(parts.into_iter().flatten()).join(" · ")],
            rows: table.odds.rewards.iter().map(|reward| Row::of(reward, sight, words)).collect(),
            pity: table.odds.guarantee.as_ref().map(|guarantee| guarantee.within),
            varies: table.varies,
            odds: table.odds,
        })
    }
}

fn in_words(class: &Class, others: &str) -> Option<String> {
    match class {
        Class::All => None,
        Class::Named(ids) => Some(Vec::from_iter(ids.iter().map(Id::as_str)).join(", ")),
        Class::Others => Some(others.into()),
    }
}

impl Row {
    fn of(reward: &RewardOdds, sight: Sight, words: &Words) -> Self {
        let name = reward.item.as_ref().map(|id| {
            let item = sight.view.get(&Item::reference(id)).and_then(|item| sight.effective(item));
            item.map_or_else(|| id.to_string(), |item| item.name.clone())
        });
        Self {
            reward: match name {
                None => words.say("Nothing").into(),
                Some(name) if reward.quantity == 1 => name,
                Some(name) => format!("{} × {name}", reward.quantity),
            },
            is_guaranteed: reward.at_pity.is_some(),
            base: reward.base.percent.clone(),
            long_run: reward.long_run.percent.clone(),
        }
    }
}
