//! JSON Schemas generated from the types, and what can be read off them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::{Link, Ref, json};

/// Marks a string as the bare id of a manifest of the named kind.
pub const KIND_KEYWORD: &str = "x-almanac-kind";

/// The pattern of a text that may not be empty: spaces alone would look empty too.
pub(crate) const NOT_BLANK: &str = r"\S";

/// The schema of what may be written as a `T`: self-contained, with unknown fields refused.
pub fn of<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(tighten))
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

/// The types themselves ignore unknown fields, as a game server must. Authors are held to more.
/// An optional field is described by its own type alone, which keeps messages and forms simple.
fn tighten(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    if let Some(Value::Array(choices)) = fields.get("anyOf")
        && let [Value::Object(present), absent] = choices.as_slice()
        && absent["type"] == "null"
    {
        let present = present.clone();
        fields.remove("anyOf");
        for (keyword, value) in present {
            fields.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(types)) = fields.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_slice() {
            fields["type"] = only.clone();
        }
    }
    if fields.get("minLength").is_some_and(|least| least == 1) {
        fields.insert("pattern".into(), NOT_BLANK.into());
    }
    if let Some(Value::Array(options)) = fields.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
    if fields.get("type").is_some_and(|name| name == "object") {
        fields.entry("additionalProperties").or_insert(false.into());
    }
}

/// Collects the references in `value`, by following one of our own schemas beside it.
pub(crate) fn links(schema: &Value, value: &Value, path: &str, found: &mut Vec<Link>) {
    match value {
        Value::String(text) => {
            let target = match schema[KIND_KEYWORD].as_str() {
                Some(kind) => format!("{kind}/{text}").parse::<Ref>().ok(),
                None if schema["format"] == "almanac-ref" => text.parse().ok(),
                None => None,
            };
            found.extend(target.map(|target| Link { path: path.into(), target }));
        }
        Value::Array(items) if schema["items"].is_object() => {
            for (index, item) in items.iter().enumerate() {
                links(&schema["items"], item, &json::pointer(path, index), found);
            }
        }
        Value::Object(fields) => {
            let mut variants = schema["oneOf"].as_array().into_iter().flatten();
            let chosen = |variant: &&Value| variant["properties"]["type"]["const"] == value["type"];
            let schema = variants.find(chosen).unwrap_or(schema);
            for (key, field) in fields {
                let of_field =
                    schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                if of_field.is_object() {
                    links(of_field, field, &json::pointer(path, key), found);
                }
            }
        }
        _ => {}
    }
}
