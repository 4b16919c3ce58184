//! The kinds of manifest.
//!
//! A kind is one file that holds its spec, and one line in the table below. Its schema, its
//! references, its diff and its events follow from the type.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::manifest::{Envelope, typed};
use crate::schedule::Zone;
use crate::{Finding, Id, Invalid, Manifest, Ref, listed, schema, text_type};

mod battle_pass;
mod challenge;
mod charity_drive;
mod code;
mod config;
mod config_type;
mod dlc;
mod event;
mod experiment;
mod game_feature;
mod gift;
mod goal;
mod item;
mod ladder;
mod loot_table;
mod mode;
mod news;
mod offer;
mod override_;
mod picture;
mod playlist;
mod pricing;
mod rank;
mod regional_price;
mod retrospective;
mod reward;
mod rotation;
mod season;
mod segment;
mod settings;
mod signature_mode;
mod stores;
mod theme;
mod tie_in;

pub use battle_pass::{BattlePass, Tier};
pub use challenge::Challenge;
pub use charity_drive::{Basis, Beneficiary, CharityDrive};
pub use code::{Code, CodeId};
pub use config::Config;
pub use config_type::ConfigType;
pub use dlc::{Dlc, DlcType};
pub use event::{Event, LoginReward};
pub use experiment::{Experiment, Variant};
pub use game_feature::GameFeature;
pub use gift::{Gift, OncePer};
pub use goal::{Goal, Milestone};
pub use item::{Item, ItemType};
pub use ladder::{Decay, Ladder, RankReward, SeasonRanks, SoftReset};
pub use loot_table::{LootEntry, LootTable};
pub use mode::{LocalPlay, LocalPlayKind, Mode, Network, PlatformClass};
pub use news::News;
pub use offer::{LimitPeriod, Offer};
pub use override_::Override;
pub use picture::Picture;
pub use playlist::{Playlist, PlaylistEntry};
pub use pricing::{Pricing, goods, prices_in, remove_skus, visit_prices};
pub use rank::{Rank, TopRank};
pub use regional_price::{Market, RegionalPrice};
pub use retrospective::Retrospective;
pub use reward::Reward;
pub use rotation::Rotation;
pub use season::Season;
pub use segment::Segment;
pub use settings::{PriceBounds, Settings};
pub use signature_mode::SignatureMode;
pub use stores::{
    KnownStore, STORES, Skus, by_store_key, skus_lacking, store_among, store_key, store_name,
};
pub use theme::Theme;
pub use tie_in::{Capacity, Licence, TieIn};

/// What a kind does beyond having the shape of its spec.
pub trait KindSpec {
    /// The faults that show without looking at any other manifest.
    fn faults(&self, _manifest: &Manifest) -> Vec<Finding> {
        Vec::new()
    }

    /// Turns the spec as it was written into what game servers get.
    fn deliver(&self, _spec: &mut Map<String, Value>) {}
}

/// Ties a spec's type to its kind.
pub trait OfKind: DeserializeOwned {
    const KIND: Kind;

    fn from_spec(spec: &Spec) -> Option<&Self>;
    fn into_spec(self) -> Spec;

    fn reference(id: &Id) -> Ref {
        Ref { kind: Self::KIND, id: id.clone() }
    }
}

macro_rules! kinds {
    ($($spec:ident: $name:literal, $label:literal, $plural:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($spec,)*
        }

        #[derive(Debug)]
        pub enum Spec {
            $($spec($spec),)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Self::$spec,)*];

            /// The name in JSON, in refs and in event types.
            pub fn name(self) -> &'static str {
                match self { $(Self::$spec => $name,)* }
            }

            /// What staff call one.
            pub fn label(self) -> &'static str {
                match self { $(Self::$spec => $label,)* }
            }

            /// The label as it stands inside a sentence.
            pub fn noun(self) -> String {
                if self == Self::Dlc { self.label().into() } else { self.label().to_lowercase() }
            }

            /// What staff call several.
            pub fn plural(self) -> &'static str {
                match self { $(Self::$spec => $plural,)* }
            }

            /// The JSON Schema of a whole manifest of this kind.
            pub fn schema(self) -> &'static Value {
                match self {
                    $(Self::$spec => {
                        static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<$spec>);
                        &SCHEMA
                    })*
                }
            }

            pub(crate) fn read_spec(self, written: &Value) -> Result<Spec, Finding> {
                match self { $(Self::$spec => typed(written).map(Spec::$spec),)* }
            }
        }

        impl Spec {
            pub fn of_kind(&self) -> &dyn KindSpec {
                match self { $(Self::$spec(spec) => spec,)* }
            }
        }

        $(impl OfKind for $spec {
            const KIND: Kind = Kind::$spec;

            fn from_spec(spec: &Spec) -> Option<&Self> {
                if let Spec::$spec(spec) = spec { Some(spec) } else { None }
            }

            fn into_spec(self) -> Spec {
                Spec::$spec(self)
            }
        })*
    };
}

