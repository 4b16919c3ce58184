//! Ids for what a file holds. They depend on the file's own id or name alone, so importing a file
//! again updates what it made the first time.

use manifests::{Digest, Id};

/// The file's own id where that is valid. Otherwise its readable part, with a hash of the whole so
/// that two that differ stay different.
pub fn from_foreign(id: &str) -> String {
    if id.parse::<Id>().is_ok() {
        return id.into();
    }
    let readable = from_name(id.split('@').next().unwrap_or_default());
    format!("{readable}-{}", Digest::of(id).short())
}

/// Makes an id of a name: "Fête d'été!" gives `fete-d-ete`.
pub fn from_name(name: &str) -> String {
    const LONGEST: usize = 100;
    let ascii =
        deunicode::deunicode(&name[..name.floor_char_boundary(4 * LONGEST)]).to_ascii_lowercase();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut id = words.collect::<Vec<_>>().join("-");
    id.truncate(LONGEST);
    if id.is_empty() { Digest::of(name).short() } else { id.trim_end_matches('-').into() }
}

/// Keeps `text` if it is a valid id, and otherwise makes an id of it as a name.
pub fn from_id_or_name(text: &str) -> String {
    text.parse::<Id>().map_or_else(|_| from_name(text), |id| id.to_string())
}
