//! The text that audiences share is the text that each would get by itself.

use std::sync::Arc;

use almanac_projections::{Compiled, Environment, Stock};
use manifests::sample::large_game;
use manifests::{Language, Viewpoint};
use serde_json::{Value, json};

use crate::support::{instant, released};

const NOON: &str = "2027-03-02T12:00Z";

/// A large game's shape, and manifests whose text is awkward to cut.
fn game() -> Environment {
    let translations = json!({ "de": { "name": "\"},\"fr\":{" }, "pt": { "name": "Chapéu" }, "pt-BR": { "name": "Boné" }, "pt-PT": {} });
    let mut manifests = large_game(200, 3);
    manifests.extend([
        json!({ "kind": "mode", "id": "a", "name": "\"manifests\":{}", "translations": translations, "notes": "For staff",
                "params": { "translations": { "de": 1.0 } }, "spec": { "cabinet": true, "requiresOnline": true } }),
        json!({ "kind": "theme", "id": "a", "name": "A", "translations": {},
                "schedule": { "type": "once", "zone": "UTC", "start": "2027-03-01T00:00" } }),
    ]);
    released(&manifests.into())
}

#[test]
fn the_shared_text_is_the_canonical_form_of_every_edition() {
    let game = game();
    let at = instant(NOON);
    let stock = Arc::new(Stock::new(&game, at, None));
    let viewpoints = json!([{}, { "platform": "platform-1" }, { "platform": "platform-2", "region": "region-3" }, { "target": "ArcadeCabinet" }]);
    for viewpoint in serde_json::from_value::<Vec<Viewpoint>>(viewpoints).unwrap() {
        for tag in [None, Some("de"), Some("ja-JP"), Some("pt-br"), Some("sv")] {
            let language: Option<Language> = tag.map(|tag| tag.parse().unwrap());
            let shared =
                Compiled::from_stock(stock.clone(), &game, at, &viewpoint, language.as_ref());
            let alone =
                Compiled::alone(&game, at, &viewpoint, language.as_ref()).to_snapshot().to_json();
            assert!(shared.to_json() == alone, "{viewpoint}, {tag:?}");
            assert!(Arc::new(shared).into_chunks().collect::<String>() == alone);
        }
    }
}

#[test]
fn a_language_keeps_its_own_translation_and_those_that_it_falls_back_to() {
    let game = game();
    let kept = |tag: &str| {
        let compiled = Compiled::alone(
            &game,
            instant(NOON),
            &Viewpoint::default(),
            Some(&tag.parse().unwrap()),
        );
        let snapshot: Value = compiled.to_json().parse().unwrap();
        assert_eq!(snapshot["language"], tag);
        let mode = &snapshot["manifests"]["mode/a"];
        assert_eq!(mode["params"], json!({ "translations": { "de": 1 } }));
        mode["translations"].as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        ["pt-br", "pt", "pt-AO", "de-CH", "den", "sv"].map(kept),
        ["pt pt-BR", "pt", "pt", "de", "", ""]
    );
}
