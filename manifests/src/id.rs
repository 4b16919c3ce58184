//! Ids, and refs to manifests.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::kinds::OfKind;
use crate::{Invalid, Kind, schema, text_type};

/// A name for machines: `[A-Za-z0-9][A-Za-z0-9._-]{0,127}`. A short one is held inline, so that
/// looking one up in a large catalogue follows no pointer.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(SmolStr);

impl Id {
    pub const LONGEST: usize = 128;

    /// Sorts before every other id.
    pub(crate) fn least() -> Self {
        Self("0".into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Ids that differ only in case cannot coexist: they would be one file on Windows and macOS.
    pub fn clashes_with(&self, other: &Id) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl FromStr for Id {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let valid = text.len() <= Self::LONGEST
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let what = "an id: a letter or digit, then up to 127 letters, digits, dots, dashes or \
                    underscores";
        valid.then(|| Self(text.into())).ok_or_else(|| Invalid::expected(what, text))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

text_type!(Id, "almanac-id");

/// Names one manifest, as `kind/id`. Refs sort as their text does.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref {
    pub kind: Kind,
    pub id: Id,
}

impl Ref {
    /// What the refs that differ only in the case of their ids have in common.
    pub(crate) fn in_lower_case(&self) -> Self {
        let id = self.id.0.chars().map(|letter| letter.to_ascii_lowercase()).collect();
        Self { kind: self.kind, id: Id(id) }
    }
}

impl FromStr for Ref {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (kind, id) = text
            .split_once('/')
            .ok_or_else(|| Invalid::expected("a ref such as \"event/double-xp\"", text))?;
        Ok(Self { kind: kind.parse()?, id: id.parse()? })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.id)
    }
}

text_type!(Ref, "almanac-ref");

/// The bare id of a manifest of kind `K`. Its schema names the kind, which is how checks,
/// snapshots and forms find a manifest's references without code for each kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct IdOf<K> {
    pub id: Id,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K: OfKind> IdOf<K> {
    pub fn to_ref(&self) -> Ref {
        K::reference(&self.id)
    }
}

impl<K: OfKind> JsonSchema for IdOf<K> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}Id", K::KIND).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut id = Id::json_schema(generator);
        id.insert(schema::KIND_KEYWORD.into(), K::KIND.name().into());
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_starts_with_a_letter_or_digit_and_is_at_most_128_long() {
        assert!("Ranked.RTS-2_b".parse::<Id>().is_ok());
        assert!("a".repeat(128).parse::<Id>().is_ok());
        for bad in ["", "-a", "a b", "a/b", "é", &"a".repeat(129)] {
            assert!(bad.parse::<Id>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn refs_sort_as_their_text_does() {
        let refs: Vec<String> = Kind::ALL.iter().map(|kind| format!("{kind}/z")).collect();
        assert!(Kind::ALL.is_sorted() && refs.is_sorted(), "{refs:?}");
    }
}
