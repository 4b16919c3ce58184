//! One walk of a value alongside its schema.

use std::fmt::Display;

use serde_json::Value;

use super::{Follow, Guide, Link, MarkedText, items};
use crate::schema::{KIND_KEYWORD, TEXT_KEYWORD};
use crate::{Budget, Ref, json};

pub(super) struct Finder<'a> {
    pub guide: &'a Guide<'a>,
    pub follow: Follow,
    pub budget: &'a Budget,
    pub found: Vec<Link>,
    pub texts: Vec<MarkedText>,
}

impl<'a> Finder<'a> {
    pub fn visit(&mut self, schemas: &[&'a Value], value: &Value, path: &str) {
        let mut applying = Vec::new();
        for schema in schemas.iter().filter(|schema| self.guide.may_lead_to_a_link(schema)) {
            self.gather(schema, value, &mut applying);
        }
        if applying.is_empty() {
            return;
        }
        if self.guide.seeks_texts
            && let Some(marked) = applying.iter().find(|schema| schema[TEXT_KEYWORD] == true)
        {
            self.note_texts(marked, &applying, value, path);
        }
        let follows_all = self.follow == Follow::All;
        let under = |keyword: &str| -> Vec<&'a Value> {
            let schemas = applying.iter().filter(|_| follows_all);
            schemas.filter_map(|schema| schema.get(keyword)).collect()
        };
        match value {
            Value::String(text) => {
                self.budget.spend(applying.len() as u64 * (1 + text.len() as u64 / 16));
                if let Some(target) = applying.iter().find_map(|schema| target(schema, text)) {
                    self.budget.spend(path.len() as u64 / 4);
                    self.found.push(Link { path: path.into(), target });
                }
            }
            Value::Array(items) => {
                let contained = under("contains");
                for (index, item) in items.iter().enumerate() {
                    let schemas = applying.iter().flat_map(|schema| of_item(schema, index));
                    let schemas: Vec<_> = schemas.chain(contained.iter().copied()).collect();
                    if !self.budget.spend((applying.len() + schemas.len()) as u64) {
                        return;
                    }
                    self.descend(&schemas, item, path, index);
                }
            }
            Value::Object(fields) => {
                let of_names = under("propertyNames");
                for (key, field) in fields {
                    let schemas: Vec<_> =
                        applying.iter().flat_map(|schema| of_field(schema, key)).collect();
                    if !self.budget.spend((applying.len() + schemas.len()) as u64) {
                        return;
                    }
                    if !of_names.is_empty() {
                        self.descend(&of_names, &key.as_str().into(), path, key);
                    }
                    self.descend(&schemas, field, path, key);
                }
            }
            _ => {}
        }
    }

    /// Notes a marked string, or the strings of a marked list or map.
    fn note_texts(&mut self, marked: &Value, applying: &[&Value], value: &Value, path: &str) {
        let about = marked["description"].as_str().or(marked["title"].as_str()).unwrap_or_default();
        let mut note = |schemas: &[&Value], value: &Value, path: String| {
            // A game acts on a reference or a choice, so no language may alter one.
            let is_fixed = |schema: &&Value| is_a_link(schema) || schema["enum"].is_array();
            if value.is_string() && !schemas.iter().any(is_fixed) {
                let limits = schemas.iter().filter_map(|schema| schema["maxLength"].as_u64());
                let longest = limits.min().and_then(|longest| usize::try_from(longest).ok());
                let order = self.texts.len();
                self.texts.push(MarkedText { path, longest, about: about.into(), order });
            }
        };
        note(applying, value, path.into());
        for (index, item) in items(value).enumerate() {
            note(&of_item(marked, index), item, json::pointer(path, index));
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            note(&of_field(marked, key), field, json::pointer(path, key));
        }
    }

