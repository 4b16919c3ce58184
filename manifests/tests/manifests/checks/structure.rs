//! Manifests fit together.

use super::*;

#[test]
fn missing_reference() {
    let code = "missing-reference";
    let theme = spec("theme/winter", &json!({ "items": ["hat"] }));
    let both = [theme.clone(), cosmetic("hat")];
    assert_eq!(found(code, &[theme, cosmetic("Hat")]), ["theme/winter"]);
    assert_eq!(found(code, &both), NONE);
    assert_eq!(found_by(code, &both, &[], &["item/hat"]), ["theme/winter"]);
    assert_eq!(found_by(code, &both, &[], &["item/hat", "theme/winter"]), NONE);
    assert_eq!(found_by(code, &both, &[], &["item/cap"]), ["item/cap"]);
}

#[test]
fn an_old_fault_counts_only_against_a_change_that_touches_it() {
    let broken = [spec("theme/winter", &json!({ "items": ["hat"] }))];
    assert_eq!(found_by("missing-reference", &broken, &[cosmetic("cap")], &[]), NONE);
    assert_eq!(found_by("missing-reference", &broken, &broken, &[]), ["theme/winter"]);
}

#[test]
fn id_clash() {
    assert_eq!(found_by("id-clash", &[cosmetic("hat")], &[cosmetic("HAT")], &[]), ["item/hat"]);
    assert_eq!(found_by("id-clash", &[cosmetic("hat")], &[cosmetic("HAT")], &["item/hat"]), NONE);
}

#[test]
fn missing_feature() {
    let mode = spec("mode/breach", &json!({ "features": ["NoRetry"] }));
    let ruleset = |feature| {
        spec("signatureMode/a", &json!({ "baseModeId": "breach", "requiredFeatures": [feature] }))
    };
    assert_eq!(found("missing-feature", &[mode.clone(), ruleset("Horde")]), ["signatureMode/a"]);
    assert_eq!(found("missing-feature", &[mode, ruleset("NoRetry")]), NONE);
}

#[test]
fn undeclared_and_duplicate_settings() {
    let settings =
        spec("settings/a", &json!({ "platforms": ["pc"], "regions": ["eu"], "cells": ["duel"] }));
    let hat = |pointer, value| [settings.clone(), amended(&cosmetic("hat"), pointer, value)];
    for (pointer, wrong, right) in [
        ("/audience", json!({ "platforms": ["PC"] }), json!({ "platforms": ["pc"] })),
        ("/audience", json!({ "regions": ["eu", "na"] }), json!({ "regions": ["eu"] })),
        ("/spec/cell", json!("coop"), json!("duel")),
    ] {
        assert_eq!(found("undeclared", &hat(pointer, wrong)), ["item/hat"]);
        assert_eq!(found("undeclared", &hat(pointer, right)), NONE);
    }
    let in_use = hat("/audience", json!({ "platforms": ["pc"] }));
    let renamed = amended(&settings, "/spec/platforms", json!(["steam"]));
    assert_eq!(found_by("undeclared", &in_use, &[renamed], &[]), ["item/hat"]);

    let second = [spec("settings/b", &json!({}))];
    assert_eq!(found_by("duplicate-settings", &in_use, &second, &[]), ["settings/b"]);
    assert_eq!(found_by("duplicate-settings", &in_use, &second, &["settings/a"]), NONE);
}

fn following(id: &str, to: &str) -> Manifest {
    let schedule = json!({ "type": "relative", "to": to, "startDay": 1 });
    manifest(&format!("event/{id}"), json!({ "schedule": schedule }))
}

#[test]
fn a_schedule_hangs_on_one_window_and_not_on_itself() {
    let circle = [following("a", "event/b"), following("b", "event/a"), following("c", "event/a")];
    assert_eq!(found("schedule-cycle", &circle), ["event/a", "event/b"]);
    assert_eq!(found("unusable-anchor", &circle), ["event/c"]);

    let root = timed("event/root", "2027-03-01T00:00", "P1D", &json!({}));
    let also = json!([{ "start": "2027-04-01T00:00", "end": "2027-04-02T00:00" }]);
    let on = |root: Manifest| [root, following("a", "event/root")];
    assert_eq!(found("unusable-anchor", &on(amended(&root, "/schedule/also", also))), ["event/a"]);
    assert_eq!(
        found("unusable-anchor", &on(amended(&root, "/schedule", Value::Null))),
        ["event/a"]
    );
    assert_eq!(all_found_by(&[], &on(root), &[]), []);
}

