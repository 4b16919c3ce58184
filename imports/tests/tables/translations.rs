//! One language out and back.

use almanac_imports::table::Format;
use almanac_imports::translations::{self, Merged, listing};
use api::{TextFilter, TextState, TextView, TranslationOptions};
use manifests::time::Instant;
use manifests::{Catalogue, Edit, Language};
use serde_json::{Value, json};

use super::catalogue;

fn hat(name: &str) -> Value {
    json!({
        "kind": "item", "id": "hat", "name": name, "description": "For {player}",
        "spec": { "type": "cosmetic" },
    })
}

fn game(hat: Value) -> Catalogue {
    let languages = json!({ "languages": ["de", "fr", "pt", "pt-BR", "es-419", "zh-Hant", "nb"] });
    catalogue(&[json!({ "kind": "settings", "id": "a", "name": "A", "spec": languages }), hat])
}

fn language(tag: &str) -> Language {
    tag.parse().unwrap()
}

fn texts(game: &Catalogue, tag: &str) -> Vec<TextView> {
    let language = language(tag);
    let filter =
        TextFilter { language, only: None, kind: None, reference: None, q: None, change: None };
    listing(game, &filter, Instant::UNIX_EPOCH).collect()
}

fn merged(game: &Catalogue, file: impl AsRef<[u8]>) -> Merged {
    let returned =
        translations::read(file.as_ref(), &TranslationOptions::default(), &game.source_language())
            .unwrap();
    translations::merge(&returned.units, &returned.language(None, game).unwrap(), game)
}

fn after(game: &Catalogue, file: impl AsRef<[u8]>) -> Catalogue {
    game.edited(&Edit { put: merged(game, file).put, ..Edit::default() })
}

#[test]
fn every_format_brings_awkward_text_back_exactly_and_a_second_time_changes_nothing() {
    let game = game(hat("<Hat> & \"cap\"\u{7}"));
    let french = ["=Chapeau\u{a0}!", "Pour {player},\n  <b>«\u{202f}toi\u{202f}»</b> &amp; 🎩"];
    let filled = || {
        let texts = texts(&game, "fr").into_iter().zip(french);
        texts.map(|(text, french)| TextView { translation: Some(french.into()), ..text })
    };
    let [source, target] = ["en", "fr"].map(language);
    let table = translations::table_of(filled(), &source, &target);
    let xliff = translations::xliff_of(filled(), "a/b", &source, &target).into_bytes();
    for file in [xliff, table.write(Format::Csv).unwrap(), table.write(Format::Xlsx).unwrap()] {
        let translated = after(&game, &file);
        let back = texts(&translated, "fr");
        assert_eq!(
            Vec::from_iter(back.iter().map(|text| text.translation.as_deref())),
            french.map(Some)
        );
        assert!(back.iter().all(|text| text.state == TextState::Translated));
        let again = merged(&translated, &file);
        assert!(again.put.is_empty() && again.report.unchanged == 2);
    }
}

#[test]
fn languages_add_up_and_an_empty_cell_deletes_nothing() {
    let game = after(&game(hat("Hat")), "Key,de\nitem/hat#name,Hut");
    let game = after(&game, "Key,Id,English(en),French(fr)\nitem/hat#name,7,Hat,Chapeau");
    let game = after(&game, "Key,de\nitem/hat#name,\nitem/hat#description,Für {player}");
    let expected = json!({
        "de": { "name": "Hut", "description": "Für {player}" }, "fr": { "name": "Chapeau" },
    });
    assert_eq!(game.get(&"item/hat".parse().unwrap()).unwrap().json()["translations"], expected);
}

#[test]
fn a_text_whose_source_changed_meanwhile_comes_in_stale_until_it_is_confirmed() {
    let file = |source: &str, target: &str, state: &str| {
        format!("Key,Source,Translation (de),State\nitem/hat#name,{source},{target},{state}")
    };
    let stale = after(&game(hat("Cap")), file("Hat", "Hut", "translated"));
    assert_eq!(texts(&stale, "de")[0].state, TextState::Stale);
    assert!(merged(&stale, file("Cap", "Hut", "stale")).put.is_empty());
    let confirmed = after(&stale, file("Cap", "Hut", "translated"));
    assert_eq!(texts(&confirmed, "de")[0].state, TextState::Translated);
    assert_eq!(merged(&confirmed, file("Hat", "Zylinder", "")).report.refused, 1);
}

