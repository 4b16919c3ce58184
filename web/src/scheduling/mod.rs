//! The schedule form's fields, and the manifest that they stand for.
//!
//! Fields hold text as it was typed. The server judges it, so its findings are the only rules.

mod event;
mod timing;

pub use event::EventFields;
use manifests::Id;
use serde_json::{Map, Value};
pub use timing::{Repeat, Timing, UNITS, WEEKDAYS};

/// "double-xp-weekend" for "Double XP Weekend!". Accents must come decomposed to be dropped.
pub fn id_from(name: &str) -> String {
    let silent = |character| matches!(character, '\u{300}'..='\u{36f}' | '\'' | '’');
    let name = name.replace(silent, "").to_ascii_lowercase();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut id = words.collect::<Vec<_>>().join("-");
    id.truncate(Id::LONGEST);
    id
}

/// An empty field is an absent one.
fn set_text(fields: &mut Map<String, Value>, key: &str, text: &str) {
    match text.trim() {
        "" => fields.remove(key),
        text => fields.insert(key.into(), text.into()),
    };
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_the_names_words_in_lower_case() {
        assert_eq!(id_from("  Double XP: New Year’s Eve! "), "double-xp-new-years-eve");
        assert_eq!(id_from("Cafe\u{301}s"), "cafes");
        assert!(id_from(&"long ".repeat(60)).parse::<Id>().is_ok());
    }
}