#[test]
fn a_chain_of_thousands_of_relative_schedules_is_placed() {
    let mut chain = vec![timed("event/0", "2027-03-01T00:00", "P1D", &json!({}))];
    chain.extend((1..3000).map(|n| following(&n.to_string(), &format!("event/{}", n - 1))));
    assert_eq!(all_found_by(&[], &chain, &[]), []);
}

#[test]
fn rotation_member() {
    let shop =
        timed("rotation/shop", "2027-03-01T00:00", "P1D", &json!({ "slots": [["event/a"]] }));
    let scheduled = timed("event/a", "2027-03-01T00:00", "P1D", &json!({}));
    assert_eq!(found("rotation-member", &[shop.clone(), scheduled]), ["rotation/shop"]);
    assert_eq!(found("rotation-member", &[shop, spec("event/a", &json!({}))]), NONE);
}

#[test]
fn a_config_is_checked_against_its_type_and_its_references_are_followed() {
    let drop = json!({
        "type": "object", "additionalProperties": false,
        "properties": { "item": { "type": "string", "format": "almanac-ref" }, "weight": { "type": "integer", "minimum": 1 } },
    });
    let schema =
        json!({ "type": "array", "items": { "$ref": "#/$defs/drop" }, "$defs": { "drop": drop } });
    let known = [spec("configType/loot", &json!({ "schema": schema })), cosmetic("hat")];
    let table = |drop: Value| [spec("config/chest", &json!({ "type": "loot", "value": [drop] }))];
    let said = |drop| {
        all_found_by(&known, &table(drop), &[])
            .iter()
            .map(|finding| format!("{} {finding}", finding.code))
            .collect::<Vec<_>>()
    };

    assert_eq!(said(json!({ "item": "item/hat", "weight": 1 })), NONE);
    assert_eq!(
        said(json!({ "weight": 0 })),
        ["invalid-config config/chest at /spec/value/0/weight: expected 1 or more, found 0"]
    );
    assert!(said(json!({ "weight": null }))[0].ends_with("expected a whole number, found null"));
    assert!(said(json!({ "wieght": 1 }))[0].ends_with("did you mean \"weight\"?"));
    assert!(
        said(json!({ "item": "item/cap" }))[0]
            .starts_with("missing-reference config/chest at /spec/value/0/item")
    );

    let published = [&known[..], &table(json!({ "item": "item/hat" }))].concat();
    let stricter = [spec("configType/loot", &json!({ "schema": { "maxItems": 0 } }))];
    assert_eq!(found_by("invalid-config", &published, &stricter, &[]), ["config/chest"]);
    assert_eq!(found_by("missing-reference", &published, &[], &["item/hat"]), ["config/chest"]);
}

#[test]
fn a_rotation_has_a_bounded_number_of_windows() {
    let every = |line: &str| {
        let schedule = json!({ "type": "cron", "zone": "UTC", "cron": line, "duration": "PT5M", "from": "2027-01-01T00:00" });
        [manifest("rotation/a", json!({ "schedule": schedule, "spec": { "slots": [[]] } }))]
    };
    assert_eq!(found("too-many-windows", &every("*/30 * * * *")), ["rotation/a"]);
    assert_eq!(found("too-many-windows", &every("0 * * * *")), NONE);
}

#[test]
fn missing_translation() {
    let code = "missing-translation";
    let french = amended(&cosmetic("hat"), "/translations", json!({ "fr": { "name": "Chapeau" } }));
    assert_eq!(found(code, &[french.clone(), cosmetic("cap")]), ["item/cap"]);
    assert_eq!(found(code, &[french.clone(), spec("event/a", &json!({}))]), NONE);
    assert_eq!(found(code, &[amended(&french, "/description", "Tall")]), ["item/hat"]);
    let speaking =
        |language| [spec("settings/a", &json!({ "languages": [language] })), french.clone()];
    assert_eq!(found(code, &speaking("de")), ["item/hat"]);
    assert_eq!(found(code, &speaking("fr")), NONE);
}
