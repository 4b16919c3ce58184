//! JSON one level at a time, with its keys in the order of the file and none of them dropped.

use std::fmt;

use manifests::limits::NESTING;
use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::table::within;
use crate::{Unreadable, limits};

/// A field of an object, or an item of an array, not yet parsed.
#[derive(Clone)]
pub struct Entry<'a> {
    /// The field's key. `None` for an item of an array.
    pub name: Option<String>,
    pub json: &'a RawValue,
}

/// An object's values with their keys, or an array's with none, in the order of the file.
pub fn entries<'a>(json: &'a str, most: usize, noun: &str) -> Result<Vec<Entry<'a>>, Unreadable> {
    let mut found = Vec::new();
    let mut reader = serde_json::Deserializer::from_str(json);
    let read =
        reader.deserialize_any(Collector { found: &mut found, most }).and_then(|()| reader.end());
    within(found.len(), most, noun)?;
    read.map(|()| found).map_err(malformed)
}

/// The objects of JSON Lines, as `mongoexport` writes them. `None` unless there are several.
pub fn lines(json: &str) -> Result<Option<Vec<&RawValue>>, Unreadable> {
    if !json.trim_start().starts_with('{') {
        return Ok(None);
    }
    let values = serde_json::Deserializer::from_str(json).into_iter().take(limits::ROWS + 1);
    let values: Vec<_> = values.collect::<Result<_, _>>().map_err(malformed)?;
    within(values.len(), limits::ROWS, "rows")?;
    Ok((values.len() > 1).then_some(values))
}

struct Collector<'a, 'json> {
    found: &'a mut Vec<Entry<'json>>,
    most: usize,
}

impl<'json> Collector<'_, 'json> {
    fn collect<E: Error>(
        self,
        mut next: impl FnMut() -> Result<Option<Entry<'json>>, E>,
    ) -> Result<(), E> {
        while let Some(entry) = next()? {
            self.found.push(entry);
            if self.found.len() > self.most {
                return Err(E::custom("too many"));
            }
        }
        Ok(())
    }
}

impl<'json> Visitor<'json> for Collector<'_, 'json> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array for each row")
    }

    fn visit_seq<A: SeqAccess<'json>>(self, mut items: A) -> Result<(), A::Error> {
        self.collect(|| Ok(items.next_element()?.map(|json| Entry { name: None, json })))
    }

    fn visit_map<A: MapAccess<'json>>(self, mut fields: A) -> Result<(), A::Error> {
        self.collect(|| Ok(fields.next_entry()?.map(|(key, json)| Entry { name: Some(key), json })))
    }
}

pub fn malformed(why: impl fmt::Display) -> Unreadable {
    format!("this is not a JSON table: {why}").into()
}

/// Fails if the JSON is nested too deeply. The parser skips raw values without counting their
/// depth.
pub fn require_shallow(json: &str) -> Result<(), Unreadable> {
    let mut depth = 0_usize;
    let mut in_text = false;
    let mut is_escaped = false;
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_text,
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        // Two levels are allowed besides a manifest's own: the list, and an object around that.
        if depth > NESTING + 2 {
            return Err(format!("this JSON is nested more than {NESTING} levels deep").into());
        }
    }
    Ok(())
}
