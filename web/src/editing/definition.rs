//! A config type's schema, as the field builder sees it.

use manifests::Kind;
use serde_json::{Map, Value, json};

/// The types of field that the builder offers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldType {
    Text,
    Whole,
    Number,
    Flag,
    Choice,
    Reference,
    Instant,
    Group,
    List,
}

impl FieldType {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Text, "Text"),
        (Self::Whole, "A whole number"),
        (Self::Number, "A number"),
        (Self::Flag, "Yes or no"),
        (Self::Choice, "One of some choices"),
        (Self::Reference, "A reference"),
        (Self::Instant, "A date and time"),
        (Self::Group, "Named fields"),
        (Self::List, "A list"),
    ];

    /// The type that `schema` describes, or `None` if the builder cannot show that schema.
    pub fn of(schema: &Value) -> Option<Self> {
        let beyond = ["$ref", "$defs", "oneOf", "anyOf", "allOf", "if", "prefixItems"];
        if beyond.iter().any(|keyword| schema.get(keyword).is_some()) {
            return None;
        }
        if let Some(choices) = schema["enum"].as_array() {
            return choices.iter().all(Value::is_string).then_some(Self::Choice);
        }
        Some(match (schema["type"].as_str()?, schema["format"].as_str()) {
            ("string", Some("almanac-ref")) => Self::Reference,
            ("string", Some("date-time")) => Self::Instant,
            ("string", _) => Self::Text,
            ("integer", _) => Self::Whole,
            ("number", _) => Self::Number,
            ("boolean", _) => Self::Flag,
            ("object", _) if !schema["additionalProperties"].is_object() => Self::Group,
            ("array", _) => Self::List,
            _ => return None,
        })
    }

    pub fn schema(self) -> Value {
        let of_type = |name: &str| json!({ "type": name });
        let with = |name, keyword: &str, value| {
            let mut schema = of_type(name);
            schema[keyword] = value;
            schema
        };
        match self {
            Self::Text => of_type("string"),
            Self::Whole => of_type("integer"),
            Self::Number => of_type("number"),
            Self::Flag => of_type("boolean"),
            Self::Choice => with("string", "enum", json!([""])),
            Self::Reference => with("string", "format", "almanac-ref".into()),
            Self::Instant => with("string", "format", "date-time".into()),
            Self::Group => with("object", "additionalProperties", false.into()),
            Self::List => with("array", "items", of_type("string")),
        }
    }

    /// Changes `schema` to this type, and keeps its title and description.
    pub fn apply_to(self, schema: &mut Value) {
        let old = std::mem::replace(schema, self.schema());
        for keyword in ["title", "description"] {
            if let Some(words) = old.get(keyword) {
                schema[keyword] = words.clone();
            }
        }
    }
}

pub fn is_required(group: &Value, name: &str) -> bool {
    group["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}

pub fn require(group: &mut Value, name: &str, required: bool) {
    let Some(group) = group.as_object_mut() else { return };
    let mut names =
        group.remove("required").and_then(|list| list.as_array().cloned()).unwrap_or_default();
    names.retain(|required| required != name);
    names.extend(required.then(|| name.into()));
    if !names.is_empty() {
        group.insert("required".into(), names.into());
    }
}

/// The keyword that lists a group's fields in the order of its form, since JSON objects keep no
/// order of their own.
pub const ORDER_KEYWORD: &str = "x-almanac-order";

/// The names of a group's fields: first those in its `ORDER_KEYWORD` list, and then the rest
/// alphabetically.
pub fn field_names(group: &Value) -> Vec<String> {
    let order = group[ORDER_KEYWORD].as_array().map_or(&[][..], Vec::as_slice);
    let mut names: Vec<String> =
        group["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect();
    names.sort_by_cached_key(|name| {
        order.iter().position(|listed| listed == name).unwrap_or(usize::MAX)
    });
    names
}

pub fn set_order(group: &mut Value, names: Vec<String>) {
    let Some(group) = group.as_object_mut() else { return };
    if names.len() > 1 {
        group.insert(ORDER_KEYWORD.into(), names.into());
    } else {
        group.remove(ORDER_KEYWORD);
    }
}

/// The `pattern` that limits a reference to one kind.
pub fn kind_pattern(kind: Kind) -> String {
    format!("^{kind}/")
}

pub fn referred_kind(schema: &Value) -> Option<Kind> {
    Kind::ALL.iter().copied().find(|kind| schema["pattern"] == kind_pattern(*kind))
}
