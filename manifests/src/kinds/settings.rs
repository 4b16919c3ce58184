use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Capacity, DlcType, KindSpec};
use crate::targeting::AttributeType;
use crate::text::some_of;
use crate::{Finding, Id, Language, Manifest, Money};

/// What holds for a whole environment. It has at most one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-almanac-order" = [
    "regions", "platforms", "languages", "sourceLanguage", "publicPage", "attributes", "cells",
    "tieInSignOffs", "charityDrivesPerYear", "priceBounds",
]))]
pub struct Settings {
    /// As game servers name them, such as `pc`. Once any is listed, any other platform is an error.
    #[serde(default)]
    pub platforms: Vec<Id>,
    /// As game servers name them, such as `eu` or `br`. Once any is listed, any other region is an error.
    #[serde(default)]
    pub regions: Vec<Id>,
    /// The genres of a game that has several.
    #[serde(default)]
    pub cells: Vec<Id>,
    /// The language in which manifests are written. It is `en` if left out.
    pub source_language: Option<Language>,
    /// The languages that what players see should be translated into.
    #[serde(default)]
    pub languages: Vec<Language>,
    /// What a game may say of a player, with the type of each. Segments test these.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "almanac-id" }))]
    pub attributes: BTreeMap<Id, AttributeType>,
    /// What each type of DLC may cost.
    #[serde(default)]
    pub price_bounds: BTreeMap<DlcType, PriceBounds>,
    pub charity_drives_per_year: Option<u16>,
    /// The capacities in which every tie-in must be signed off.
    #[serde(default)]
    pub tie_in_sign_offs: Vec<Capacity>,
    /// Whether anyone may see this environment's ladders, retrospectives and revealed calendar.
    #[serde(default)]
    pub public_page: bool,
}

/// Both ends are included.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PriceBounds {
    pub min: Money,
    pub max: Money,
}

impl Settings {
    /// Why `id` cannot be used, if the list `declared` is not empty and lacks it. `noun` says what
    /// the list holds.
    pub fn undeclared(declared: &[Id], noun: &str, id: &Id) -> Option<String> {
        (!declared.is_empty() && !declared.contains(id)).then(|| {
            format!(
                "{id} is not among the {noun}s in the settings, which are {}",
                some_of(declared, "and")
            )
        })
    }
}

impl KindSpec for Settings {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        let mut faults = super::forbidden(
            manifest,
            &["schedule", "audience", "revealAt"],
            "settings hold always and for everyone",
        );
        for (dlc, PriceBounds { min, max }) in &self.price_bounds {
            if min.currency != max.currency || min.amount > max.amount {
                let message = format!("this must be in {} and at least {min}", min.currency);
                faults.push(Finding::invalid(format!("/spec/priceBounds/{dlc}/max"), message));
            }
        }
        faults
    }
}
