//! Which texts a manifest has, what a language makes of them, and when a translation is stale.

use almanac_manifests::translations::{TextFinder, follow_rows, mark, translate, translated};
use almanac_manifests::{Catalogue, Manifest, merge, read};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, manifest};

fn dialogue() -> [Manifest; 2] {
    let schema = json!({
        "$defs": { "line": { "type": "string", "maxLength": 9, "x-almanac-text": true } },
        "properties": {
            "rows": { "items": { "properties": { "say": { "$ref": "#/$defs/line" } } } },
            "byMood": { "additionalProperties": { "$ref": "#/$defs/line" } },
            "tips": { "items": { "type": "string" }, "x-almanac-text": true },
            "prize": { "type": "string", "enum": ["gold"], "x-almanac-text": true },
        },
    });
    let value = json!({
        "rows": [{ "id": "z", "say": "Hello" }, { "id": "a", "say": "Bye" }],
        "byMood": { "sad/tired": "Oh" }, "tips": ["Run", " "], "prize": "gold", "asset": "a.png",
    });
    [
        manifest("configType/talk", json!({ "spec": { "schema": schema } })),
        manifest("config/guard", json!({ "spec": { "type": "talk", "value": value } })),
    ]
}

fn keys(all: &Catalogue, manifest: &Manifest) -> Vec<String> {
    TextFinder::new(all).texts(manifest.json()).into_iter().map(|text| text.key).collect()
}

#[test]
fn a_configs_texts_are_found_through_references_lists_and_maps() {
    let written = dialogue();
    let all = catalogue(&written);
    let expected = ["byMood/sad~1tired", "rows/z/say", "rows/a/say", "tips/0"];
    assert_eq!(keys(&all, &written[1]), expected.map(|key| format!("spec/value/{key}")));

    let patch =
        json!({ "name": "For staff", "spec": { "value": { "tips": ["Walk"], "asset": "b" } } });
    let variants = json!([
        { "id": "a", "weight": 1 },
        { "id": "b", "weight": 1, "overrides": [{ "targets": ["config/guard"], "patch": patch }] },
    ]);
    let test = manifest("experiment/test", json!({ "spec": { "variants": variants } }));
    assert_eq!(keys(&all, &test), ["spec/variants/b/overrides/0/patch/spec/value/tips/0"]);
}

#[test]
fn a_translation_follows_its_row_when_the_list_is_reordered() {
    let written = dialogue();
    let all = catalogue(&written);
    let mut json = written[1].json().clone();
    let hello = TextFinder::new(&all).texts(&json).swap_remove(1);
    assert_eq!(hello.longest, Some(9));
    hello.set(&mut json, "de", "Hallo");
    json["spec"]["value"]["rows"].as_array_mut().unwrap().reverse();
    translate(&mut json, &"de-AT".parse().unwrap());
    let rows = json!([{ "id": "a", "say": "Bye" }, { "id": "z", "say": "Hallo" }]);
    assert_eq!(json["spec"]["value"]["rows"], rows);
}

#[test]
fn placeholders_must_be_those_of_the_source() {
    let source = "{who} has {count, plural, one {coin} other {coins}}";
    let event = manifest("event/a", json!({ "name": source }));
    let name = TextFinder::new(&Catalogue::default()).texts(event.json()).remove(0);
    assert_eq!(name.fault("{count, plural, other {Münzen}} für {who}"), None);
    assert_eq!(name.fault("{wer} hat {count}").unwrap(), "the translation lacks {who}");
    assert!(name.fault("{who} {count} {more}").unwrap().contains("has {more}"));
    assert!(name.fault("{who} {count").unwrap().contains("not paired"));
}

fn hat(name: &str, german: &str) -> Value {
    json!({
        "kind": "item", "id": "hat", "name": name, "spec": { "type": "cosmetic" },
        "translations": { "de": { "name": german } },
    })
}

/// Whether the hat's one translation is stale after each of `versions` is released in turn.
fn staleness(versions: &[Value]) -> Vec<bool> {
    let mut all = Catalogue::default();
    let release = |version: &Value| {
        let hat = read::manifest(version).unwrap();
        all = all.edited(&edit(&all, std::slice::from_ref(&hat), &[]));
        all.origins.is_stale(&hat, &translated(hat.json())[0])
    };
    versions.iter().map(release).collect()
}

