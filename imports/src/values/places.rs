//! Regions and stores, as people name them in a heading.

use std::collections::HashMap;
use std::sync::LazyLock;

use iso_currency::Country;
use manifests::Id;
use manifests::kinds::{STORES, store_key};

use super::key;
use crate::ids;

/// The everyday names of countries whose names in ISO 3166 are not that.
const COUNTRIES: [(&str, &str); 13] = [
    ("brasil", "BR"),
    ("czechia", "CZ"),
    ("korea", "KR"),
    ("russia", "RU"),
    ("southkorea", "KR"),
    ("taiwan", "TW"),
    ("turkiye", "TR"),
    ("uae", "AE"),
    ("uk", "GB"),
    ("unitedkingdom", "GB"),
    ("unitedstates", "US"),
    ("us", "US"),
    ("usa", "US"),
];

/// Parts of the world, each with its short and its long name.
const AREAS: [[&str; 2]; 8] = [
    ["apac", "asiapacific"],
    ["asia", "asia"],
    ["cis", "cis"],
    ["eu", "europe"],
    ["latam", "latinamerica"],
    ["mena", "middleeast"],
    ["na", "northamerica"],
    ["oce", "oceania"],
];

/// Stores that sell games, and whose reports Almanac does not read.
const OTHER_STORES: [&str; 6] = ["amazon", "epic", "gog", "nintendo", "playstation", "xbox"];

/// The id of the region that `text` names: one of `declared`, by any of its names, or else a country
/// or a part of the world as it is written. A country's code counts only if `may_be_a_code`.
pub fn region(text: &str, declared: &[Id], may_be_a_code: bool) -> Option<String> {
    let word = Some(key(text)).filter(|word| !word.is_empty())?;
    if let Some(own) = declared.iter().find(|id| key(id.as_str()) == word) {
        return Some(own.to_string());
    }
    let place = place(&word).filter(|_| may_be_a_code || is_a_name(&word))?;
    let own = declared.iter().find(|id| self::place(&key(id.as_str())).as_ref() == Some(&place));
    Some(own.map_or_else(|| ids::from_name(text), Id::to_string))
}

/// The key of the store that `text` names.
pub fn store(text: &str) -> Option<&'static str> {
    let word = match key(text).as_str() {
        "psn" => "playstation".to_string(),
        "eshop" => "nintendo".to_string(),
        word => word.to_string(),
    };
    let known = if word == "android" { "googlePlay" } else { store_key(text) };
    let read = STORES.iter().map(|store| store.key).find(|own| *own == known);
    read.or_else(|| OTHER_STORES.into_iter().find(|own| *own == word))
}

fn is_a_name(word: &str) -> bool {
    countries().contains_key(word) || AREAS.as_flattened().contains(&word)
}

/// A text that is the same for all the names of one place.
fn place(word: &str) -> Option<String> {
    if let Some([short, _]) = AREAS.iter().find(|names| names.contains(&word)) {
        return Some((*short).into());
    }
    let code = word.to_uppercase();
    let is_a_code = code.len() == 2 && code.parse::<Country>().is_ok();
    countries().get(word).cloned().or(is_a_code.then_some(code))
}

/// Each country's code, by its name.
fn countries() -> &'static HashMap<String, String> {
    static BY_NAME: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
        let codes = ('A'..='Z').flat_map(|one| ('A'..='Z').map(move |two| format!("{one}{two}")));
        let named =
            codes.filter_map(|code| Some((key(code.parse::<Country>().ok()?.name()), code)));
        named.chain(COUNTRIES.map(|(name, code)| (name.to_string(), code.to_string()))).collect()
    });
    &BY_NAME
}
