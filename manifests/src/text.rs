//! Values that travel as strings and are valid by construction, and small helpers for prose.

use std::fmt::Display;

/// Why a string is not the value that it was meant to be, in words for its author.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    pub fn expected(what: &str, found: &str) -> Self {
        Self(format!("expected {what}, found {}", quoted(found)))
    }
}

/// Quotes a user's text for a message, cut short so that a message stays a sentence.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let ellipsis = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("{:?}{ellipsis}", text.chars().take(LONGEST).collect::<String>())
}

/// A count with its noun: "1 day", "3 days".
pub fn counted<N: Copy + Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    let plural = if count == N::from(1) { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// A list in words: "a", "a and b", "a, b and c".
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// As [`listed`], but a long list is cut short: "a, b, … or 990 more".
pub(crate) fn some_of(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    const LONGEST: usize = 30;
    const SHOWN_OF_MORE: usize = 10;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(LONGEST).map(|item| clipped(item, 130)).collect();
    let rest = items.count();
    if rest > 0 {
        shown.truncate(SHOWN_OF_MORE);
        shown.push(format!("{} more", rest + LONGEST - SHOWN_OF_MORE));
    }
    listed(shown, conjunction)
}

/// The first `longest` characters of `text`, with an ellipsis if there are more.
pub(crate) fn clipped(text: impl Display, longest: usize) -> String {
    let text = text.to_string();
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Derives serde and JSON Schema from `FromStr` and `Display`. `$format` is the schema's `format`.
#[macro_export]
macro_rules! text_type {
    ($name:ident, $format:literal) => {
        const _: () = {
            use $crate::macro_support::{schemars, serde};

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    to.collect_str(self)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    let text = <String as serde::Deserialize>::deserialize(from)?;
                    text.parse().map_err(serde::de::Error::custom)
                }
            }

            impl schemars::JsonSchema for $name {
                fn schema_name() -> std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    schemars::json_schema!({ "type": "string", "format": $format })
                }
            }
        };
    };
}
