//! JSON Schemas generated from the types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use crate::Kind;
use crate::targeting::Test;

/// Marks a string as the bare id of a manifest of the named kind.
pub const KIND_KEYWORD: &str = "x-almanac-kind";

/// Marks a string as text that players read, and so as one to translate.
pub const TEXT_KEYWORD: &str = "x-almanac-text";

/// Marks a string as the hash of an uploaded picture.
pub const PICTURE_KEYWORD: &str = "x-almanac-picture";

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

/// Makes a generated schema strict. The types themselves ignore unknown fields, as a game server
/// must, but authors may not write any. An optional field is described by its own type alone, which
/// keeps messages and forms simple.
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

/// The schema of a file that holds one manifest of any kind, or a list of them. It chooses by
/// `kind` and not with `oneOf`, so that an editor shows the faults of that kind alone.
pub fn of_a_file() -> Value {
    let by_kind = Kind::ALL.iter().map(|kind| {
        let mut schema = kind.schema().clone();
        schema.as_object_mut().map(|fields| fields.remove("$schema"));
        schema["properties"]["$schema"] = json!({ "type": "string" });
        if *kind == Kind::Segment {
            schema["properties"]["spec"]["properties"]["when"] = json!({ "$ref": "#/$defs/condition" });
        }
        json!({ "if": { "properties": { "kind": { "const": kind } }, "required": ["kind"] }, "then": schema })
    });
    json!({
        "$schema": Kind::Event.schema()["$schema"],
        "title": "Almanac manifests",
        "if": { "type": "array" },
        "then": { "items": { "$ref": "#/$defs/manifest" } },
        "else": { "$ref": "#/$defs/manifest" },
        "$defs": { "condition": of_a_condition(), "manifest": {
            "type": "object",
            "required": ["kind"],
            "properties": { "kind": { "enum": Kind::ALL } },
            "allOf": by_kind.collect::<Vec<_>>(),
        } },
    })
}

/// A segment's condition in full, so that an editor can complete it. A kind's own schema leaves it
/// open, since forms and tables are made from that.
fn of_a_condition() -> Value {
    let inner = json!({ "$ref": "#/$defs/condition" });
    let list = |items: &Value| json!({ "type": "array", "minItems": 1, "items": items });
    let scalar = json!({ "type": ["string", "number", "boolean"] });
    let bound = json!({ "type": ["number", "string"], "description": "A number or an instant." });
    let age =
        json!({ "type": "string", "pattern": "^P", "description": "A duration such as P7D." });
    let needs_an_attribute: Map<_, _> =
        Test::NAMES.iter().map(|test| (test.to_string(), json!(["attribute"]))).collect();
    let any_test = Test::NAMES.map(|test| json!({ "required": [test] }));
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "all": list(&inner), "any": list(&inner), "not": inner,
            "segment": { "type": "string", "description": "Another segment's id." },
            "players": {
                "type": "array", "items": { "type": "string", "pattern": "^[0-9a-fA-F]{64}$" },
                "description": "The SHA-256 of each player's id.",
            },
            "playerIds": {
                "type": "array", "items": { "type": "string", "minLength": 1 },
                "description": "Plain ids, which are hashed as the file is read.",
            },
            "attribute": { "type": "string", "description": "One that the settings declare." },
            "is": scalar, "in": list(&scalar), "has": scalar, "atLeast": bound, "below": bound,
            "within": age, "olderThan": age, "isSet": { "type": "boolean" },
        },
        "dependentRequired": needs_an_attribute,
        "if": { "required": ["attribute"] },
        "then": { "maxProperties": 2, "anyOf": any_test },
        "else": { "minProperties": 1, "maxProperties": 1 },
    })
}
