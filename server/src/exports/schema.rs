//! What a value is, by its JSON Schema. An export never guesses that from the text, so a title that
//! looks like a date or a person's id stays a title.

use api::Sum;
use events::{Actor, ChangeId, EnvironmentId, UserId};
use imports::table::{Cell, Sort};
use manifests::schema::KIND_KEYWORD;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::names::Subject;
use super::sheet::Entry;
use crate::http::operation::Output;

/// The schema of a route's answer, with the definitions that it refers to.
pub fn document(answer: Output) -> Value {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut document = answer(&mut generator).to_value();
    document["$defs"] = generator.take_definitions(true).into();
    document
}

/// One place in a document.
pub struct Schema<'a> {
    document: &'a Value,
    /// Every subschema that applies here, through references and alternatives.
    parts: Vec<&'a Value>,
    /// The names of the definitions among `parts`.
    types: Vec<&'a str>,
}

impl<'a> Schema<'a> {
    pub fn new(document: &'a Value) -> Self {
        Self::gather(document, vec![document])
    }

    fn gather(document: &'a Value, mut waiting: Vec<&'a Value>) -> Self {
        let mut schema = Self { document, parts: Vec::new(), types: Vec::new() };
        while let Some(part) = waiting.pop() {
            let name = part["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/"));
            if let Some(name) = name.filter(|name| !schema.types.contains(name)) {
                schema.types.push(name);
                waiting.push(&document["$defs"][name]);
            }
            for keyword in ["allOf", "anyOf", "oneOf"] {
                waiting.extend(part[keyword].as_array().into_iter().flatten());
            }
            schema.parts.push(part);
        }
        schema
    }

    fn keyword(&self, name: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |&part| part.get(name))
    }

    /// A field of an object, or a value of a map.
    pub fn field(&self, key: &str) -> Self {
        let named = self.keyword("properties").filter_map(|fields| fields.get(key));
        Self::gather(self.document, named.chain(self.keyword("additionalProperties")).collect())
    }

    pub fn item(&self) -> Self {
        Self::gather(self.document, self.keyword("items").collect())
    }

    /// What a JSON Pointer leads to.
    pub fn at(self, pointer: &str) -> Self {
        let step =
            |schema: Self, key| if schema.is_list() { schema.item() } else { schema.field(key) };
        pointer.split('/').skip(1).fold(self, step)
    }

    /// The fields that an object always has, in their order.
    pub fn required(&self) -> Vec<&'a str> {
        let lists = self.keyword("required").filter_map(Value::as_array);
        lists.flatten().filter_map(Value::as_str).collect()
    }

    pub fn is<T: JsonSchema>(&self) -> bool {
        self.types.contains(&&*T::schema_name())
    }

    pub fn is_list(&self) -> bool {
        self.keyword("items").next().is_some()
    }

    pub fn is_record(&self) -> bool {
        self.keyword("properties").next().is_some()
    }

    /// Whether any JSON at all may stand here.
    pub fn is_free(&self) -> bool {
        self.keyword("type").next().is_none()
    }

    fn has_format(&self, formats: &[&str]) -> bool {
        self.keyword("format").filter_map(Value::as_str).any(|format| formats.contains(&format))
    }

    /// What a string here is to a spreadsheet.
    pub fn sort(&self) -> Sort {
        if self.has_format(&["date", "date-time", "instant", "civil-time"]) {
            Sort::Date
        } else if self.has_format(&["decimal", "signed-decimal"])
            || self.is::<Sum>()
            || self.is::<ChangeId>()
        {
            Sort::Number
        } else {
            Sort::Text
        }
    }

    /// The cell of a value that holds no other.
    pub fn cell(&self, value: &Value) -> Entry {
        match value {
            Value::String(text) => Cell { sort: self.sort(), ..text.clone().into() }.into(),
            Value::Number(number) => Entry::number(number),
            Value::Bool(flag) => Entry::text(flag),
            Value::Null | Value::Array(_) | Value::Object(_) => Entry::default(),
        }
    }

    /// The cell for the name of the person or the manifest that stands here, if one ever does.
    pub fn name(&self, value: &Value, environment: Option<&EnvironmentId>) -> Option<Entry> {
        let id = value.as_str().unwrap_or_default();
        let manifest = |reference: &str| {
            Some(Subject::Manifest(environment?.clone(), reference.parse().ok()?))
        };
        let subject = if self.is::<UserId>() || self.is::<Actor>() {
            id.parse().ok().map(Subject::Person)
        } else if self.has_format(&["almanac-ref"]) {
            manifest(id)
        } else {
            let kind = self.keyword(KIND_KEYWORD).find_map(Value::as_str)?;
            manifest(&format!("{kind}/{id}"))
        };
        Some(subject.map(Entry::from).unwrap_or_default())
    }
}