#[test]
fn each_text_that_is_refused_is_named_and_the_rest_goes_on() {
    let game = game(hat("Hat"));
    let long = format!("item/hat#name,{}", "u".repeat(301));
    for (rows, why) in [
        ("item/cap#name,Kappe", "there is no item/cap"),
        ("item/hat#spec/type,Geld", "has no text spec/type"),
        ("hat,Hut", "not the id of a text"),
        ("item/hat#name,Hut\nitem/hat#name,Kappe", "different translations"),
        ("item/hat#name,Hut {x}", "has {x}"),
        (long.as_str(), "301 characters"),
    ] {
        let report =
            merged(&game, format!("Key,de\n{rows}\nitem/hat#description,An {{player}}")).report;
        assert_eq!((report.added, report.refused), (1, rows.lines().count()), "{rows}");
        assert!(
            report.problems[0].place == "row 2" && report.problems[0].message.contains(why),
            "{report:?}"
        );
    }
}

#[test]
fn a_file_goes_only_to_its_own_language() {
    let game = game(hat("Hat"));
    let chosen = |named: &str, asked: Option<&str>| {
        let returned = translations::Returned { languages: vec![named.into()], units: Vec::new() };
        returned.language(asked.map(language).as_ref(), &game).ok().map(|own| own.to_string())
    };
    assert_eq!(chosen("de_DE", None).as_deref(), Some("de"));
    assert_eq!(chosen("pt-br", None).as_deref(), Some("pt-BR"));
    for (named, own) in [("es-MX", "es-419"), ("zh-TW", "zh-Hant"), ("no", "nb"), ("pt-PT", "pt")] {
        assert_eq!(chosen(named, None).as_deref(), Some(own));
    }
    assert_eq!([chosen("zh-CN", None), chosen("es-ES", None)], [None, None]);
    for (named, asked) in
        [("pt-BR", Some("pt")), ("fr", Some("de")), ("ja", None), ("en", Some("en"))]
    {
        assert_eq!(chosen(named, asked), None, "{named}");
    }
}

#[test]
fn what_names_an_embargoed_manifest_is_under_embargo_too() {
    let mut secret = hat("Hat");
    secret["revealAt"] = "2090-01-01T00:00:00Z".into();
    let patch = json!({ "targets": ["item/hat"], "patch": { "name": "Golden hat" } });
    let golden = json!({ "kind": "override", "id": "a", "name": "A", "spec": patch });
    let all = catalogue(&[secret, golden, json!({ "kind": "event", "id": "a", "name": "Gala" })]);
    let (hidden, open): (Vec<_>, Vec<_>) =
        texts(&all, "de").into_iter().partition(|text| text.embargoed);
    assert_eq!((hidden.len(), open.len(), open[0].source.as_str()), (3, 1, "Gala"));
}

#[test]
fn a_table_of_many_languages_gives_the_source_and_the_chosen_one_in_any_order() {
    let file = "Key,Id,Chinese (Traditional),English(en),German (Germany)(de-DE),Portuguese (Brazil),pt\n\
        item/hat#name,7,帽子,Hat,Hut,Boné,Chapéu";
    for (asked, expected) in
        [("zh-Hant", "帽子"), ("de", "Hut"), ("pt-BR", "Boné"), ("pt", "Chapéu")]
    {
        let options =
            TranslationOptions { language: Some(language(asked)), ..TranslationOptions::default() };
        let unit =
            translations::read(file.as_bytes(), &options, &language("en")).unwrap().units.remove(0);
        assert_eq!((unit.source.as_deref(), &*unit.target), (Some("Hat"), expected));
    }
}

#[test]
fn a_row_with_no_id_gets_its_own_translation_after_its_list_has_changed() {
    let schema = json!({ "items": { "type": "string" }, "x-almanac-text": true });
    let game = catalogue(&[
        json!({ "kind": "settings", "id": "a", "name": "A", "spec": { "languages": ["de"] } }),
        json!({ "kind": "configType", "id": "tips", "name": "Tips", "spec": { "schema": schema } }),
        json!({
            "kind": "config", "id": "tips", "name": "Tips",
            "spec": { "type": "tips", "value": ["Hide", "Swim", "Run"] },
        }),
    ]);
    let rows = ["0,Run,Lauf", "1,Jump,Spring", "2,Duck,Bück dich", "3,Hide,Versteck dich"];
    let file = rows
        .iter()
        .fold("Key,Source,de".to_owned(), |file, row| file + "\nconfig/tips#spec/value/" + row);
    assert_eq!(merged(&game, &file).report.refused, 2);
    let back = texts(&after(&game, &file), "de");
    let back: Vec<_> = back.iter().map(|text| text.translation.as_deref()).collect();
    assert_eq!(back, [Some("Versteck dich"), None, Some("Lauf")]);
}