#[test]
fn a_translation_is_stale_until_it_is_rewritten_or_its_source_comes_back() {
    let names = [
        ("Hat", "Hut"),
        ("Cap", "Hut"),
        ("Fez", "Hut"),
        ("Hat", "Hut"),
        ("Cap", "Hut"),
        ("Cap", "Kappe"),
    ];
    let versions = names.map(|(name, german)| hat(name, german));
    assert_eq!(staleness(&versions), [false, true, true, false, true, false]);
}

#[test]
fn a_mark_confirms_travels_with_its_manifest_and_is_not_delivered() {
    let marked = |name: &str, german: &str| {
        let mut hat = hat(name, german);
        mark(&mut hat, "de", "name", "Cap", "Hut");
        hat
    };
    // A file that lacks the mark does not undo the confirmation.
    let versions = [hat("Hat", "Hut"), hat("Cap", "Hut"), marked("Cap", "Hut"), hat("Cap", "Hut")];
    assert_eq!(staleness(&versions), [false, true, false, false]);
    assert_eq!(staleness(&[marked("Fez", "Hut"), marked("Fez", "Fes")]), [true, false]);
    assert_eq!(read::manifest(&marked("Cap", "Hut")).unwrap().delivered(), hat("Cap", "Hut"));
}

#[test]
fn a_stale_translation_is_stale_where_it_is_promoted_and_is_promoted_once() {
    let released = |all: Catalogue, version: Value| {
        all.edited(&edit(&all, &[read::manifest(&version).unwrap()], &[]))
    };
    let dev =
        [hat("Hat", "Hut"), hat("Cap", "Hut")].into_iter().fold(Catalogue::default(), released);
    let promotion = |to: &Catalogue| to.keeping_staleness(&dev, to.edit_towards(&dev, dev.refs()));
    let prod = Catalogue::default().edited(&promotion(&Catalogue::default()));
    let promoted = prod.manifests().next().unwrap();
    assert!(prod.origins.is_stale(promoted, &translated(promoted.json())[0]));
    assert!(promotion(&prod).put.is_empty());
}

/// A config of tips, one for each letter of `sources`, with a German one for each letter of `german`.
fn tips(sources: &str, german: &str) -> Value {
    let value: Vec<_> = sources.chars().map(String::from).collect();
    let mut tips = json!({
        "kind": "config", "id": "tips", "name": "Tips", "spec": { "type": "tips", "value": value },
    });
    for (place, letter) in german.chars().enumerate().filter(|(_, letter)| *letter != '_') {
        tips["translations"]["de"]["spec"][format!("value/{place}")] = letter.to_string().into();
    }
    tips
}

#[test]
fn translations_follow_rows_that_have_no_ids() {
    for (before, german, after, expected) in [
        ("ABC", "abc", "CAB", "cab"),
        ("ABC", "abc", "BC", "bc"),
        ("AB", "ab", "NAB", "_ab"),
        ("AB", "a_", "B", ""),
        ("AB", "ab", "A", "a"),
        // Rewording a row moves nothing, even if it now reads as another does.
        ("AB", "ab", "NB", "ab"),
        ("AB", "ab", "BB", "ab"),
    ] {
        let mut edited = tips(after, german);
        follow_rows(&tips(before, german), &mut edited);
        assert_eq!(edited, tips(after, expected), "{before} to {after}");
    }
}

#[test]
fn one_persons_translations_follow_anothers_reordering() {
    let [base, translated, reordered] = [tips("AB", ""), tips("AB", "ab"), tips("BA", "")];
    for (mine, theirs) in [(&translated, &reordered), (&reordered, &translated)] {
        assert_eq!(merge::merge(&base, mine, theirs).value, tips("BA", "ba"));
    }
}

#[test]
fn a_stale_translation_stays_stale_when_its_row_moves() {
    assert_eq!(
        staleness(&[tips("AB", "ab"), tips("AN", "ab"), tips("NA", "ba")]),
        [false, false, true]
    );
}