    fn descend(&mut self, schemas: &[&'a Value], child: &Value, path: &str, step: impl Display) {
        if schemas.iter().any(|schema| self.guide.may_lead_to_a_link(schema)) {
            self.visit(schemas, child, &json::pointer(path, step));
        }
    }

    /// Adds `schema` to `applying`, with the subschemas that apply to the same value. No validator
    /// runs here, since its verdicts could change between versions, and snapshots with them. A
    /// branch is left out only where a constant rules it out.
    fn gather(&self, schema: &'a Value, value: &Value, applying: &mut Vec<&'a Value>) {
        let dependents = ["dependentSchemas", "dependencies"].map(|keyword| &schema[keyword]);
        let scanned = size(&schema["if"]["properties"]) + dependents.map(size).iter().sum::<u64>();
        if !self.budget.spend(3 + scanned + schema["$ref"].as_str().map_or(0, str::len) as u64 / 4)
        {
            return;
        }
        applying.push(schema);
        let follows_all = self.follow == Follow::All;
        let referred = self.guide.referred_to_by(schema);
        let branches = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .filter_map(|keyword| schema[keyword].as_array());
        let conditional = match schema.get("if") {
            Some(condition) if is_ruled_out(condition, value) => [schema.get("else"), None],
            Some(condition) => {
                let may_fail =
                    !has_constants(condition) || follows_all && lacks_a_constant(condition, value);
                [schema.get("then"), schema.get("else").filter(|_| may_fail)]
            }
            None => [None, None],
        };
        let dependents = dependents.into_iter().take(if follows_all { 2 } else { 1 });
        let dependent = dependents.filter_map(Value::as_object).flatten();
        let dependent = dependent
            .filter(|(field, _)| value.get(field).is_some())
            .map(|(_, subschema)| subschema);
        let others =
            referred.into_iter().chain(branches.flatten()).chain(conditional.into_iter().flatten());
        for other in others.chain(dependent) {
            if self.budget.spend(1)
                && self.guide.may_lead_to_a_link(other)
                && self.budget.spend(size(&other["properties"]) / 2)
                && !is_ruled_out(other, value)
            {
                self.gather(other, value, applying);
            }
        }
    }
}

/// The number of an object's fields.
fn size(object: &Value) -> u64 {
    object.as_object().map_or(0, |fields| fields.len() as u64)
}

fn constants(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.filter_map(|(name, field)| Some((name, field.get("const")?)))
}

fn has_constants(schema: &Value) -> bool {
    constants(schema).next().is_some()
}

fn lacks_a_constant(schema: &Value, value: &Value) -> bool {
    constants(schema).any(|(name, _)| value.get(name).is_none())
}

fn is_ruled_out(schema: &Value, value: &Value) -> bool {
    constants(schema).any(|(name, constant)| value.get(name).is_some_and(|given| given != constant))
}

fn of_item(schema: &Value, index: usize) -> Vec<&Value> {
    // Before draft 2020-12, a list in `items` stood for `prefixItems`.
    let by_place = schema["prefixItems"].get(index).or(schema["items"].get(index));
    let rest = ["items", "additionalItems", "unevaluatedItems"]
        .into_iter()
        .map(|keyword| &schema[keyword]);
    by_place.into_iter().chain(rest).find(|subschema| subschema.is_object()).into_iter().collect()
}

fn of_field<'a>(schema: &'a Value, key: &str) -> Vec<&'a Value> {
    if let Some(named) = schema["properties"].get(key) {
        return vec![named];
    }
    let patterned =
        schema["patternProperties"].as_object().into_iter().flat_map(|patterns| patterns.values());
    let rest = [&schema["additionalProperties"], &schema["unevaluatedProperties"]];
    patterned.chain(rest).filter(|subschema| subschema.is_object()).collect()
}

pub(super) fn is_a_link(schema: &Value) -> bool {
    schema[KIND_KEYWORD].is_string() || schema["format"] == "almanac-ref"
}

fn target(schema: &Value, text: &str) -> Option<Ref> {
    match schema[KIND_KEYWORD].as_str() {
        Some(kind) => format!("{kind}/{text}").parse().ok(),
        None if schema["format"] == "almanac-ref" => text.parse().ok(),
        None => None,
    }
}
