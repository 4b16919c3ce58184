use almanac_manifests::rules::{
    CatalogueAt, Purchase, PurchaseRefusal, Question, Quote, RuleError,
};
use almanac_manifests::{Manifest, Player, Ref, read};
use serde_json::{Value, json};

use crate::support::{catalogue, instant, manifest, once, written};

const NOON: &str = "2027-03-01T12:00Z";

fn offer(id: &str, mut spec: Value) -> Manifest {
    spec["items"] = json!([{ "item": "gems" }]);
    manifest(&format!("offer/{id}"), json!({ "spec": spec }))
}

fn money(text: &str) -> Value {
    let (amount, currency) = text.split_once(' ').unwrap();
    json!({ "amount": amount, "currency": currency })
}

fn quote_after_stops(
    manifests: &[Manifest],
    stops: &[&str],
    at: &str,
    player: Value,
    asked: Value,
) -> Result<Quote, RuleError> {
    let catalogue = catalogue(manifests);
    let stops: Vec<Ref> = stops.iter().map(|stop| stop.parse().unwrap()).collect();
    let player: Player = serde_json::from_value(player).unwrap();
    let view = CatalogueAt::new(&catalogue, instant(at)).with_stops(&stops).for_player(&player);
    serde_json::from_value::<Purchase>(asked).unwrap().answer(&view)
}

fn quote(manifests: &[Manifest], at: &str, player: Value, asked: Value) -> Quote {
    quote_after_stops(manifests, &[], at, player, asked).unwrap()
}

#[test]
fn a_region_beats_a_store_and_both_together_beat_either_in_any_order() {
    let mut regional = vec![
        json!({ "store": "Google Play", "amount": "4", "currency": "USD" }),
        json!({ "region": "br", "amount": "3", "currency": "USD" }),
        json!({ "region": "br", "store": "steam", "amount": "2", "currency": "USD", "sku": "own" }),
    ];
    for _ in 0..regional.len() {
        regional.rotate_left(1);
        let skus = json!({ "steam": ["usual"] });
        let spec = json!({ "prices": [money("5 USD")], "regionalPrices": regional, "skus": skus });
        let shop = [offer("a", spec)];
        let terms = |region: &str, store: &str| {
            let asked = json!({ "offer": "a", "store": store });
            let quote = quote(&shop, NOON, json!({ "region": region }), asked);
            format!("{} {}", quote.price.unwrap(), quote.sku.unwrap_or_default())
        };
        assert_eq!(terms("us", "steam"), "5 USD usual");
        assert_eq!(terms("us", "googlePlay"), "4 USD ");
        assert_eq!(terms("br", "googlePlay"), "3 USD ");
        assert_eq!(terms("br", "Steam"), "2 USD own");
    }
}

#[test]
fn what_has_no_price_for_a_player_is_not_free_for_them() {
    let regional = json!([{ "region": "br", "amount": "9", "currency": "BRL" }]);
    let shop = [
        offer("regional", json!({ "regionalPrices": regional })),
        offer("free", json!({})),
        manifest("dlc/bundled", json!({ "spec": { "type": "mission" } })),
    ];
    let reason = |asked| quote(&shop, NOON, json!({}), asked).reason;
    assert_eq!(reason(json!({ "offer": "regional" })), Some(PurchaseRefusal::NoPrice));
    assert_eq!(reason(json!({ "dlc": "bundled" })), Some(PurchaseRefusal::NoPrice));
    assert_eq!(reason(json!({ "offer": "free" })), None);

    let catalogue = catalogue(&shop);
    let is_shown = |player: Value| {
        let player: Player = serde_json::from_value(player).unwrap();
        let view = CatalogueAt::new(&catalogue, instant(NOON)).for_player(&player);
        view.is_available(&shop[0].reference)
    };
    let players = [json!({ "region": "br" }), json!({ "region": "us" }), json!({})];
    assert_eq!(players.map(is_shown), [true, false, false]);
}

#[test]
fn a_limit_for_each_window_starts_again_with_each_turn_of_a_rotation() {
    let schedule = json!({
        "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "P1D", "from": "2027-03-01T00:00",
    });
    let limited = |id| offer(id, json!({ "limit": 1, "limitPer": "window" }));
    let slots = json!({ "slots": [["offer/a"], []] });
    let shop = [
        limited("a"),
        limited("endless"),
        manifest("rotation/daily", json!({ "schedule": schedule, "spec": slots })),
    ];
    let on = |day: u8, id: &str| {
        let quote =
            quote(&shop, &format!("2027-03-0{day}T12:00Z"), json!({}), json!({ "offer": id }));
        (quote.reason, quote.key)
    };
    assert_eq!(on(1, "a"), (None, Some("offer/a@2027-03-01T00:00".into())));
    assert_eq!(on(2, "a"), (Some(PurchaseRefusal::OffTheAir), None));
    assert_eq!(on(3, "a"), (None, Some("offer/a@2027-03-03T00:00".into())));
    assert_eq!(on(3, "endless"), (None, Some("offer/endless".into())));
}

