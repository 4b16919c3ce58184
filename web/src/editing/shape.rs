//! Works out a form's controls from a JSON Schema.

use std::sync::Arc;

use manifests::Kind;
use manifests::schema::{KIND_KEYWORD, PICTURE_KEYWORD};
use manifests::targeting::Condition;
use serde_json::{Map, Value, json};

use super::definition::{ORDER_KEYWORD, field_names, referred_kind};
use super::typed::text;
use crate::changes::field_name;

/// A few `$ref`s can stand for millions of fields. Past this many, the rest is edited as JSON.
const MOST_FIELDS: usize = 5000;
const DEEPEST: usize = 24;

/// How one value is edited.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    pub control: Control,
    pub hint: String,
    /// What the field means when it is left out.
    pub default: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Control {
    Text,
    Prose,
    Number,
    /// A number that is kept as text, so that it is never rounded.
    Decimal,
    Currency,
    Flag,
    Choice(Vec<Value>),
    Listed(Source),
    /// A reference to a manifest. It is written as an id alone if `bare`, and otherwise as a ref.
    Reference {
        kind: Option<Kind>,
        bare: bool,
    },
    Duration,
    Instant,
    Civil,
    MonthDay,
    Zone,
    Group(Vec<Member>),
    List {
        item: Arc<Shape>,
        least: usize,
    },
    Map {
        key: Arc<Shape>,
        value: Arc<Shape>,
    },
    /// A value of any type, whose control is chosen from what it holds.
    Free,
    /// Raw JSON, for what a form cannot express.
    Json,
    /// A schedule, with the fields that each of its `type`s has.
    Schedule(Vec<(String, Vec<Member>)>),
    Tiers,
    /// The hash of one uploaded picture.
    Picture,
    Artwork,
    /// The ids of a gift's codes.
    Codes,
    /// A config's value, whose form comes from its config type.
    ConfigValue,
    /// A config type's own schema.
    Definition,
    /// The settings' attributes, each with its type.
    Attributes,
    /// A segment's condition.
    Condition,
    /// A list of segments' ids.
    Segments,
    Rollout(Vec<Member>),
    /// An override's spec, or an entry in a variant's `overrides`.
    Alteration(Vec<Member>),
}

/// Where a list of choices comes from, if it is the game's own and not in the schema.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// The list with this name in the game's settings.
    Settings(&'static str),
    /// The ranks of the ladder that is being edited.
    Ranks,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub key: String,
    pub label: String,
    pub required: bool,
    pub shape: Arc<Shape>,
}

impl Shape {
    pub fn plain(control: Control) -> Arc<Self> {
        Arc::new(Self { control, hint: String::new(), default: Value::Null })
    }

    pub fn list_of(control: Control) -> Arc<Self> {
        Self::plain(Control::List { item: Self::plain(control), least: 0 })
    }

    /// The form of a kind, from its schema.
    pub fn of_kind(kind: Kind, schema: &Value) -> Arc<Self> {
        SchemaReader { root: schema, kind: Some(kind), fields: 0 }.shape(schema, "", 0)
    }

    /// The form of a config's value, from its type's schema.
    pub fn of_config(schema: &Value) -> Arc<Self> {
        SchemaReader { root: schema, kind: None, fields: 0 }.shape(schema, "", 0)
    }

    /// The form of a value that no schema describes.
    pub fn of_value(value: &Value) -> Arc<Self> {
        Self::plain(match value {
            Value::Bool(_) => Control::Flag,
            Value::Number(_) => Control::Number,
            Value::String(text) if text.contains('\n') => Control::Prose,
            Value::String(_) => Control::Text,
            Value::Array(all) if all.iter().all(Value::is_string) => {
                return Self::list_of(Control::Text);
            }
            Value::Array(all) if all.iter().all(Value::is_number) => {
                return Self::list_of(Control::Number);
            }
            Value::Array(_) => Control::Json,
            Value::Null | Value::Object(_) => {
                Control::Map { key: Self::plain(Control::Text), value: Self::plain(Control::Free) }
            }
        })
    }

    pub fn members(&self) -> &[Member] {
        if let Control::Group(members) = &self.control { members } else { &[] }
    }

