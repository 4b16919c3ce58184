//! Ids and names for copies.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::{Catalogue, Id, Kind, Manifest, Ref};

/// Makes `copy` name the copies where `source` names their sources. `ids` has the id of each copy, by
/// its source.
pub fn rewire(
    catalogue: &Catalogue,
    source: &Manifest,
    copy: &mut Value,
    ids: &BTreeMap<&Ref, String>,
) {
    for link in catalogue.links(source) {
        if let (Some(id), Some(Value::String(text))) =
            (ids.get(&link.target), copy.pointer_mut(&link.path))
        {
            *text =
                if text.contains('/') { format!("{}/{id}", link.target.kind) } else { id.clone() };
        }
    }
}

/// `name` with the new season in place of the old one, or `None` if it does not mention the old
/// one. "Season 2: Cold Front" may be mentioned in full, or as "Season 2" or "Cold Front".
pub fn renamed(name: &str, old_season: &str, new_season: &str) -> Option<String> {
    let mentions = [old_season].into_iter().chain(old_season.split(':').map(str::trim));
    mentions.filter(|mention| !mention.is_empty()).find_map(|mention| {
        name.match_indices(mention).find_map(|(at, _)| {
            let before = &name[..at];
            let after = &name[at + mention.len()..];
            let is_part_of_a_word =
                before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            (!is_part_of_a_word).then(|| format!("{before}{new_season}{after}"))
        })
    })
}

/// Appends the season, as in "Patch Party (Season 4)". The name is cut so that the result is not
/// too long.
pub fn marked(name: &str, season: &str) -> String {
    const LONGEST: usize = 300;
    let room = LONGEST.saturating_sub(season.chars().count() + " ()".len());
    format!("{} ({season})", name.chars().take(room).collect::<String>())
}

/// The ids in use, in lower case.
pub struct Ids(HashSet<(Kind, String)>);

impl Ids {
    pub fn of(catalogue: &Catalogue) -> Self {
        Self(
            catalogue
                .manifests()
                .map(|manifest| {
                    (manifest.kind(), manifest.reference.id.as_str().to_ascii_lowercase())
                })
                .collect(),
        )
    }

    pub fn take(&mut self, kind: Kind, id: &str) -> bool {
        self.0.insert((kind, id.to_ascii_lowercase()))
    }

    /// Takes the id `like`, or if that is in use, the first free id that counts on from it.
    pub fn free(&mut self, kind: Kind, like: &str) -> String {
        let mut id: String = like.chars().take(Id::LONGEST - 8).collect();
        while !self.take(kind, &id) {
            id = counted_on(&id).replace(' ', "-");
        }
        id
    }
}

/// The next name in a sequence: "season-10" after "season-09", and "Frost 2" after "Frost".
pub fn counted_on(text: &str) -> String {
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let (before, digits) =
        text[..end].split_at(text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match digits.parse::<u32>() {
        Ok(number) => format!(
            "{before}{:0width$}{}",
            u64::from(number) + 1,
            &text[end..],
            width = digits.len()
        ),
        Err(_) => format!("{text} 2"),
    }
}
