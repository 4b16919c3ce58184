//! What staff can ask to have done to many manifests at once. `planning` works out the edits.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::time::{Civil, Moment};
use crate::{Amount, Currency, Figure, Id, Ref};

/// How many manifests one action may take.
pub const MOST_SELECTED: usize = 20_000;

/// How many manifests one action may copy, and one template may hold.
pub const MOST_COPIED: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Action {
    Edit(FieldEdit),
    Reprice(Repricing),
    Tag(Tagging),
    Move(Shift),
    Retire(Retirement),
    Copy(Copying),
}

/// Gives one field the same value in each manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldEdit {
    /// A JSON Pointer, such as `/spec/rarity` or `/audience/regions`.
    #[schemars(length(min = 1, max = 200))]
    pub field: String,
    /// Null clears the field.
    pub value: Value,
}

/// Alters prices. Give one of `percent`, `amount` and `to`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repricing {
    /// `"-10"` takes a tenth off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<Figure>,
    /// What to add, or if it is negative, to take off. It needs prices of one currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Figure>,
    /// The new price. It needs prices of one currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Amount>,
    /// Rounds to the nearest price that ends so, such as `"0.99"` or `"80"`. Without one, or for a
    /// price that has none within a quarter of it, it rounds to the currency's smallest unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Amount>,
    #[serde(default)]
    pub of: Priced,
    /// Only prices in these currencies.
    #[serde(default)]
    #[schemars(length(max = 200))]
    pub currencies: Vec<Currency>,
    /// Only the regional prices of these regions.
    #[serde(default)]
    #[schemars(length(max = 300))]
    pub regions: Vec<Id>,
    /// Only costs in these items.
    #[serde(default)]
    #[schemars(length(max = 200))]
    pub items: Vec<Id>,
}

/// Prices in money, costs in the game's own currencies, or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Priced {
    #[default]
    Money,
    Costs,
    Both,
}

/// What some manifests are priced in, and so what a repricing of them can be narrowed to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PricedIn {
    pub currencies: BTreeSet<Currency>,
    /// The regions that have prices of their own.
    pub regions: BTreeSet<Id>,
    /// The items in which costs are paid.
    pub items: BTreeSet<Id>,
}

/// Adds and removes tags.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tagging {
    #[serde(default)]
    #[schemars(length(max = 20), inner(length(min = 1, max = 100)))]
    pub add: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = 20), inner(length(min = 1, max = 300)))]
    pub remove: Vec<String>,
}

/// Moves manifests by whole days, at the same times on their clocks. Give `days` or `to`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shift {
    /// Negative for earlier.
    #[schemars(range(min = -3660, max = 3660))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<i32>,
    /// The day on which the earliest of them is to start. The others keep their distance from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<NaiveDate>,
}

/// Takes manifests off the air for good. Give `at` or `remove`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retirement {
    /// When their schedules are to end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Moment>,
    /// Removes those that nothing else uses.
    #[serde(default)]
    pub remove: bool,
}

/// Copies manifests to a later date, with what belongs to them. The first event leads the copies, or
/// else what starts first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Copying {
    /// The start of the leading copy, on its own clock. By default it is the same weekday of the next
    /// month that is still to come and has no copy yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Civil>,
    /// The name of the leading copy. By default it stays, with the new month for any mention of the old.
    #[schemars(length(min = 1, max = 200))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Suggestions to take or leave, by the ref that they are copies of.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "almanac-ref" }))]
    pub choices: BTreeMap<Ref, bool>,
}
