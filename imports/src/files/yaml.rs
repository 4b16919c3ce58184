//! YAML 1.2: one manifest, a list of them, or a document for each.

use std::fmt;

use manifests::json;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use super::places::Places;
use super::{Fault, Parsed, Position, Source};

enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
}

/// With whether the file is one manifest.
pub(super) fn parse(source: &Source, faults: &mut Vec<Fault>) -> Option<(Vec<Parsed>, bool)> {
    // Without this, the region `no` would be false.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let documents =
        serde_saphyr::from_multiple_with_options::<Spanned<Node>>(source.text(), options);
    let (code, span, message) = match documents {
        Ok(documents) if documents.is_empty() => {
            ("empty-file", 0..0, "this file is empty; write a manifest in it, or delete it".into())
        }
        Ok(documents) => {
            let is_alone = matches!(&documents[..], [Spanned { value: Node::Map(_), .. }]);
            let nodes = documents.into_iter().flat_map(|it| match it.value {
                Node::List(items) => items,
                _ => vec![it],
            });
            let parsed = nodes.map(|node| {
                let mut places = Places::default();
                (value(node, None, String::new(), source, &mut places), places, Vec::new())
            });
            return Some((parsed.collect(), is_alone));
        }
        Err(error) => (
            "syntax",
            error.location().map_or(0..0, |at| span(source, at)),
            format!("this is not YAML: {error}"),
        ),
    };
    faults.push(Fault::of_file(code, span, message));
    None
}

fn value(
    node: Spanned<Node>,
    key: Option<Location>,
    path: String,
    source: &Source,
    places: &mut Places,
) -> Value {
    let read = match node.value {
        Node::Scalar(scalar) => scalar,
        Node::List(items) => (items.into_iter().enumerate())
            .map(|(index, item)| value(item, None, json::pointer(&path, index), source, places))
            .collect(),
        Node::Map(fields) => (fields.into_iter())
            .map(|(key, field)| {
                let read = value(
                    field,
                    Some(key.referenced),
                    json::pointer(&path, &key.value),
                    source,
                    places,
                );
                (key.value, read)
            })
            .collect(),
    };
    places.note(path, key.map(|at| span(source, at)), span(source, node.referenced));
    read
}

fn span(source: &Source, at: Location) -> std::ops::Range<usize> {
    source.rest_of_line(Position { line: at.line() as usize, column: at.column() as usize })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Node::Map)
    }
}
