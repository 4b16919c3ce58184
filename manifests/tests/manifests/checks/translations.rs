use serde_json::json;

use super::{NONE, amended, cosmetic, found, found_by, spec};

#[test]
fn only_the_change_that_makes_a_translation_stale_is_warned() {
    let code = "stale-translation";
    let before = [amended(&cosmetic("hat"), "/translations", json!({ "de": { "name": "Hut" } }))];
    let renamed = amended(&before[0], "/name", "Cap");
    let retranslated = amended(&renamed, "/translations/de/name", "Kappe");
    assert_eq!(found_by(code, &before, &[renamed], &[]), ["item/hat"]);
    assert_eq!(found_by(code, &before, &[retranslated], &[]), NONE);
    assert_eq!(found_by(code, &before, &[amended(&before[0], "/notes", "Tall")], &[]), NONE);
}

#[test]
fn no_language_alters_what_a_game_acts_on() {
    let code = "not-a-text";
    let german = |key: &str| json!({ "de": { "spec": { key: "currency" } } });
    let rare = amended(&cosmetic("hat"), "/spec/rarity", "rare");
    assert_eq!(found(code, &[amended(&rare, "/translations", german("rarity"))]), NONE);
    assert_eq!(found(code, &[amended(&rare, "/translations", german("type"))]), ["item/hat"]);
    let gone = [amended(&rare, "/translations", german("motto"))];
    assert_eq!(found("unused-translation", &gone), ["item/hat"]);

    let patch = json!({ "targets": ["item/hat"], "patch": { "translations": german("type") } });
    assert_eq!(found(code, &[rare, spec("override/a", &patch)]), ["override/a"]);
}

#[test]
fn a_type_cannot_unmark_a_text_that_is_translated() {
    let marking = |is_text: bool| {
        spec(
            "configType/motto",
            &json!({ "schema": { "type": "string", "x-almanac-text": is_text } }),
        )
    };
    let motto = spec("config/a", &json!({ "type": "motto", "value": "Onward, {name}" }));
    let motto =
        amended(&motto, "/translations", json!({ "de": { "spec": { "value": "Vorwärts" } } }));
    let before = [marking(true), motto];
    assert_eq!(found("unfit-translation", &before), ["config/a"]);
    assert_eq!(found_by("not-a-text", &before, &[marking(false)], &[]), ["config/a"]);
}

#[test]
fn rows_with_no_ids_cannot_move_from_under_their_translations() {
    let tips = |sources: [&str; 2], [first, second]: [&str; 2]| {
        let tips = spec("config/tips", &json!({ "type": "tips", "value": sources }));
        let german = json!({ "de": { "spec": { "value/0": first, "value/1": second } } });
        amended(&tips, "/translations", german)
    };
    let schema = json!({ "items": { "type": "string" }, "x-almanac-text": true });
    let before = [
        spec("configType/tips", &json!({ "schema": schema })),
        tips(["Run", "Hide"], ["Lauf", "Duck dich"]),
    ];
    let refused = |edited| found_by("misplaced-translation", &before, &[edited], &[]);
    assert_eq!(refused(tips(["Hide", "Run"], ["Lauf", "Duck dich"])), ["config/tips"]);
    assert_eq!(refused(tips(["Hide", "Run"], ["Duck dich", "Lauf"])), NONE);
    assert_eq!(refused(tips(["Run fast", "Hide"], ["Lauf", "Duck dich"])), NONE);
}

#[test]
fn a_change_is_warned_only_of_the_gaps_that_it_makes() {
    let french = amended(&cosmetic("hat"), "/translations", json!({ "fr": { "name": "Chapeau" } }));
    let before = [spec("settings/a", &json!({ "languages": ["de", "fr", "ja"] })), french.clone()];
    let warned = |edited| found_by("missing-translation", &before, &[edited], &[]);
    assert_eq!(warned(amended(&french, "/translations/de", json!({ "name": "Hut" }))), NONE);
    assert_eq!(warned(amended(&french, "/notes", "Tall")), NONE);
    assert_eq!(warned(amended(&french, "/description", "Tall")), ["item/hat"]);
    assert_eq!(warned(cosmetic("hat")), ["item/hat"]);
}
