//! JSON as Almanac hashes, parses and points into it.

use std::fmt::{self, Display};

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::{Invalid, limits};

/// RFC 8785 JSON: the one spelling that is hashed and signed.
pub fn canonical(value: &impl Serialize) -> String {
    serde_json_canonicalizer::to_string(value)
        .expect("Almanac's types have string keys and finite numbers")
}

/// Appends one key or index to a JSON Pointer.
pub fn pointer(parent: &str, child: impl Display) -> String {
    format!("{parent}/{}", child.to_string().replace('~', "~0").replace('/', "~1"))
}

/// Parses JSON, refusing a repeated key: taking either value would drop the other in silence.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map(|Unambiguous(value)| value)
}

/// Counts the values in JSON before it is parsed, since a parsed value takes up to a hundred times
/// its size. Texts that are kept in memory together share one tally.
#[derive(Debug, Default)]
pub struct Tally {
    values: usize,
    objects: usize,
}

impl Tally {
    /// Fails once a limit is passed. What is not JSON is left for the parser to refuse.
    pub fn add(&mut self, json: &[u8]) -> Result<(), Invalid> {
        let mut bytes = json.iter();
        let mut is_in_a_word = false;
        while let Some(byte) = bytes.next() {
            let was_in_a_word = std::mem::take(&mut is_in_a_word);
            match byte {
                b'{' => self.objects += 1,
                b'[' => {}
                b'"' => skip_text(&mut bytes),
                // What came before was a field's name, and not a value.
                b':' => {
                    self.values = self.values.saturating_sub(1);
                    continue;
                }
                b',' | b']' | b'}' | b' ' | b'\t' | b'\r' | b'\n' => continue,
                _ => is_in_a_word = true,
            }
            self.values += usize::from(!(was_in_a_word && is_in_a_word));
            // Allow one more, since the latest string may turn out to be a field's name.
            self.require_within(limits::JSON_VALUES + 1)?;
        }
        self.require_within(limits::JSON_VALUES)
    }

    fn require_within(&self, most_values: usize) -> Result<(), Invalid> {
        let too_many = |most, noun| Err(Invalid(format!("this has more than {most} JSON {noun}")));
        match self {
            Self { values, .. } if *values > most_values => too_many(limits::JSON_VALUES, "values"),
            Self { objects, .. } if *objects > limits::JSON_OBJECTS => {
                too_many(limits::JSON_OBJECTS, "objects")
            }
            _ => Ok(()),
        }
    }
}

/// Skips the rest of a string, with its closing quote.
fn skip_text(bytes: &mut std::slice::Iter<u8>) {
    while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
        bytes.next();
    }
}

/// A value in which no object repeats a key.
pub struct Unambiguous(pub Value);

impl<'de> Deserialize<'de> for Unambiguous {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(UnambiguousVisitor).map(Self)
    }
}

struct UnambiguousVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for UnambiguousVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Unambiguous(item)) = from.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = from.next_key::<String>()? {
            if fields.contains_key(&key) {
                return Err(A::Error::custom(format!("the field {key:?} is given twice")));
            }
            let Unambiguous(value) = from.next_value()?;
            fields.insert(key, value);
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_repeated_key_is_refused_by_name() {
        let error = parse(br#"{"spec": {"xp": 1, "xp": 2}}"#).unwrap_err();
        assert!(error.to_string().starts_with(r#"the field "xp" is given twice"#), "{error}");
    }

    #[test]
    fn canonical_json_sorts_keys_by_utf16_and_spells_numbers_one_way() {
        let value = json!({"\u{ff5e}": 2.0, "\u{1f600}": 1e-7, "a": [0.1, -0.0]});
        assert_eq!(canonical(&value), "{\"a\":[0.1,0],\"\u{1f600}\":1e-7,\"\u{ff5e}\":2}");
    }

    #[test]
    fn a_tally_counts_values_and_objects_but_not_names_or_what_is_in_quotes() {
        let mut tally = Tally::default();
        tally.add(br#"{"a": [1.5e3, true, "{[\",:\\"], "b": {"c": null}}"#).unwrap();
        assert_eq!((tally.values, tally.objects), (7, 2));
    }

    #[test]
    fn pointers_escape_slashes_and_tildes() {
        assert_eq!(pointer("/params", "a/b~c"), "/params/a~1b~0c");
    }
}
