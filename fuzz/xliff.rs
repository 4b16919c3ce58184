//! Translations as they come back, in XLIFF or a table, and their merge.
#![no_main]

use std::sync::LazyLock;

use api::TranslationOptions;
use imports::translations;
use manifests::{Catalogue, Edit, Language};
use serde_json::json;

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let hat = json!({
        "kind": "item", "id": "hat", "name": "Hat", "description": "For {player}. It is tall.",
        "spec": { "type": "cosmetic", "rarity": "rare" },
    });
    let put = vec![manifests::read::manifest(&hat).expect("the hat is valid")];
    Catalogue::default().edited(&Edit { put, ..Edit::default() })
});

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(returned) =
        translations::read(file, &TranslationOptions::default(), &Language::english())
    {
        let german = "de".parse().expect("any text is a language");
        let put = translations::merge(&returned.units, &german, &CATALOGUE).put;
        let after = CATALOGUE.edited(&Edit { put, ..Edit::default() });
        let again = translations::merge(&returned.units, &german, &after);
        assert!(again.put.is_empty(), "a second import changes nothing");
    }
});