    /// The value that a new field of this shape starts with: its required containers, empty.
    pub fn blank(&self) -> Value {
        match &self.control {
            Control::Group(members) => {
                let required = members.iter().filter(|member| member.required);
                let blanks = required.map(|member| (member.key.clone(), member.shape.blank()));
                Value::Object(blanks.filter(|(_, blank)| !blank.is_null() && blank != "").collect())
            }
            Control::List { item, least } => {
                vec![item.blank(); usize::from(*least > 0 && !item.is_choice())].into()
            }
            Control::Map { .. } | Control::Attributes => Map::new().into(),
            Control::Condition => json!({ "all": [{}] }),
            Control::Alteration(_) => json!({ "targets": [] }),
            Control::Segments | Control::Rollout(_) | Control::Picture => Value::Null,
            Control::Tiers => vec![Value::from(Map::new())].into(),
            Control::Definition => super::definition::FieldType::Group.schema(),
            Control::Flag => self.default.as_bool().unwrap_or_default().into(),
            Control::Number | Control::Free | Control::Json | Control::ConfigValue => Value::Null,
            _ => "".into(),
        }
    }

    /// Fills in each required yes-or-no field that `value` lacks, so that the value agrees with
    /// what its checkbox shows.
    pub fn answer_required_flags(&self, value: &mut Value) {
        match (&self.control, value) {
            (Control::Group(members), Value::Object(fields)) => {
                for Member { key, required, shape, .. } in members {
                    match fields.get_mut(key) {
                        Some(field) => shape.answer_required_flags(field),
                        None if *required && shape.control == Control::Flag => {
                            fields.insert(key.clone(), shape.blank());
                        }
                        None => {}
                    }
                }
            }
            (Control::List { item, .. }, Value::Array(items)) => {
                items.iter_mut().for_each(|entry| item.answer_required_flags(entry));
            }
            _ => {}
        }
    }

    /// Whether this shape's control can show `value`.
    pub fn fits(&self, value: &Value) -> bool {
        match &self.control {
            _ if value.is_null() => true,
            Control::Free | Control::Json | Control::ConfigValue | Control::Choice(_) => true,
            Control::Group(_) | Control::Map { .. } => value.is_object(),
            Control::Schedule(_) | Control::Definition => value.is_object(),
            Control::Attributes | Control::Condition => value.is_object(),
            Control::Rollout(_) | Control::Alteration(_) => value.is_object(),
            Control::List { .. } | Control::Tiers | Control::Artwork | Control::Segments => {
                value.is_array()
            }
            Control::Codes => value.is_array(),
            Control::Flag => value.is_boolean(),
            Control::Number => value.is_number() || value.is_string(),
            _ => value.is_string(),
        }
    }

    pub fn is_choice(&self) -> bool {
        matches!(self.control, Control::Choice(_) | Control::Listed(_))
    }

    /// Whether the control takes a whole row of the form.
    pub fn is_wide(&self) -> bool {
        use Control::{ConfigValue, Definition, Free, Group, Json, List, Map, Prose, Tiers};
        matches!(self.control, Group(_) | List { .. } | Map { .. } | Prose | Free | Json)
            || matches!(self.control, Tiers | ConfigValue | Definition | Control::Artwork)
            || matches!(self.control, Control::Attributes | Control::Condition | Control::Picture)
            || matches!(self.control, Control::Rollout(_) | Control::Alteration(_) | Control::Codes)
    }
}

struct SchemaReader<'a> {
    root: &'a Value,
    kind: Option<Kind>,
    fields: usize,
}

