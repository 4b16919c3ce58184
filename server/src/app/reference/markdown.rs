//! The schemas as tables, for people.

use std::collections::BTreeMap;

use manifests::Kind;
use serde_json::Value;

use super::OPENAPI;

const OPENING: &str = "# Reference

`almanac reference` makes this page from the types, and every node serves it at `/reference`.

It has [Kinds](#kinds), [Routes](#routes) and [Answers](#answers). A name in bold is required, or in an answer, always there. `E` is
`/v1/games/{game}/environments/{environment}`.
";

pub fn markdown() -> String {
    let mut common = Kind::Event.schema().clone();
    common["properties"]
        .as_object_mut()
        .map(|properties| ["kind", "spec"].map(|name| properties.remove(name)));
    let mut parts = vec![
        OPENING.into(),
        "## Kinds\n\nEvery manifest has a `kind`, a `spec` of that kind, and these:\n".into(),
        table(&common),
    ];
    for kind in Kind::ALL {
        parts.extend([
            format!("### {kind}\n\n{}\n", meaning(kind.schema())),
            table(&kind.schema()["properties"]["spec"]),
        ]);
    }
    parts.push("## Routes\n".into());
    for (path, operations) in entries(&OPENAPI["paths"]) {
        parts.extend(
            entries(operations).flat_map(|(method, operation)| route(method, path, operation)),
        );
    }
    parts.push("## Answers\n".into());
    for (name, schema) in entries(&OPENAPI["components"]["schemas"])
        .filter(|(name, schema)| is_record(schema) && !name.ends_with("Page"))
    {
        parts.extend([
            format!("### {name}\n\n{}", meaning(schema)).trim_end().to_owned() + "\n",
            table(schema),
        ]);
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn route(method: &str, path: &str, operation: &Value) -> [String; 2] {
    let path = path.replace("/v1/games/{game}/environments/{environment}", "E");
    let answers = entries(&operation["responses"]).filter(|(status, _)| *status != "default").map(
        |(status, response)| {
            let forms = entries(&response["content"]).map(|(media_type, form)| {
                form.get("schema").map_or(format!("`{media_type}`"), shape)
            });
            let forms: Vec<_> = forms.filter(|form| !form.contains("spreadsheetml")).collect();
            format!("{status} {}", forms.join(" or ")).trim_end().to_owned()
        },
    );
    let mut rows = Rows::new();
    for parameter in items(&operation["parameters"]).filter(|parameter| parameter["in"] == "query")
    {
        add(
            &mut rows,
            &format!("?{}", text(&parameter["name"])),
            &parameter["schema"],
            parameter["required"] == true,
        );
    }
    gather(&mut rows, "", &operation["requestBody"]["content"]["application/json"]["schema"], true);
    let open =
        if items(&operation["security"]).next().is_none() { " It needs no token." } else { "" };
    let summary = text(&operation["summary"]);
    let answers = answers.collect::<Vec<_>>().join("; ");
    [
        format!("### {} {path}\n\n{summary}.{open} Gives {answers}.\n", method.to_uppercase()),
        written(&rows),
    ]
}

/// The rows of a table, by the path of their field.
type Rows = BTreeMap<String, Row>;

struct Row {
    is_required: bool,
    /// A field has several shapes if the variants that hold it differ.
    shapes: Vec<String>,
    meaning: String,
}

fn table(schema: &Value) -> String {
    let mut rows = Rows::new();
    gather(&mut rows, "", schema, true);
    written(&rows)
}

/// Fields that only some variants have are not marked as required.
fn gather(rows: &mut Rows, prefix: &str, schema: &Value, is_certain: bool) {
    for (name, field) in entries(&schema["properties"]) {
        let path = if prefix.is_empty() { name.clone() } else { format!("{prefix}.{name}") };
        add(
            rows,
            &path,
            field,
            is_certain && items(&schema["required"]).any(|required| required == name),
        );
        gather(rows, &path, field, true);
    }
    variants(schema).for_each(|variant| gather(rows, prefix, variant, false));
    for (keyword, mark) in [("items", "[]"), ("additionalProperties", ".*")] {
        schema.get(keyword).inspect(|inner| gather(rows, &format!("{prefix}{mark}"), inner, true));
    }
}

fn add(rows: &mut Rows, path: &str, schema: &Value, is_required: bool) {
    let new_row = || Row { is_required, shapes: Vec::new(), meaning: meaning(schema) };
    let shapes = &mut rows.entry(path.into()).or_insert_with(new_row).shapes;
    if !shapes.contains(&shape(schema)) {
        shapes.push(shape(schema));
    }
}

fn written(rows: &Rows) -> String {
    let lines = rows.iter().map(|(path, Row { is_required, shapes, meaning })| {
        let mark = if *is_required { "**" } else { "" };
        format!(
            "| {mark}`{path}`{mark} | {} | {} |\n",
            shapes.join(" or "),
            meaning.replace('|', "\\|")
        )
    });
    if rows.is_empty() {
        String::new()
    } else {
        lines.fold("| Field | Type | |\n| --- | --- | --- |\n".into(), |all, line| all + &line)
    }
}

fn shape(schema: &Value) -> String {
    let either = |mut shapes: Vec<String>| {
        shapes.dedup();
        shapes.join(" or ")
    };
    if let Some((_, name)) = text(&schema["$ref"]).rsplit_once('/') {
        return match &OPENAPI["components"]["schemas"][name] {
            page if name.ends_with("Page") => {
                format!("a page of {}", shape(&page["properties"]["items"]["items"]))
            }
            record if is_record(record) => format!("[{name}](#{})", name.to_lowercase()),
            plain => shape(plain),
        };
    }
    let constants: Vec<_> = schema
        .get("const")
        .into_iter()
        .chain(items(&schema["enum"]))
        .map(|constant| {
            format!("`{}`", constant.as_str().map_or_else(|| constant.to_string(), String::from))
        })
        .collect();
    let name = |name: &Value| match (text(name), schema.get(manifests::schema::KIND_KEYWORD)) {
        ("array", _) => format!("list of {}", shape(&schema["items"])),
        ("string", Some(kind)) => format!("id of {}", text(kind)),
        ("string", None) => {
            schema["format"].as_str().unwrap_or("text").trim_start_matches("almanac-").into()
        }
        (other, _) => other.into(),
    };
    match &schema["type"] {
        _ if !constants.is_empty() => either(constants),
        _ if variants(schema).next().is_some() => either(variants(schema).map(shape).collect()),
        Value::Array(names) => either(names.iter().map(name).collect()),
        Value::Null => "any JSON".into(),
        only => name(only),
    }
}

fn is_record(schema: &Value) -> bool {
    schema.get("properties").is_some() || variants(schema).any(is_record)
}

fn meaning(schema: &Value) -> String {
    let default = schema
        .get("default")
        .filter(|default| default.is_number() || default.is_string())
        .map(|default| format!("Default: {default}."));
    text(&schema["description"])
        .split_whitespace()
        .chain(default.as_deref())
        .collect::<Vec<_>>()
        .join(" ")
}

fn variants(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"]))
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
