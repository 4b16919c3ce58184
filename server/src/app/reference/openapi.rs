//! The OpenAPI 3.1 document.

use api::Problem;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::http::operation::{JSON, Operation, Payload};

pub fn document(operations: impl Iterator<Item = Operation>) -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut generator = settings
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let mut paths = json!({});
    for operation in operations {
        paths[&operation.path][operation.method.to_lowercase()] =
            described(&operation, &mut generator);
    }
    let problem = json!({
        "description": "A refusal or a failure. Its detail says what to do.",
        "content": { "application/problem+json": { "schema": generator.subschema_for::<Problem>() } },
    });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Almanac", "version": "1", "license": { "name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0" } },
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "responses": { "Problem": problem },
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn described(operation: &Operation, generator: &mut SchemaGenerator) -> Value {
    let mut responses = json!({ "default": { "$ref": "#/components/responses/Problem" } });
    for (status, forms) in &operation.answers {
        let reason =
            axum::http::StatusCode::from_u16(*status).ok().and_then(|code| code.canonical_reason());
        let response = &mut responses[status.to_string()];
        response["description"] = reason.into();
        for (media_type, schema) in forms {
            response["content"][*media_type] =
                schema.map_or(json!({}), |of| json!({ "schema": of(generator) }));
        }
    }
    let mut described = json!({
        "operationId": identifier(operation),
        "summary": operation.summary,
        "parameters": parameters(operation),
        "responses": responses,
        "security": if operation.needs_token { json!([{ "token": [] }]) } else { json!([]) },
    });
    match operation.body {
        Some(Payload::Json(of)) => {
            let schema = embedded(of());
            described["requestBody"] = json!({ "required": schema.get("required").is_some(), "content": { JSON: { "schema": schema } } });
        }
        Some(Payload::File) => {
            let bytes = json!({ "schema": { "type": "string", "format": "binary" } });
            described["requestBody"] =
                json!({ "required": true, "content": { "application/octet-stream": bytes } });
        }
        None => {}
    }
    described
}

/// An operation's id, such as `post_changes_by_id_approve`.
fn identifier(Operation { method, path, .. }: &Operation) -> String {
    let path = path
        .replace("/games/{game}/environments/{environment}/", "/")
        .replace("/v1/", "/")
        .replace('{', "by_");
    format!("{}{}", method.to_lowercase(), path.replace('}', "").replace(['/', '-', '.'], "_"))
}

fn parameters(operation: &Operation) -> Vec<Value> {
    let in_path = operation
        .path
        .split('/')
        .filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut all: Vec<_> = in_path.map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } })).collect();
    for query in operation.query.iter().map(|of| of()) {
        for (name, schema) in query["properties"].as_object().unwrap_or(&Map::new()) {
            let is_required = query["required"]
                .as_array()
                .is_some_and(|required| required.contains(&json!(name)));
            all.push(
                json!({ "name": name, "in": "query", "required": is_required, "schema": schema }),
            );
        }
    }
    all.extend(
        operation
            .headers
            .iter()
            .map(|name| json!({ "name": name, "in": "header", "schema": { "type": "string" } })),
    );
    all
}

fn embedded(mut schema: Value) -> Value {
    schema.as_object_mut().map(|keywords| keywords.remove("$schema"));
    schema
}
