//! Finds the references in a value, by following its schema beside it. The schema is one of ours,
//! or a studio's, which was refused if its own references loop.

use serde_json::Value;

use crate::schema::KIND_KEYWORD;
use crate::{Ref, json};

/// A reference from one manifest to another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Where the reference is written, as a JSON Pointer.
    pub path: String,
    pub target: Ref,
}

/// `value` lies at `path` in its manifest.
pub(crate) fn find(schema: &Value, value: &Value, path: &str) -> Vec<Link> {
    let mut finder = Finder { root: schema, found: Vec::new() };
    finder.visit(&[schema], value, path);
    finder.found
}

struct Finder<'a> {
    root: &'a Value,
    found: Vec<Link>,
}

impl<'a> Finder<'a> {
    fn visit(&mut self, schemas: &[&'a Value], value: &Value, path: &str) {
        let mut applying = Vec::new();
        schemas.iter().for_each(|schema| self.gather(schema, value, &mut applying));
        let mut descend =
            |step: &dyn std::fmt::Display, child, pick: &dyn Fn(&'a Value) -> Vec<&'a Value>| {
                let schemas: Vec<_> = applying.iter().flat_map(|schema| pick(schema)).collect();
                if !schemas.is_empty() {
                    self.visit(&schemas, child, &json::pointer(path, step));
                }
            };
        match value {
            Value::String(text) => {
                let target = applying.iter().find_map(|schema| target(schema, text));
                self.found.extend(target.map(|target| Link { path: path.into(), target }));
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    descend(&index, item, &|schema| of_item(schema, index));
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    descend(key, field, &|schema| of_field(schema, key));
                }
            }
            _ => {}
        }
    }

    /// `schema`, and those that it brings to bear on the same value. No validator runs here, since
    /// its verdicts could change between versions, and snapshots with them. A branch is left out
    /// only where a constant rules it out.
    fn gather(&self, schema: &'a Value, value: &Value, applying: &mut Vec<&'a Value>) {
        applying.push(schema);
        let referred =
            schema["$ref"].as_str().and_then(|it| self.root.pointer(it.strip_prefix('#')?));
        let branches =
            ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|it| schema[it].as_array());
        let conditional = match schema.get("if") {
            Some(condition) if is_ruled_out(condition, value) => [schema.get("else"), None],
            Some(_) => {
                [schema.get("then"), schema.get("else").filter(|_| !has_constants(&schema["if"]))]
            }
            None => [None, None],
        };
        let dependent = schema["dependentSchemas"].as_object().into_iter().flatten();
        let dependent = dependent.filter(|(field, _)| value.get(field).is_some()).map(|it| it.1);
        let others =
            referred.into_iter().chain(branches.flatten()).chain(conditional.into_iter().flatten());
        for other in others.chain(dependent).filter(|other| !is_ruled_out(other, value)) {
            self.gather(other, value, applying);
        }
    }
}

fn constants(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.filter_map(|(name, field)| Some((name, field.get("const")?)))
}

fn has_constants(schema: &Value) -> bool {
    constants(schema).next().is_some()
}

fn is_ruled_out(schema: &Value, value: &Value) -> bool {
    constants(schema).any(|(name, constant)| value.get(name).is_some_and(|it| it != constant))
}

fn of_item(schema: &Value, index: usize) -> Vec<&Value> {
    // Before draft 2020-12, a list in `items` stood for `prefixItems`.
    let by_place = schema["prefixItems"].get(index).or(schema["items"].get(index));
    let rest = ["items", "additionalItems", "unevaluatedItems"].into_iter().map(|it| &schema[it]);
    by_place.into_iter().chain(rest).find(|it| it.is_object()).into_iter().collect()
}

fn of_field<'a>(schema: &'a Value, key: &str) -> Vec<&'a Value> {
    if let Some(named) = schema["properties"].get(key) {
        return vec![named];
    }
    let patterned = schema["patternProperties"].as_object().into_iter().flat_map(|it| it.values());
    let rest = [&schema["additionalProperties"], &schema["unevaluatedProperties"]];
    patterned.chain(rest).filter(|it| it.is_object()).collect()
}

fn target(schema: &Value, text: &str) -> Option<Ref> {
    match schema[KIND_KEYWORD].as_str() {
        Some(kind) => format!("{kind}/{text}").parse().ok(),
        None if schema["format"] == "almanac-ref" => text.parse().ok(),
        None => None,
    }
}
