//! The lists of manifests, each of the kinds that one team works on.

use std::str::FromStr;

use manifests::Kind::{self, *};

use crate::address::{Address, Targets};
use crate::targeting::sale::Purpose;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Group {
    /// The group's name in a URL.
    pub slug: &'static str,
    pub title: &'static str,
    pub kinds: &'static [Kind],
}

impl Group {
    pub const ALL: [Self; 12] = [
        Self::new("seasons", "Seasons", &[Season, Retrospective]),
        Self::new("passes", "Battle passes", &[BattlePass, Challenge]),
        Self::new("events", "Events and themes", &[Event, Theme, Rotation]),
        Self::new("news", "News and goals", &[News, Goal]),
        Self::new("shop", "Shop and DLC", &[Offer, Dlc, Item]),
        Self::new("loot", "Loot", &[LootTable]),
        Self::new("gifts", "Gifts and codes", &[Gift]),
        Self::new("modes", "Modes", &[Mode, SignatureMode, Playlist, Ladder, GameFeature]),
        Self::new("partners", "Tie-ins and charity", &[TieIn, CharityDrive]),
        Self::new("overrides", "Sales and experiments", &[Override, Experiment]),
        Self::new("segments", "Segments", &[Segment]),
        Self::new("configs", "Configs", &[Config, ConfigType, Settings]),
    ];

    pub const EVERYTHING: Self = Self::new("", "Catalogue", Kind::ALL);

    const fn new(slug: &'static str, title: &'static str, kinds: &'static [Kind]) -> Self {
        Self { slug, title, kinds }
    }

    pub fn of(kind: Kind) -> Self {
        Self::ALL.into_iter().find(|group| group.kinds.contains(&kind)).unwrap_or(Self::EVERYTHING)
    }
}

impl FromStr for Group {
    type Err = ();

    fn from_str(slug: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|group| group.slug == slug).ok_or(())
    }
}

/// "New battle pass", but "New DLC". There is only one "Settings", new or not.
pub fn new_label(kind: Kind) -> String {
    let label = kind.label();
    if kind == Settings {
        return label.into();
    }
    let is_acronym = label.chars().all(char::is_uppercase);
    format!("New {}", if is_acronym { label.into() } else { label.to_lowercase() })
}

/// The ways to create something of these kinds, with their labels. A sale is an override, but staff
/// look for it by its own name.
pub fn creations(kinds: &[Kind]) -> Vec<(String, Address)> {
    let mut all = Vec::new();
    for kind in kinds {
        if *kind == Override {
            all.push((
                "New sale".into(),
                Address::NewOverride(Purpose::Sale, Targets::Listed(Vec::new())),
            ));
        }
        all.push((new_label(*kind), Address::New(*kind)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_in_exactly_one_group() {
        let mut grouped: Vec<Kind> =
            Group::ALL.iter().flat_map(|group| group.kinds).copied().collect();
        grouped.sort();
        assert_eq!(grouped, Kind::ALL);
    }
}
