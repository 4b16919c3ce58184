//! Codes, and who gets a gift. The SDKs' cases have more of the rule.

use almanac_manifests::answer::Recipient;
use almanac_manifests::kinds::{Code, CodeId};
use almanac_manifests::rules::{CatalogueAt, Claim, Unclaimable};
use almanac_manifests::{Catalogue, Player, Ref, read};
use serde_json::{Value, json};

use crate::support::{catalogue, instant, manifest, once, written};

const ID: CodeId = CodeId(27);

fn code(typed: &str) -> Code {
    typed.parse().unwrap()
}

fn with_a_gift(mut fields: Value) -> Catalogue {
    fields["spec"]["rewards"] = json!([{ "item": "gems", "quantity": 300 }, { "item": "cape" }]);
    let item = |reference| manifest(reference, json!({ "spec": { "type": "cosmetic" } }));
    catalogue(&[item("item/gems"), item("item/cape"), manifest("gift/g", fields)])
}

fn view(catalogue: &Catalogue) -> CatalogueAt<'_> {
    CatalogueAt::new(catalogue, instant("2027-03-01T12:00Z"))
}

fn claim(view: &CatalogueAt) -> Claim {
    Claim::of(&"g".parse().unwrap(), view)
}

#[test]
fn case_spaces_and_dashes_do_not_matter_and_a_weak_code_is_refused_unquoted() {
    for typed in ["winter27", " Winter 27\n", "WIN–TER-27", "ｗｉｎｔｅｒ２７"] {
        assert_eq!(code(typed).key(), "WINTER27");
    }
    for weak in ["SNOW27", "S-N-O-W-2-7", "20270301", "ABABABABAB", "WINTER_27", &"AB12".repeat(17)]
    {
        let why = weak.parse::<Code>().unwrap_err().to_string();
        assert!(!why.contains(weak), "{why}");
    }
    let generated = Code::generated(0x9e37_79b9_7f4a_7c15);
    assert_eq!(code(generated.shown()).key(), generated.key());
    assert!(!format!("{generated:?}").contains(generated.shown()));
}

#[test]
fn any_text_of_a_manifest_can_give_a_code_away() {
    for (fields, field) in [
        (json!({ "id": "winter27" }), Some("id")),
        (json!({ "name": "The Winter '27 gift" }), Some("name")),
        (json!({ "params": { "winter-27": true } }), Some("params")),
        (json!({ "translations": { "de": { "name": "Code: WINTER27" } } }), Some("translations")),
        (json!({ "name": "Winter gift", "description": "27 gems" }), None),
    ] {
        assert_eq!(code("WINTER27").given_away_by(&fields), field);
    }
}

#[test]
fn a_code_is_masked_however_it_is_spelt() {
    let masked =
        code("WINTER27").masked_in("«Winter-27» leaked, as did ｗｉｎｔｅｒ２７. Not winter.");
    assert_eq!(masked, "«[code]» leaked, as did [code]. Not winter.");
}

#[test]
fn a_plain_code_in_a_manifest_is_refused_and_not_quoted() {
    let plain = [
        json!({ "codes": ["WINTER27"] }),
        json!({ "codes": "WINTER27" }),
        json!({ "code": "WINTER27" }),
    ];
    for spec in plain {
        let faults = read::manifest(&written("gift/g", json!({ "spec": spec }))).unwrap_err();
        assert!(faults[0].message.contains("/codes, and list the id"), "{faults:?}");
        assert!(!format!("{faults:?}").contains("WINTER27"), "{faults:?}");
    }
}

#[test]
fn no_override_can_take_a_gifts_codes_away() {
    let spec = json!({ "targets": ["gift/g"], "patch": { "spec": { "codes": null } } });
    let faults = read::manifest(&written("override/o", json!({ "spec": spec }))).unwrap_err();
    assert_eq!(faults[0].path, "/spec/patch/spec/codes");
}

#[test]
fn a_gift_with_codes_reaches_only_a_player_who_has_one_of_them() {
    let player = Player::default();
    let scheduled = json!({ "schedule": once("2027-03-01T00:00", "P7D") });
    for mut fields in [scheduled, json!({})] {
        fields["spec"] = json!({ "codes": [ID] });
        let gifts = with_a_gift(fields);
        let view = || view(&gifts).for_player(&player);
        assert_eq!(claim(&view()).reason, Some(Unclaimable::NeedsCode));
        assert!(Claim::all(&view()).is_empty());
        assert!(view().flag(&"gift/g".parse().unwrap()).is_none());
        for recipient in [Recipient::Server, Recipient::Client] {
            let answer = String::from_utf8(view().written_for(recipient, None).text).unwrap();
            assert!(answer.contains("item/gems") && !answer.contains("gift/g"), "{answer}");
        }
        assert!(!claim(&view().with_code(Some(CodeId(28)))).claimable);
        assert_eq!(claim(&view().with_code(Some(ID))).payouts.len(), 2);
    }
}

#[test]
fn a_platform_that_is_left_out_is_not_eligible() {
    let gifts = with_a_gift(json!({ "audience": { "platforms": ["pc"] } }));
    let reason = |player: Value| {
        let player: Player = serde_json::from_value(player).unwrap();
        claim(&view(&gifts).for_player(&player)).reason
    };
    assert_eq!(reason(json!({ "platform": "pc" })), None);
    assert_eq!(reason(json!({ "platform": "xbox" })), Some(Unclaimable::NotEligible));
    assert_eq!(reason(json!({})), Some(Unclaimable::NotEligible));
}

#[test]
fn a_stopped_item_is_held_back_and_the_rest_keep_their_ids() {
    let gifts = with_a_gift(json!({}));
    let stopping = |stops: &[&str]| {
        let stops: Vec<Ref> = stops.iter().map(|stop| stop.parse().unwrap()).collect();
        claim(&view(&gifts).with_stops(&stops))
    };
    assert_eq!(stopping(&["item/gems"]).payouts, stopping(&[]).payouts[1..]);
    assert_eq!(stopping(&["item/gems", "item/cape"]).reason, Some(Unclaimable::Stopped));
    assert_eq!(stopping(&["gift/g"]).reason, Some(Unclaimable::Stopped));
}
