//! What staff keep to use again: views of a list, and templates.
//!
//! The caller chooses the id of each, so that saving again after a lost answer makes no second one.

use events::{ChangeId, UserId};
use manifests::{Id, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NamedRef;

/// A list of the console, with its filters, order and columns as its address has them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListSettings {
    /// Such as `shop`. Without one it is the whole catalogue.
    pub list: Option<Id>,
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    #[schemars(length(max = 300))]
    pub kind: Option<String>,
    #[schemars(length(max = 300))]
    pub status: Option<String>,
    #[schemars(length(max = 300))]
    pub tag: Option<String>,
    #[schemars(length(max = 300))]
    pub sort: Option<String>,
    /// With commas between.
    #[schemars(length(max = 300))]
    pub columns: Option<String>,
}

/// `PUT /v1/games/{game}/views/{id}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewSavedView {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    /// Whether all the game's staff see it.
    #[serde(default)]
    pub shared: bool,
    pub settings: ListSettings,
}

/// `PATCH /v1/games/{game}/views/{id}`. What is left out stays.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedViewEdit {
    #[schemars(length(min = 1, max = 100))]
    pub name: Option<String>,
    pub shared: Option<bool>,
}

/// An item of `GET /v1/games/{game}/views`: the caller's own and the shared ones, by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedView {
    pub id: Id,
    pub name: String,
    pub owner: UserId,
    pub shared: bool,
    pub settings: ListSettings,
}

/// `PUT E/templates/{id}`: keeps these manifests as they are now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewTemplate {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    /// The first event leads the others, or else what starts first.
    #[schemars(length(min = 1, max = 500))]
    pub refs: Vec<Ref>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

/// `PATCH E/templates/{id}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TemplateName {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
}

/// An item of `GET E/templates`, by name. `POST E/bulk` makes copies from one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TemplateView {
    pub id: Id,
    pub name: String,
    /// What it holds, the leading manifest first.
    pub manifests: Vec<NamedRef>,
}
