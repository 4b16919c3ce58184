//! From a JSON Pointer to the text that it names.

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::common::Ranged;
use manifests::json;
use serde_json::{Map, Value};

use super::Fault;
use super::syntax::Node;

/// Where each value of one manifest is written, by its pointer.
#[derive(Debug, Default)]
pub(super) struct Places(HashMap<String, Place>);

#[derive(Debug)]
struct Place {
    key: Option<Range<usize>>,
    value: Range<usize>,
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

impl Places {
    /// The value of `node`, with its places. Of a repeated key, the first value is kept.
    pub(super) fn of(node: &Node, text: &str, faults: &mut Vec<Fault>) -> (Value, Self) {
        let mut walk = Walk { text, faults, places: Self::default() };
        (walk.value(node, None, String::new()), walk.places)
    }

    pub(super) fn note(&mut self, path: String, key: Option<Range<usize>>, value: Range<usize>) {
        self.0.insert(path, Place { key, value });
    }

    /// A field that is not there is shown by the nearest parent that is.
    pub(super) fn find(&self, mut path: &str, mut wants_key: bool) -> Range<usize> {
        loop {
            if let Some(Place { key, value }) = self.0.get(path) {
                return key.as_ref().filter(|_| wants_key).unwrap_or(value).clone();
            }
            (path, wants_key) = (path.rsplit_once('/').unwrap_or_default().0, true);
        }
    }
}

struct Walk<'a> {
    text: &'a str,
    faults: &'a mut Vec<Fault>,
    places: Places,
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, key: Option<Range<usize>>, path: String) -> Value {
        let value = match node {
            Node::Array(array) => (array.elements.iter().enumerate())
                .map(|(index, item)| self.value(item, None, json::pointer(&path, index)))
                .collect(),
            Node::Object(object) => {
                let mut fields = Map::new();
                for field in &object.properties {
                    let (name, key) = (field.name.as_str(), span(&field.name));
                    let path = json::pointer(&path, name);
                    if fields.contains_key(name) {
                        let message = format!("the field {name:?} is given twice; keep one");
                        self.fault("repeated-key", &path, key, message);
                    } else {
                        fields.insert(name.into(), self.value(&field.value, Some(key), path));
                    }
                }
                fields.into()
            }
            // The server's parser reads these, so that a file means the same here as there.
            scalar => serde_json::from_str(&self.text[span(scalar)]).unwrap_or_else(|error| {
                let error = error.to_string();
                let why = error.split(" at line ").next().unwrap_or_default();
                self.fault("syntax", &path, span(scalar), format!("this is not JSON: {why}"));
                Value::Null
            }),
        };
        self.places.note(path, key, span(node));
        value
    }

    fn fault(&mut self, code: &str, path: &str, span: Range<usize>, message: String) {
        self.faults.push(Fault { finding: manifests::Finding::error(code, path, message), span });
    }
}
