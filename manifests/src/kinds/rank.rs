use schemars::JsonSchema;
use serde::Deserialize;

use crate::Id;

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rank {
    pub id: Id,
    /// What players call it. Without one, they see its id.
    #[schemars(length(min = 1, max = 100), extend("x-almanac-text" = true))]
    pub name: Option<String>,
    pub min_rating: f64,
    /// How many players can hold it, if it was made from a [`TopRank`].
    #[serde(skip)]
    pub best: Option<u32>,
}

/// A rank above all the others, which only the best players hold.
// It has a field of its own, since an older game server would give one of `ranks` to all with its rating.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TopRank {
    pub id: Id,
    /// What players call it. Without one, they see its id.
    #[schemars(length(min = 1, max = 100), extend("x-almanac-text" = true))]
    pub name: Option<String>,
    /// How many players hold it.
    #[schemars(range(min = 1))]
    pub best: u32,
    /// The rating that they need too. Without one, it is that of the highest other rank.
    pub min_rating: Option<f64>,
}

impl TopRank {
    /// This rank, on top of `ranks`.
    pub(super) fn above(&self, ranks: &[Rank]) -> Rank {
        let inherited = || ranks.last().map_or(0.0, |highest| highest.min_rating);
        Rank {
            id: self.id.clone(),
            name: self.name.clone(),
            min_rating: self.min_rating.unwrap_or_else(inherited),
            best: Some(self.best),
        }
    }
}

impl Rank {
    /// Its name, or else its id.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.id.as_str())
    }

    /// How high the rank called `id` is among `ranks`, counted from 0.
    pub fn height(ranks: &[Self], id: &Id) -> Option<usize> {
        ranks.iter().position(|rank| rank.id == *id)
    }

    /// The highest of `ranks` that `rating` reaches by itself. A rating below them all gets the lowest.
    pub fn reached(ranks: &[Self], rating: f64) -> Option<&Self> {
        Self::held(ranks, rating, None)
    }

    /// Like [`Self::reached`], for a player whose `position` on the ladder may be known.
    pub fn held(ranks: &[Self], rating: f64, position: Option<u32>) -> Option<&Self> {
        let has_room = |rank: &Self| {
            rank.best.is_none_or(|best| position.is_some_and(|position| position <= best))
        };
        ranks.iter().rfind(|rank| rank.min_rating <= rating && has_room(rank)).or(ranks.first())
    }

    /// Whether two lists give every player the same rank, whatever they name it.
    pub fn sort_alike(one: &[Self], other: &[Self]) -> bool {
        let terms = |rank: &Self| (rank.id.clone(), rank.min_rating, rank.best);
        one.iter().map(terms).eq(other.iter().map(terms))
    }
}
