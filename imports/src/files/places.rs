//! From a JSON Pointer to the text that it names.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use manifests::{json, limits};
use serde_json::{Map, Value};

use super::Fault;
use super::syntax::Node;

/// Where a value is written, and each value in it.
#[derive(Debug)]
pub(super) struct Places {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub inner: Inner,
}

#[derive(Debug)]
pub(super) enum Inner {
    Nothing,
    Items(Vec<Places>),
    Fields(Vec<(String, Places)>),
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

impl Places {
    /// The value of `node`, with its places. Of a repeated key, the first value is kept.
    pub(super) fn of(node: &Node, text: &str, faults: &mut Vec<Fault>) -> (Value, Self) {
        Walk { text, faults, path: Vec::new() }.value(node, None)
    }

    /// The text at `path`: its key if `wants_key`, and otherwise its value. A missing field gives
    /// the nearest parent that exists.
    pub(super) fn find(&self, path: &str, wants_key: bool) -> Range<usize> {
        let mut place = self;
        for step in path.split('/').skip(1) {
            match place.child(&step.replace("~1", "/").replace("~0", "~")) {
                Some(child) => place = child,
                None => return place.start(),
            }
        }
        if wants_key { place.start() } else { place.value.clone() }
    }

    /// The text of the value's key, or of the value itself if it has no key.
    pub(super) fn start(&self) -> Range<usize> {
        self.key.as_ref().unwrap_or(&self.value).clone()
    }

    fn child(&self, step: &str) -> Option<&Self> {
        match &self.inner {
            Inner::Nothing => None,
            Inner::Items(items) => items.get(step.parse::<usize>().ok()?),
            Inner::Fields(fields) => {
                fields.iter().find(|(name, _)| name == step).map(|(_, place)| place)
            }
        }
    }
}

struct Walk<'a> {
    text: &'a str,
    faults: &'a mut Vec<Fault>,
    /// The names and indexes that lead to the value at hand.
    path: Vec<String>,
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, key: Option<Range<usize>>) -> (Value, Places) {
        let (value, inner) = match node {
            Node::Array(array) => {
                let items = array.elements.iter().enumerate().map(|(index, item)| {
                    self.path.push(index.to_string());
                    let read = self.value(item, None);
                    self.path.pop();
                    read
                });
                let (items, places) = items.unzip();
                (Value::Array(items), Inner::Items(places))
            }
            Node::Object(object) => {
                let mut fields = Map::new();
                let mut places = Vec::with_capacity(object.properties.len());
                for field in &object.properties {
                    let name = field.name.as_str();
                    self.path.push(name.into());
                    if fields.contains_key(name) {
                        let message = format!("the field {name:?} is given twice; keep one");
                        self.fault("repeated-key", span(&field.name), message);
                    } else {
                        let (value, place) = self.value(&field.value, Some(span(&field.name)));
                        fields.insert(name.into(), value);
                        places.push((name.into(), place));
                    }
                    self.path.pop();
                }
                (fields.into(), Inner::Fields(places))
            }
            scalar => (self.scalar(span(scalar)), Inner::Nothing),
        };
        (value, Places { key, value: span(node), inner })
    }

    /// Parses a scalar with the server's parser, so that a file means the same here as there.
    fn scalar(&mut self, span: Range<usize>) -> Value {
        serde_json::from_str(&self.text[span.clone()]).unwrap_or_else(|error| {
            let error = error.to_string();
            let why = error.split(" at line ").next().unwrap_or_default();
            self.fault("syntax", span, format!("this is not JSON: {why}"));
            Value::Null
        })
    }

    fn fault(&mut self, code: &str, span: Range<usize>, message: String) {
        if self.faults.len() < limits::FAULTS_LISTED {
            let steps = self.path.iter().take_while(|step| step.len() <= limits::PATH_BYTES);
            let path = steps.fold(String::new(), |path, step| json::pointer(&path, step));
            let finding = manifests::Finding::error(code, path, message);
            self.faults.push(Fault { finding, span });
        }
    }
}
