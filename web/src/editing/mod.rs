//! What the editor works out: a form from a schema, a schedule from a few choices, and one
//! manifest from two people's edits.
//!
//! The manifest is edited in place as JSON, so whatever no control touches stays as it was. The
//! console validates nothing itself: it shows the server's findings.

pub mod condition;
pub mod definition;
mod findings;
pub mod patch;
pub mod player_list;
pub mod pointer;
mod rebase;
pub mod recurrence;
pub mod schedule;
mod shape;
pub mod typed;
mod working_copy;

pub use findings::FormFinding;
use manifests::Id;
pub use rebase::rebase_edit;
use serde_json::{Value, json};
pub use shape::{Control, Member, Shape, Source, choice_label};
pub use working_copy::{Clash, WorkingCopy};

/// "double-xp-weekend" for "Double XP Weekend!". Accents are dropped if `name` is in decomposed
/// form (NFD).
pub fn id_from(name: &str) -> String {
    let silent = |character| matches!(character, '\u{300}'..='\u{36f}' | '\'' | '’');
    let name = name.replace(silent, "").to_ascii_lowercase();
    let words =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut id = words.collect::<Vec<_>>().join("-");
    id.truncate(Id::LONGEST);
    id
}

/// What an environment's settings start as. Their id is the same wherever they are first needed, so
/// that promoting them edits the other environment's, and does not add a second.
pub fn first_settings() -> Value {
    json!({ "kind": "settings", "id": "settings", "name": "Settings", "spec": {} })
}

#[cfg(test)]
mod tests;
