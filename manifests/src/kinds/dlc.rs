use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{KindSpec, Picture, RegionalPrice, Reward, Season, Skus};
use crate::{Finding, Id, IdOf, Manifest, Money};

/// Downloadable content. The snapshot adds `pluginUrl`, which is `plugin://<plugin>`, or null with
/// no plugin.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dlc {
    pub r#type: DlcType,
    /// The items that a player gets with it.
    #[serde(default)]
    pub contents: Vec<Reward>,
    /// The game's plugin that holds it, if the game loads it as one.
    pub plugin: Option<Id>,
    pub price: Option<Money>,
    /// What it costs in some regions or stores, in place of `price`.
    #[serde(default)]
    pub regional_prices: Vec<RegionalPrice>,
    /// Its ids in each store.
    #[serde(default)]
    pub skus: Skus,
    /// For an operator only.
    #[serde(default)]
    pub free_with_premium_pass: bool,
    /// The season that it comes with.
    pub season: Option<IdOf<Season>>,
    /// What players see of it.
    pub picture: Option<Picture>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum DlcType {
    Operator,
    Mission,
    Campaign,
}

impl fmt::Display for DlcType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Dlc {
    /// Brings a delivered spec's `pluginUrl` up to date, after a patch that may have set `plugin`.
    pub(crate) fn renew_plugin_url(spec: &mut Map<String, Value>) {
        let url = plugin_url(spec.get("plugin").and_then(Value::as_str));
        if let Some(delivered) = spec.get_mut("pluginUrl") {
            *delivered = url;
        }
    }
}

fn plugin_url(plugin: Option<&str>) -> Value {
    plugin.map(|plugin| format!("plugin://{plugin}")).into()
}

impl KindSpec for Dlc {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let message = format!("only an operator can be free with the pass, not a {}", self.r#type);
        let is_wrong = self.free_with_premium_pass && self.r#type != DlcType::Operator;
        let mut faults = RegionalPrice::faults(&self.regional_prices);
        faults.extend(is_wrong.then(|| Finding::invalid("/spec/freeWithPremiumPass", message)));
        faults
    }

    fn deliver(&self, spec: &mut Map<String, Value>) {
        spec.insert("pluginUrl".into(), plugin_url(self.plugin.as_ref().map(Id::as_str)));
    }
}
