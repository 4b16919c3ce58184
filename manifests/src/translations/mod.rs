//! What players read, in their own language.
//!
//! A text is known by its key, which is its path in the manifest: `name`, or `spec/ranks/gold/name`.
//! Its translations are in the `translations` of its **holder**, which is the manifest, or the patch
//! of an override or a variant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

mod choosing;
mod keys;
mod language;
mod patches;
mod rows;
mod staleness;
mod texts;

pub(crate) use choosing::has_spec_texts;
pub use choosing::{settle, translate};
pub use keys::{Translated, translated};
pub use language::Language;
pub(crate) use patches::{forget_patched_texts, outdated_names};
pub use rows::{LeftBehind, column_of, follow_rows, left_behind};
pub use staleness::{MARKS, Origins, is_confirmed, mark};
pub use texts::{Text, TextFinder};

/// The texts that every kind has.
const NAMES: [&str; 2] = ["name", "description"];

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Translation {
    #[schemars(length(min = 1, max = 300))]
    pub name: Option<String>,
    #[schemars(length(max = 20_000))]
    pub description: Option<String>,
    /// The texts of the spec, each by its path there, such as `body` or `ranks/gold/name`. A row of a
    /// list goes by its `id` if all the rows have one, and otherwise by its place, from 0.
    #[serde(default)]
    pub spec: BTreeMap<String, String>,
}
