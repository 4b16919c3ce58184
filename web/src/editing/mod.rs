//! What the editor works out: a form from a schema, a schedule from a few choices, and one
//! manifest from two people's edits.
//!
//! The manifest is edited in place as JSON, so whatever no control touches stays as it was. The
//! console validates nothing itself: it shows the server's findings.

pub mod definition;
pub mod pointer;
pub mod recurrence;
mod remarks;
pub mod schedule;
mod shape;
mod step;
pub mod typed;
mod work;

use manifests::Id;
pub use remarks::Remark;
pub use shape::{Control, Member, Shape, Source, choice_label};
pub use step::step_over;
pub use work::{Clash, Work};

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

#[cfg(test)]
mod tests;