impl SchemaReader<'_> {
    /// `place` is the path of the field, without the indices of lists.
    fn shape(&mut self, schema: &Value, place: &str, depth: usize) -> Arc<Shape> {
        self.fields += 1;
        if self.fields > MOST_FIELDS || depth > DEEPEST {
            return Shape::plain(Control::Json);
        }
        if let Some(target) = schema["$ref"].as_str() {
            let target = target.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            let Some(Value::Object(mut merged)) = target.cloned() else {
                return Shape::plain(Control::Json);
            };
            let beside = schema.as_object().into_iter().flatten().filter(|(key, _)| *key != "$ref");
            merged.extend(beside.map(|(key, value)| (key.clone(), value.clone())));
            return self.shape(&merged.into(), place, depth + 1);
        }
        let control = self.control(schema, place, depth + 1);
        let description = match (self.kind, place) {
            // The schema describes these to programmers.
            (Some(_), "/params") => "Named values for the game to read.".into(),
            (Some(_), "/translations") => "By language, such as de or pt-BR.".into(),
            _ => text(&schema["description"]).replace('`', ""),
        };
        let hint = [description, bounds(schema)].join(" ");
        Arc::new(Shape { control, hint: hint.trim().into(), default: schema["default"].clone() })
    }

    fn control(&mut self, schema: &Value, place: &str, depth: usize) -> Control {
        match (self.kind, place) {
            (Some(_), "/schedule") => {
                let types = schema["oneOf"].as_array().into_iter().flatten().map(|variant| {
                    (
                        text(&variant["properties"]["type"]["const"]),
                        self.members(variant, place, depth),
                    )
                });
                return Control::Schedule(types.collect());
            }
            (Some(Kind::BattlePass), "/spec/tiers") => return Control::Tiers,
            (Some(Kind::TieIn), "/spec/artwork") => return Control::Artwork,
            (Some(Kind::Gift), "/spec/codes") => return Control::Codes,
            (Some(Kind::Config), "/spec/value") => return Control::ConfigValue,
            (Some(Kind::ConfigType), "/spec/schema") => return Control::Definition,
            (Some(Kind::Settings), "/spec/attributes") => return Control::Attributes,
            (Some(Kind::Override), "/spec") => {
                return Control::Alteration(self.members(schema, place, depth));
            }
            // A list and its entries have the same place.
            (Some(Kind::Experiment), "/spec/variants/overrides") if schema["type"] == "object" => {
                return Control::Alteration(Vec::new());
            }
            (Some(_), "/audience/segments" | "/audience/exceptSegments") => {
                return Control::Segments;
            }
            (Some(_), "/audience/rollout") => {
                return Control::Rollout(self.members(schema, place, depth));
            }
            (Some(_), _) if schema[PICTURE_KEYWORD] == true => return Control::Picture,
            (Some(_), _) if schema["format"] == Condition::FORMAT => return Control::Condition,
            _ => {}
        }
        if let Some(choices) = choices(schema) {
            return Control::Choice(choices);
        }
        let has = |keyword| schema.get(keyword).is_some();
        let types =
            schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), |types| types);
        let types: Vec<_> =
            types.iter().filter_map(Value::as_str).filter(|name| *name != "null").collect();
        match types[..] {
            ["string"] => self.text_control(schema, place),
            ["integer" | "number"] => Control::Number,
            ["boolean"] => Control::Flag,
            ["array"] if !has("prefixItems") && has("items") => Control::List {
                item: self.shape(&schema["items"], place, depth),
                least: schema["minItems"].as_u64().unwrap_or_default() as usize,
            },
            ["object"] | [] if has("properties") => {
                Control::Group(self.members(schema, place, depth))
            }
            _ if ["oneOf", "anyOf", "allOf", "patternProperties"].into_iter().any(has) => {
                Control::Json
            }
            ["object"] => Control::Map {
                key: Shape::plain(self.text_control(&schema["propertyNames"], "")),
                value: self.shape(&schema["additionalProperties"], place, depth),
            },
            [] => Control::Free,
            _ => Control::Json,
        }
    }

    fn text_control(&self, schema: &Value, place: &str) -> Control {
        if let Some(kind) = schema[KIND_KEYWORD].as_str().and_then(|name| name.parse().ok()) {
            return Control::Reference {
                kind: Some(kind),
                bare: schema["format"] != "almanac-ref",
            };
        }
        let settings = |list| match self.kind {
            Some(Kind::Settings) if place.starts_with("/spec") => Control::Text,
            _ => Control::Listed(Source::Settings(list)),
        };
        let key = place.rsplit('/').next().unwrap_or_default();
        match (schema["format"].as_str().unwrap_or_default(), key) {
            ("almanac-ref", _) => Control::Reference { kind: referred_kind(schema), bare: false },
            ("almanac-id", "platform" | "platforms") => settings("platforms"),
            ("almanac-id", "region" | "regions") => settings("regions"),
            ("almanac-id", "cell") => settings("cells"),
            ("almanac-id", "rank" | "fromRank") => Control::Listed(Source::Ranks),
            ("language", _) => settings("languages"),
            ("decimal", _) => Control::Decimal,
            ("currency", _) => Control::Currency,
            ("iso-duration" | "duration", _) => Control::Duration,
            ("date-time", _) => Control::Instant,
            ("civil-time", _) => Control::Civil,
            ("month-day", _) => Control::MonthDay,
            ("zone", _) => Control::Zone,
            _ if schema["maxLength"].as_u64() > Some(1000) => Control::Prose,
            _ if schema.get("contentMediaType").is_some() => Control::Prose,
            _ => Control::Text,
        }
    }

    /// An object's fields, in the order that the schema gives. If it gives none, required fields
    /// come first, and small controls before large ones.
    fn members(&mut self, schema: &Value, place: &str, depth: usize) -> Vec<Member> {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let mut ranked = std::collections::BTreeMap::new();
        for (key, field) in schema["properties"].as_object().into_iter().flatten() {
            let shape = self.shape(field, &format!("{place}/{key}"), depth);
            let position = required.iter().position(|name| name == key);
            let rank = match &shape.control {
                Control::Tiers => 2,
                Control::Segments => 0,
                Control::Rollout(_) => 4,
                _ if position.is_some() => 0,
                Control::Flag => 2,
                _ if shape.is_wide() => 3,
                _ => 1,
            };
            let opens_a_pair = ["start", "name", "segments", "metrics"].contains(&key.as_str())
                || key.starts_with("min");
            let label = field["title"].as_str().map_or_else(|| label(key), Into::into);
            let member = Member { key: key.clone(), label, required: position.is_some(), shape };
            ranked.insert((rank, position, !opens_a_pair, key), member);
        }
        let mut members: Vec<_> = ranked.into_values().collect();
        if schema[ORDER_KEYWORD].is_array() {
            let order = field_names(schema);
            members.sort_by_cached_key(|member| order.iter().position(|name| *name == member.key));
        }
        members
    }
}