#[test]
fn nobody_pays_for_what_is_stopped_or_secret() {
    let dlc = json!({ "type": "mission", "contents": [{ "item": "hat" }] });
    let secret = json!({
        "revealAt": "2027-04-01T00:00:00Z",
        "schedule": once("2027-04-02T00:00", "P1D"),
        "spec": { "dlc": ["d"] },
    });
    let shop = [
        manifest("item/hat", json!({ "spec": { "type": "cosmetic" } })),
        manifest("dlc/d", json!({ "spec": dlc })),
        manifest("offer/a", json!({ "spec": { "dlc": ["d"], "prices": [money("5 USD")] } })),
        manifest("offer/secret", secret),
    ];
    let after = |stops: &[&str], id: &str| {
        let quote = quote_after_stops(&shop, stops, NOON, json!({}), json!({ "offer": id }));
        quote.map(|quote| quote.reason)
    };
    assert_eq!(after(&[], "a"), Ok(None));
    assert_eq!(after(&["dlc/d"], "a"), Ok(Some(PurchaseRefusal::Stopped)));
    assert_eq!(after(&["item/hat"], "a"), Ok(Some(PurchaseRefusal::ContentsUnavailable)));
    let absent = Err(RuleError::NotFound("offer/secret".parse().unwrap()));
    assert_eq!(after(&["dlc/d"], "secret"), absent);
}

#[test]
fn terms_that_could_be_read_in_two_ways_are_refused() {
    let fault = |mut spec: Value| {
        spec["dlc"] = json!(["d"]);
        let faults = read::manifest(&written("offer/a", json!({ "spec": spec }))).unwrap_err();
        faults[0].path.clone()
    };
    let at = |store: &str| json!({ "store": store, "amount": "1", "currency": "USD" });
    let twice = json!({ "regionalPrices": [at("steam"), at("Steam Store")] });
    assert_eq!(fault(twice), "/spec/regionalPrices/1/currency");
    let nowhere = json!({ "regionalPrices": [money("1 USD")] });
    assert_eq!(fault(nowhere), "/spec/regionalPrices/0/region");
    assert_eq!(fault(json!({ "limitPer": "window" })), "/spec/limit");
}

#[test]
fn a_sale_says_what_the_players_own_price_was() {
    let regional = json!([{ "region": "br", "amount": "20", "currency": "BRL" }]);
    let cost = json!({ "item": "gems", "quantity": 50 });
    let sale = json!({ "targets": ["offer/a", "offer/free"], "percentOff": "50" });
    let shop = [
        offer("a", json!({ "prices": [money("8 USD")], "regionalPrices": regional, "cost": cost })),
        offer("free", json!({ "prices": [money("0 USD")] })),
        manifest("override/sale", json!({ "spec": sale })),
    ];
    let was =
        |id: &str| json!(quote(&shop, NOON, json!({ "region": "br" }), json!({ "offer": id })).was);
    assert_eq!(was("a"), json!({ "price": money("20 BRL"), "cost": cost }));
    assert_eq!(was("free"), Value::Null);
}

#[test]
fn nobody_pays_for_an_operator_that_their_pass_gives_them() {
    let operator = |id: &str, season: &str| {
        let spec = json!({
            "type": "operator", "price": money("5 USD"), "freeWithPremiumPass": true, "season": season,
        });
        manifest(&format!("dlc/{id}"), json!({ "spec": spec }))
    };
    let shop = [
        manifest("season/s", json!({ "schedule": once("2027-03-01T00:00", "P9D") })),
        manifest("battlePass/p", json!({ "spec": { "season": "s", "tiers": [{ "xp": 1 }] } })),
        operator("new", "s"),
        operator("old", "earlier"),
    ];
    let reason = |id: &str, owns: &str| {
        let asked = json!({ "dlc": id, "owns": owns });
        quote_after_stops(&shop, &[], NOON, json!({}), asked).map(|quote| quote.reason)
    };
    assert_eq!(reason("new", ""), Ok(None));
    assert_eq!(reason("new", "battlePass/p"), Ok(Some(PurchaseRefusal::AlreadyOwned)));
    assert_eq!(reason("old", "battlePass/p"), Ok(None));
    assert!(reason("new", "offer/p").is_err());
}
