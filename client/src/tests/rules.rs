use std::sync::Arc;

use serde_json::{Value, json};

use super::{at, empty_core, signed};
use crate::Held;

/// Three modes and a playlist of them, in a snapshot for `audience`.
fn held_modes(audience: &Value) -> Arc<Held> {
    let entries = json!([{ "mode": "pc" }, { "mode": "tool" }, { "mode": "any" }]);
    let manifests = json!({
        "mode/pc": { "kind": "mode", "audience": { "platforms": ["pc"] } },
        "mode/tool": { "kind": "mode", "spec": { "editorOnly": true } },
        "mode/any": { "kind": "mode", "spec": { "plugin": "Any", "localPlay": [{ "kind": "lan", "players": [2] }] } },
        "playlist/all": { "kind": "playlist", "spec": { "entries": entries } },
        "battlePass/1": { "kind": "battlePass", "spec": { "season": "s", "xpPerTier": 10, "tiers": [{}, {}] } },
        "ladder/duel": { "kind": "ladder", "spec": { "ranks": [{ "id": "Gold", "minRating": 0 }] } },
        "settings/game": { "kind": "settings", "spec": { "platforms": ["pc", "xbox"] } },
    });
    let mut core = empty_core().with_viewpoint(serde_json::from_value(audience.clone()).unwrap());
    let offered = signed(&json!({ "manifests": manifests, "audience": audience }));
    core.accept(offered, at("12T01:00")).unwrap()
}

#[test]
fn every_rule_is_asked_by_name_with_values_or_with_text() {
    let held = held_modes(&json!({}));
    let cases = json!({
        "pass-progress": [{ "pass": 1, "xp": "15", "premium": true }, { "tier": 1, "xpIntoTier": 5, "xpToNext": 5, "rewards": [], "payouts": [], "claimUntil": null }],
        "rank-decay": [{ "ladder": "duel", "rank": "Gold", "idleDays": 3 }, { "decays": false, "ratingLost": 0.0 }],
        "rank": [{ "ladder": "duel", "rating": 1.5e10, "season": null }, { "rank": "Gold", "name": "Gold", "rewards": [], "payouts": [], "claimUntil": null, "afterReset": 1.5e10 }],
        "match-fairness": [{ "ladder": "duel", "rating": 9, "rd": 1, "opponentRating": "9", "opponentRd": 2 }, { "expected": 0.5, "fair": true }],
        "quick-play": [{ "playlist": "all", "seed": i64::MIN }, { "mode": "any" }],
        "mode-gate": [{ "mode": "tool", "target": "ListenServer" }, { "enabled": false, "reason": "the mode is for the editor only" }],
        "mode-transition": [{ "from": "pc", "to": "any", "target": "LANOffline" }, { "result": "Succeeded", "plugin": "Any" }],
        "local-play": [{ "mode": "any", "kind": "lan", "players": 2, "platformClass": "pc" }, { "allowed": true, "reason": "the mode offers LAN play for 2 players on PC" }],
        "purchase": [{ "offer": 7, "bought": "2" }, "there is no offer/7"],
        "gift-claim": [{}, { "gifts": [] }],
        "loot-roll": [{ "table": "box", "seed": "5", "misses": 1 }, "there is no lootTable/box"],
        "loot-odds": [{ "table": "box" }, "there is no lootTable/box"],
        "news-feed": [{ "language": "de" }, { "news": [] }],
        "goal-progress": [{ "goal": "hold", "total": "9" }, "there is no goal/hold"],
    });
    for rule in crate::rules::Rule::ALL {
        let case = &cases[rule.name()];
        let answer = held.ask_by_name_at(rule.name(), &case[0], at("12T01:00"));
        assert_eq!(answer.unwrap_or_else(|why| why.to_string().into()), case[1], "{rule}");
    }
}

#[test]
fn a_rule_asked_by_name_sees_only_what_its_viewpoint_gets() {
    let picked = |polled: Value, mut parameters: Value| {
        parameters["playlist"] = "all".into();
        parameters["seed"] = 0.into();
        let answer = held_modes(&polled).ask_by_name_at("quick-play", &parameters, at("12T01:00"));
        answer.map_or_else(|why| why.to_string(), |pick| pick["mode"].as_str().unwrap().into())
    };
    assert_eq!(picked(json!({}), json!({})), "pc");
    assert_eq!(picked(json!({}), json!({ "platform": "xbox" })), "tool");
    assert_eq!(picked(json!({}), json!({ "platform": "xbox", "target": "ShippingClient" })), "any");
    assert_eq!(
        picked(json!({ "platform": "pc" }), json!({ "platform": "xbox" })),
        "expected a snapshot of vanguard/prod for platform xbox, \
         found one of vanguard/prod for platform pc"
    );
}

#[test]
fn a_wrong_name_or_parameter_is_named_in_the_error() {
    let held = held_modes(&json!({}));
    for (rule, parameters, why) in [
        ("luck", json!({}), "expected a rule"),
        ("rank", json!([]), "expected a JSON object"),
        ("pass-progress", json!({ "pass": "1" }), "missing field `xp`"),
        ("pass-progress", json!({ "pass": "1", "xp": -1 }), "xp: "),
        ("pass-progress", json!({ "pass": "1", "xp": [1] }), "xp: expected text"),
        ("pass-progress", json!({ "pass": "1", "xp": 1, "premuim": true }), "premuim: there is no"),
        (
            "pass-progress",
            json!({ "pass": "1", "xp": 1, "target": "Editor" }),
            "target: there is no",
        ),
        (
            "pass-progress",
            json!({ "pass": "1", "xp": 1, "platform": "fridge" }),
            "fridge is not among",
        ),
        ("pass-progress", json!({ "pass": "2", "xp": 1 }), "there is no battlePass/2"),
        ("rank", json!({ "ladder": "duel", "rating": "NaN" }), "rating: expected a number"),
        ("mode-gate", json!({ "mode": "any", "target": "Toaster" }), "target: "),
    ] {
        let error = held.ask_by_name_at(rule, &parameters, at("12T01:00")).unwrap_err().to_string();
        assert!(error.starts_with(why), "{error}");
    }
}
