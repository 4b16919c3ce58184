//! YAML 1.2: one manifest, a list of them, or a document for each.

use std::fmt;

use manifests::limits;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use super::places::{Inner, Places};
use super::{Fault, Parsed, Source};
use crate::limits::FILE_BYTES;

/// The most nodes in a file: twice JSON's limit on values, since a field's name is a node too.
const MOST_NODES: usize = 2 * limits::JSON_VALUES;

enum Node {
    Scalar(Value),
    List(Box<[Spanned<Node>]>),
    Map(Box<[(Spanned<String>, Spanned<Node>)]>),
}

/// Returns the file's manifests, and whether the file is a single manifest.
pub(super) fn parse(source: &Source, faults: &mut Vec<Fault>) -> Option<(Vec<Parsed>, bool)> {
    let documents =
        serde_saphyr::from_multiple_with_options::<Spanned<Node>>(source.text(), options());
    let (code, span, message) = match documents {
        Ok(documents) if documents.is_empty() => {
            ("empty-file", 0..0, "this file is empty; write a manifest in it, or delete it".into())
        }
        Ok(documents) => {
            let is_alone = matches!(&documents[..], [Spanned { value: Node::Map(_), .. }]);
            let nodes = documents.into_iter().flat_map(|document| match document.value {
                Node::List(items) => items.into_vec(),
                _ => vec![document],
            });
            let parsed = nodes.map(|node| {
                let (json, places) = value(node, None, source);
                Parsed { json, places, faults: Vec::new() }
            });
            return Some((parsed.collect(), is_alone));
        }
        Err(error) if error.budget_breach().is_some() => {
            let message = format!(
                "with its aliases written out, this has more than {MOST_NODES} names and values, \
                 {} MiB of text or {} levels; split the file",
                FILE_BYTES >> 20,
                limits::NESTING
            );
            ("too-large", error.location().map_or(0..0, |at| span(source, at)), message)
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

/// The parser's own limits are too tight for a real catalogue, so these follow those of JSON. What
/// an alias stands for counts each time.
pub(super) fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        // Without this, the region `no` would be false.
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_documents: limits::JSON_OBJECTS,
            max_aliases: limits::JSON_OBJECTS,
            max_merge_keys: limits::JSON_OBJECTS,
            max_total_scalar_bytes: FILE_BYTES,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn value(node: Spanned<Node>, key: Option<Location>, source: &Source) -> (Value, Places) {
    let (read, inner) = match node.value {
        Node::Scalar(scalar) => (scalar, Inner::Nothing),
        Node::List(items) => {
            let (items, places) = items.into_iter().map(|item| value(item, None, source)).unzip();
            (Value::Array(items), Inner::Items(places))
        }
        Node::Map(fields) => {
            let fields = fields.into_iter().map(|(key, field)| {
                let (read, place) = value(field, Some(key.referenced), source);
                ((key.value.clone(), read), (key.value, place))
            });
            let (fields, places) = fields.unzip();
            (Value::Object(fields), Inner::Fields(places))
        }
    };
    let key = key.map(|at| span(source, at));
    (read, Places { key, value: span(source, node.referenced), inner })
}

fn span(source: &Source, at: Location) -> std::ops::Range<usize> {
    let offset = at.span().byte_offset().unwrap_or(at.span().offset());
    source.rest_of_line(offset as usize)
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
