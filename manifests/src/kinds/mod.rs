//! The kinds of manifest.
//!
//! A kind is one file that holds its spec, and one line in the table below. Its schema, its
//! references, its diff and its events follow from the type.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::manifest::Envelope;
use crate::{Finding, Id, Invalid, Manifest, Ref, listed, schema, text_type};

mod battle_pass;
mod event;
mod item;
mod reward;
mod season;
mod theme;

pub use battle_pass::{BattlePass, Tier};
pub use event::{Event, LoginReward};
pub use item::{Item, ItemType};
pub use reward::Reward;
pub use season::Season;
pub use theme::Theme;

/// What a kind asks of a manifest beyond the shape of its spec.
pub trait Constraints {
    /// The faults that show without looking at any other manifest.
    fn faults(&self, _manifest: &Manifest) -> Vec<Finding> {
        Vec::new()
    }
}

/// Ties a spec's type to its kind.
pub trait OfKind: Sized {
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

            pub(crate) fn parse(self, json: Value) -> Result<Manifest, Finding> {
                match self { $(Self::$spec => Manifest::parse_as::<$spec>(json),)* }
            }
        }

        impl Spec {
            pub fn constraints(&self) -> &dyn Constraints {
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

// In the order of their names, so that refs sort as their text does.
kinds! {
    BattlePass: "battlePass", "Battle pass", "Battle passes";
    Event: "event", "Event", "Events";
    Item: "item", "Item", "Items";
    Season: "season", "Season", "Seasons";
    Theme: "theme", "Theme", "Themes";
}

fn schema_of<S: OfKind + schemars::JsonSchema>() -> Value {
    let mut schema = schema::of::<Envelope<S>>();
    let spec = &schema["properties"]["spec"];
    let (description, spec_is_optional) = (spec["description"].clone(), spec["required"].is_null());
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
