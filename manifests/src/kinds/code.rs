//! What a player types to open a gift, and the id by which a manifest names it.
//!
//! A code is short enough to find from any hash of it, so the log holds only its id, which is random.
//! No message here quotes what it refuses, since that may be a code.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::{Finding, Invalid, text_type};

const ID_PREFIX: &str = "code_";

const SHORTEST: usize = 8;
const SHORTEST_OF_DIGITS: usize = 12;
const LONGEST: usize = 64;
const FEWEST_DIFFERENT: usize = 4;

/// No vowels, so that a generated code spells no word, and nothing that is mistaken for 0 or 1.
const GENERATED_FROM: &[u8] = b"BCDFGHJKMNPQRSTVWXZ23456789";

/// Stands for a code in a manifest, and says nothing about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeId(pub u128);

impl FromStr for CodeId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let is_hex = |digit: u8| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
        let digits = text.strip_prefix(ID_PREFIX);
        let digits = digits.filter(|digits| digits.len() == 32 && digits.bytes().all(is_hex));
        let number = digits.and_then(|digits| u128::from_str_radix(digits, 16).ok());
        number.map(Self).ok_or_else(|| Invalid("expected the id of a code".into()))
    }
}

impl fmt::Display for CodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{ID_PREFIX}{:032x}", self.0)
    }
}

text_type!(CodeId, "almanac-code");

/// A code that is long enough to be used. It has no `Display` and its `Debug` hides it, so that it
/// cannot reach a message by accident.
#[derive(Clone)]
pub struct Code {
    shown: String,
    key: String,
}

impl Code {
    /// A code such as `K7QD-2MXF-9TBW`, which takes 57 bits from `random`.
    pub fn generated(mut random: u128) -> Self {
        let base = GENERATED_FROM.len() as u128;
        let mut shown = String::new();
        for place in 0..12 {
            if place > 0 && place % 4 == 0 {
                shown.push('-');
            }
            shown.push(GENERATED_FROM[(random % base) as usize].into());
            random /= base;
        }
        Self { key: key_of(&shown), shown }
    }

    /// The code as staff wrote it, in capitals.
    pub fn shown(&self) -> &str {
        &self.shown
    }

    /// Its letters and digits. Two codes with one key are the same code.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Whether a reader of `text` would see the code, in any case and with any punctuation.
    pub fn is_in(&self, text: &str) -> bool {
        key_of(text).contains(&self.key)
    }

    /// `text`, with `[code]` wherever [`Self::is_in`] would see the code.
    pub fn masked_in(&self, text: &str) -> String {
        // Each byte of the text's key comes from one of these.
        let letters: Vec<_> =
            text.char_indices().filter(|(_, one)| narrow(*one).is_ascii_alphanumeric()).collect();
        let mut masked = text.to_owned();
        for (place, key) in key_of(text).rmatch_indices(self.key()) {
            let (from, _) = letters[place];
            let (to, last) = letters[place + key.len() - 1];
            masked.replace_range(from..to + last.len_utf8(), "[code]");
        }
        masked
    }

    /// The first field of `manifest` that would give the code away.
    pub fn given_away_by<'a>(&self, manifest: &'a Value) -> Option<&'a str> {
        let mut fields = manifest.as_object()?.iter();
        // Only in `params` are the keys the author's own.
        let found = fields.find(|(field, value)| self.is_within(value, *field == "params"));
        found.map(|(field, _)| field.as_str())
    }

    fn is_within(&self, value: &Value, reads_keys: bool) -> bool {
        match value {
            Value::String(text) => self.is_in(text),
            Value::Number(number) => self.is_in(&number.to_string()),
            Value::Array(items) => items.iter().any(|item| self.is_within(item, reads_keys)),
            Value::Object(fields) => fields.iter().any(|(key, field)| {
                reads_keys && self.is_in(key)
                    || self.is_within(field, reads_keys || key == "params")
            }),
            Value::Null | Value::Bool(_) => false,
        }
    }

    /// A fault if a gift that someone wrote has a code itself where an id belongs.
    pub fn written_out_in(gift: &Value) -> Option<Finding> {
        let is_an_id =
            |entry: &Value| entry.as_str().is_some_and(|id| id.parse::<CodeId>().is_ok());
        let path = ["/code", "/codes", "/spec/code", "/spec/codes"].into_iter().find(|path| {
            gift.pointer(path).is_some_and(|written| match written {
                Value::Array(entries) => !entries.iter().all(is_an_id),
                one => !one.is_null() && !is_an_id(one),
            })
        })?;
        let message = "a code itself must not be in a manifest, since the log keeps that for ever; \
                       add it in the console or with POST /v1/games/{game}/codes, and list the id \
                       that it gets in the spec's codes";
        Some(Finding::invalid(path, message))
    }
}

impl FromStr for Code {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let refuse = |why: String| Err(Invalid(why));
        let typed = typed.trim();
        if typed.chars().nth(LONGEST).is_some() {
            return refuse(format!("a code has at most {LONGEST} characters"));
        }
        if !typed.chars().all(|one| is_a_separator(one) || narrow(one).is_ascii_alphanumeric()) {
            return refuse("a code has only the letters A to Z, digits, spaces and dashes".into());
        }
        let key = key_of(typed);
        let is_of_digits = key.bytes().all(|byte| byte.is_ascii_digit());
        if key.len() < if is_of_digits { SHORTEST_OF_DIGITS } else { SHORTEST } {
            return refuse(format!(
                "this code is short enough to guess; use at least {SHORTEST} letters and digits, or \
                 {SHORTEST_OF_DIGITS} digits alone, or generate one"
            ));
        }
        if BTreeSet::from_iter(key.bytes()).len() < FEWEST_DIFFERENT {
            return refuse(format!(
                "this code is easy to guess; use at least {FEWEST_DIFFERENT} different characters"
            ));
        }
        Ok(Self { shown: typed.to_ascii_uppercase(), key })
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Code(…)")
    }
}

fn key_of(text: &str) -> String {
    let kept = text.chars().map(narrow).filter(char::is_ascii_alphanumeric);
    kept.map(|one| one.to_ascii_uppercase()).collect()
}

/// Japanese and Chinese keyboards type the full-width forms of ASCII.
fn narrow(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => {
            char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character)
        }
        _ => character,
    }
}

/// A code that is copied from a post can have any of Unicode's dashes, or a space of no width.
fn is_a_separator(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            narrow(character),
            '-' | '\u{200b}' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{30fc}'
        )
}
