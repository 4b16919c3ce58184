//! The odds of loot tables.

use std::collections::BTreeMap;

use events::ChangeId;
use manifests::loot::Odds;
use manifests::time::Moment;
use manifests::{Id, Viewpoint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The query of `GET E/odds`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OddsQuery {
    /// Only this table.
    pub table: Option<Id>,
    /// The instant, or by default now. For one in the past, only the events up to then count.
    pub at: Option<Moment>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
}

/// An item of `GET E/odds`, by id: a table that can be rolled, with what `loot-odds` gives for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableOdds {
    pub table: Id,
    pub name: String,
    pub odds: Odds,
    /// The names of its rewards' items, by id.
    pub names: BTreeMap<Id, String>,
    /// Whether an audience or an override may give some players other odds.
    pub varies: bool,
}

/// What a change does to one table's odds, when all that the table names is available.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OddsComparison {
    pub table: Id,
    pub name: String,
    /// The name of the override or the variant that gives these odds. Null for the plain table.
    pub under: Option<String>,
    /// Null if the table is new.
    pub before: Option<Odds>,
    /// Null if the table is removed, or cannot be rolled.
    pub after: Option<Odds>,
    /// The names of the rewards' items, by id.
    pub names: BTreeMap<Id, String>,
}