// Keep these in the order of their names, so that refs sort as their text does.
kinds! {
    BattlePass: "battlePass", "Battle pass", "Battle passes";
    Challenge: "challenge", "Challenge", "Challenges";
    CharityDrive: "charityDrive", "Charity drive", "Charity drives";
    Config: "config", "Config", "Configs";
    ConfigType: "configType", "Config type", "Config types";
    Dlc: "dlc", "DLC", "DLC";
    Event: "event", "Event", "Events";
    Experiment: "experiment", "Experiment", "Experiments";
    GameFeature: "gameFeature", "Game feature", "Game features";
    Gift: "gift", "Gift", "Gifts";
    Goal: "goal", "Community goal", "Community goals";
    Item: "item", "Item", "Items";
    Ladder: "ladder", "Ladder", "Ladders";
    LootTable: "lootTable", "Loot table", "Loot tables";
    Mode: "mode", "Mode", "Modes";
    News: "news", "News item", "News";
    Offer: "offer", "Offer", "Offers";
    Override: "override", "Override", "Overrides";
    Playlist: "playlist", "Playlist", "Playlists";
    Retrospective: "retrospective", "Retrospective", "Retrospectives";
    Rotation: "rotation", "Rotation", "Rotations";
    Season: "season", "Season", "Seasons";
    Segment: "segment", "Segment", "Segments";
    Settings: "settings", "Settings", "Settings";
    SignatureMode: "signatureMode", "Signature mode", "Signature modes";
    Theme: "theme", "Theme", "Themes";
    TieIn: "tieIn", "Tie-in", "Tie-ins";
}

impl Kind {
    /// Whether manifests of this kind say who gets others, and at what values.
    pub fn is_of_targeting(self) -> bool {
        matches!(self, Self::Segment | Self::Override | Self::Experiment)
    }

    /// Whether a player can have one, so that resolving lists it.
    pub fn is_content(self) -> bool {
        !self.is_of_targeting()
            && !matches!(self, Self::Settings | Self::ConfigType | Self::Rotation)
    }

    /// Whether an override may target one. Seasons, tie-ins and drives hold dates and promises that
    /// must be the same for everyone.
    pub fn can_be_overridden(self) -> bool {
        self.is_content() && !matches!(self, Self::Season | Self::TieIn | Self::CharityDrive)
    }
}

fn schema_of<S: OfKind + schemars::JsonSchema>() -> Value {
    let mut schema = schema::of::<Envelope<S>>();
    let spec = &schema["properties"]["spec"];
    let description = spec["description"].clone();
    let spec_is_optional = spec["required"].is_null();
    schema["title"] = S::KIND.label().into();
    schema["description"] = description;
    schema["properties"]["kind"] = json!({ "const": S::KIND.name() });
    if spec_is_optional && let Some(required) = schema["required"].as_array_mut() {
        required.retain(|field| field != "spec");
    }
    schema
}

impl FromStr for Kind {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::ALL.iter().copied().find(|kind| kind.name() == text).ok_or_else(|| {
            Invalid::expected(&format!("a kind ({})", listed(Self::ALL, "or")), text)
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

text_type!(Kind, "almanac-kind");

/// A fault for each item of the list at `path` whose `key` an earlier item already has.
fn repeats<K: Ord + fmt::Display>(
    path: &str,
    field: &str,
    keys: impl IntoIterator<Item = K>,
) -> Vec<Finding> {
    let mut seen = std::collections::BTreeSet::new();
    let repeated = keys.into_iter().enumerate().filter_map(|(index, key)| {
        let message = format!("{field} {key} is listed twice; keep one");
        (!seen.insert(key)).then(|| Finding::invalid(format!("{path}/{index}/{field}"), message))
    });
    repeated.collect()
}

/// The faults of a manifest that must have one window, at the same instants for everyone.
fn one_window(manifest: &Manifest) -> Vec<Finding> {
    let kind = manifest.kind().noun();
    let fault = match &manifest.schedule {
        None => Finding::missing("/schedule", format!("a {kind} needs a schedule")),
        Some(schedule) if !schedule.has_one_window() => {
            let message = format!("a {kind} has one window; use once or relative, without also");
            Finding::invalid("/schedule", message)
        }
        Some(schedule) if schedule.zone() == Some(&Zone::Local) => {
            let message = format!("a {kind} starts at one instant for everyone; name a zone");
            Finding::invalid("/schedule/zone", message)
        }
        Some(_) => return Vec::new(),
    };
    vec![fault]
}

/// A fault for each of the manifest's `fields` that is given.
fn forbidden(manifest: &Manifest, fields: &[&str], why: &str) -> Vec<Finding> {
    let given = fields.iter().filter(|field| !manifest.json()[**field].is_null());
    given
        .map(|field| Finding::invalid(format!("/{field}"), format!("{why}; remove {field}")))
        .collect()
}