fn choices(schema: &Value) -> Option<Vec<Value>> {
    let constant = |variant: &Value| variant.get("const").cloned();
    let listed = schema["enum"].as_array().cloned().or_else(|| Some(vec![constant(schema)?]));
    listed.or_else(|| schema["oneOf"].as_array()?.iter().map(constant).collect())
}

/// A number's limits, as a hint. Limits that come only from its integer type are left out.
fn bounds(schema: &Value) -> String {
    let limit = |keyword| {
        schema[keyword].as_f64().filter(|bound| bound.abs() < 32767.0 || schema["format"].is_null())
    };
    match (limit("minimum"), limit("maximum"), limit("exclusiveMinimum")) {
        (Some(least), Some(most), _) => format!("From {least} to {most}."),
        (Some(least), None, _) if !(0.0..=1.0).contains(&least) => format!("At least {least}."),
        (None, Some(most), _) => format!("At most {most}."),
        (None, None, Some(floor)) => format!("More than {floor}."),
        _ => String::new(),
    }
}

fn label(key: &str) -> String {
    match key {
        "revealAt" => "Embargo until",
        "params" => "Parameters",
        "attributes" => "Player attributes",
        "segments" => "Only segments",
        "baseModeId" => "Base mode",
        "minBuild" => "Oldest build",
        "maxBuild" => "Newest build",
        "minRating" => "Lowest rating",
        "preSeasonDays" => "Pre-season days",
        "tieInSignOffs" => "Tie-in sign-offs",
        _ => return field_name(&manifests::json::pointer("", key.replace('_', " "))),
    }
    .into()
}

/// "Net of tax" for `netOfTax`. What is not plain camel case is shown as it is written.
pub fn choice_label(choice: &Value) -> String {
    let written = text(choice);
    let is_camel =
        written.starts_with(char::is_lowercase) && written.chars().all(char::is_alphabetic);
    if is_camel { label(&written) } else { written }
}
