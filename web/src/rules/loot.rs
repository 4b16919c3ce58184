//! The answers of the rules about loot, in words.

use std::collections::BTreeMap;

use manifests::loot::Odds;
use manifests::rules::Loot;
use manifests::{Catalogue, Id, Kind, Ref, counted};

use crate::odds::{Row, guarantee, rows};

pub fn roll(Loot { rewards, misses }: &Loot, catalogue: &Catalogue) -> (String, Vec<String>) {
    let verdict = match rewards.first() {
        Some(award) => format!("{} × {}", award.quantity, name(catalogue, &award.item)),
        None => "Nothing".into(),
    };
    let count = misses.map(|misses| format!("The player’s next roll has misses of {misses}."));
    (verdict, ["This seed draws that reward.".into()].into_iter().chain(count).collect())
}

pub fn odds(odds: &Odds, catalogue: &Catalogue) -> (String, Vec<String>) {
    let items = odds.rewards.iter().filter_map(|reward| reward.item.as_ref());
    let names: BTreeMap<_, _> = items.map(|item| (item.clone(), name(catalogue, item))).collect();
    let line = |Row { reward, base, long_run, .. }: Row| match odds.guarantee {
        Some(_) => format!("{reward}: {}, and {} with pity.", base.percent, long_run.percent),
        None => format!("{reward}: {}.", base.percent),
    };
    let lines = rows(None, odds, &names).into_iter().map(line).chain(guarantee(None, odds));
    (counted(odds.rewards.len(), "outcome"), lines.collect())
}

fn name(catalogue: &Catalogue, item: &Id) -> String {
    catalogue.name_of(&Ref { kind: Kind::Item, id: item.clone() })
}
