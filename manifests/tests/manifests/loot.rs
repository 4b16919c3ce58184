//! Rolls agree with the published odds, and those with a calculation that shares none of their code.

use std::collections::BTreeMap;

use almanac_manifests::loot::{Chance, Drops, Odds};
use almanac_manifests::rules::{CatalogueAt, Purchase, PurchaseRefusal, Question, RuleError, Seed};
use almanac_manifests::{Catalogue, Manifest, Ref, read};
use num_rational::BigRational;
use serde_json::{Value, json};

use crate::support::{catalogue, instant, manifest, once, written};

const NOW: &str = "2027-02-01T12:00Z";
const PITY: u32 = 10;

fn table(id: &str, spec: &Value) -> Manifest {
    manifest(&format!("lootTable/{id}"), json!({ "spec": spec }))
}

fn item(id: &str, mut fields: Value) -> Manifest {
    fields["spec"] = json!({ "type": "cosmetic" });
    manifest(&format!("item/{id}"), fields)
}

/// Three tables deep, with a cape that comes both through pity and without it.
fn chest() -> Vec<Manifest> {
    let entries = json!([
        { "item": "gems", "quantity": 50, "weight": 70.1 },
        { "nothing": true, "weight": 20 },
        { "item": "cape", "weight": 4.2 },
        { "table": "rares", "weight": 5, "guaranteed": true },
        { "item": "gems", "quantity": 900, "weight": 0.7, "guaranteed": true },
    ]);
    let mut all = vec![
        table("chest", &json!({ "entries": entries, "pity": PITY })),
        table(
            "rares",
            &json!({ "entries": [{ "item": "cape", "weight": 6 }, { "table": "jewels", "weight": 1 }] }),
        ),
        table(
            "jewels",
            &json!({ "entries": [{ "item": "ring", "weight": 2 }, { "item": "crown", "weight": 1 }] }),
        ),
    ];
    all.extend(["gems", "cape", "ring", "crown"].map(|id| item(id, json!({}))));
    all
}

fn drops(catalogue: &Catalogue, table: &str, stops: &[&str]) -> Result<Drops, RuleError> {
    let stops: Vec<Ref> = stops.iter().map(|stop| stop.parse().unwrap()).collect();
    Drops::of(
        &table.parse().unwrap(),
        &CatalogueAt::new(catalogue, instant(NOW)).with_stops(&stops),
    )
}

/// Each reward as `item quantity`, with one of its chances.
fn by_reward(odds: &Odds, long_run: bool) -> BTreeMap<String, &Chance> {
    let pairs = odds.rewards.iter().map(|reward| {
        let item = reward.item.as_ref().map_or("nothing", |item| item.as_str());
        (
            format!("{item} {}", reward.quantity),
            if long_run { &reward.long_run } else { &reward.base },
        )
    });
    pairs.collect()
}

fn base_fractions(drops: &Drops) -> Vec<String> {
    let odds = drops.odds();
    let told = by_reward(&odds, false).into_iter();
    told.map(|(reward, chance)| format!("{reward}: {}", chance.fraction.as_ref().unwrap()))
        .collect()
}

#[test]
fn a_million_rolls_agree_with_the_published_odds() {
    const ROLLS: u32 = 1_000_000;
    let drops = drops(&catalogue(&chest()), "chest", &[]).unwrap();
    let odds = drops.odds();
    let mut counts = vec![0_u32; odds.rewards.len()];
    let mut misses = 0;
    let mut longest_wait = 0;
    for seed in 0..ROLLS {
        let rolled = drops.roll(Seed(seed.into()), misses);
        let drawn = rolled.reward.map_or((None, 0), |award| (Some(&award.item), award.quantity));
        let place =
            odds.rewards.iter().position(|own| (own.item.as_ref(), own.quantity) == drawn).unwrap();
        counts[place] += 1;
        misses = rolled.misses.unwrap();
        assert!(
            misses > 0 || odds.rewards[place].at_pity.is_some(),
            "seed {seed} ends a wait with {drawn:?}"
        );
        longest_wait = longest_wait.max(misses + 1);
    }
    assert_eq!(longest_wait, PITY);
    let chi_square = |percents: Vec<&String>| -> f64 {
        let term = |(percent, count): (&&String, &u32)| {
            let expected = percent.parse::<f64>().unwrap() / 100.0 * f64::from(ROLLS);
            (f64::from(*count) - expected).powi(2) / expected
        };
        percents.iter().zip(&counts).map(term).sum()
    };
    // With six outcomes, chance alone passes 20.5 one time in a thousand.
    assert_eq!(counts.len(), 6);
    let with_pity = chi_square(odds.rewards.iter().map(|own| &own.long_run.percent).collect());
    assert!(with_pity < 20.5, "{with_pity}: {counts:?}");
    let without = chi_square(odds.rewards.iter().map(|own| &own.base.percent).collect());
    assert!(without > 10_000.0, "the test could not tell pity from none: {without}");
}

#[test]
fn the_fractions_are_those_of_following_every_roll_up_to_the_guarantee() {
    let ratio = |text: &str| text.parse::<BigRational>().unwrap();
    let rare = |share: &str| ratio("5/100") * ratio(share);
    // Each way through the tables: its reward, its chance, and whether it ends the wait.
    let ways = [
        ("gems 50", ratio("701/1000"), false),
        ("nothing 0", ratio("200/1000"), false),
        ("cape 1", ratio("42/1000"), false),
        ("cape 1", rare("6/7"), true),
        ("ring 1", rare("2/21"), true),
        ("crown 1", rare("1/21"), true),
        ("gems 900", ratio("7/1000"), true),
    ];
    let hit: BigRational = ways.iter().filter(|way| way.2).map(|way| way.1.clone()).sum();
    let mut base = BTreeMap::<String, BigRational>::new();
    let mut in_one_wait = BTreeMap::<String, BigRational>::new();
    let mut still_waiting = ratio("1");
    for roll in 1..=PITY {
        for (reward, chance, is_a_hit) in &ways {
            let now = match (roll == PITY, is_a_hit) {
                (false, _) => chance.clone(),
                (true, true) => chance / &hit,
                (true, false) => ratio("0"),
            };
            *in_one_wait.entry(reward.to_string()).or_default() += &still_waiting * now;
            if roll == 1 {
                *base.entry(reward.to_string()).or_default() += chance;
            }
        }
        still_waiting *= ratio("1") - &hit;
    }

    let odds = drops(&catalogue(&chest()), "chest", &[]).unwrap().odds();
    let rolls_in_one_wait: BigRational = in_one_wait.values().sum();
    let long_run =
        in_one_wait.into_iter().map(|(reward, count)| (reward, count / &rolls_in_one_wait));
    for (is_long_run, expected) in [(false, base), (true, long_run.collect())] {
        let published = by_reward(&odds, is_long_run).into_iter();
        let published: Vec<_> =
            published.map(|(reward, chance)| (reward, chance.fraction.clone())).collect();
        let expected: Vec<_> =
            expected.into_iter().map(|(reward, exact)| (reward, Some(exact.to_string()))).collect();
        assert_eq!(published, expected);
    }
    let guarantee = odds.guarantee.unwrap();
    assert_eq!(guarantee.long_run.fraction, Some(rolls_in_one_wait.recip().to_string()));
}

#[test]
fn what_cannot_be_had_leaves_its_own_table() {
    let game = catalogue(&chest());
    let rares = |stops: &[&str]| base_fractions(&drops(&game, "rares", stops).unwrap());
    assert_eq!(rares(&["item/ring"]), ["cape 1: 6/7", "crown 1: 1/7"]);
    assert_eq!(rares(&["item/ring", "item/crown"]), ["cape 1: 1/1"]);
    assert_eq!(rares(&["lootTable/jewels"]), ["cape 1: 1/1"]);
    let emptied = drops(&game, "jewels", &["item/ring", "item/crown"]).unwrap_err();
    assert_eq!(emptied.to_string(), "there is no lootTable/jewels");

    let others = [
        json!({ "revealAt": "2028-01-01T00:00:00Z" }),
        json!({ "schedule": once("2028-01-01T00:00", "P1D") }),
        json!({ "audience": { "rollout": { "percent": 50 } } }),
    ];
    for fields in others {
        let game = catalogue(&[chest(), vec![item("ring", fields)]].concat());
        assert_eq!(base_fractions(&drops(&game, "jewels", &[]).unwrap()), ["crown 1: 1/1"]);
    }
}

#[test]
fn a_guarantee_that_a_stop_holds_up_is_kept_afterwards() {
    let game = catalogue(&chest());
    let held_up = drops(&game, "chest", &["lootTable/rares", "item/gems"]).unwrap();
    assert_eq!(held_up.odds().guarantee, None);
    assert_eq!(held_up.roll(Seed(1), 40).misses, Some(41));
    assert_eq!(held_up.roll(Seed(1), u32::MAX).misses, Some(u32::MAX));
    assert_eq!(drops(&game, "chest", &[]).unwrap().roll(Seed(1), 41).misses, Some(0));
}

#[test]
fn a_box_is_not_sold_while_all_its_rewards_are_stopped() {
    let jewel_box = json!({ "spec": { "type": "boost", "opens": "jewels" } });
    let offer = json!({ "spec": { "items": [{ "item": "box" }] } });
    let on_sale = vec![manifest("item/box", jewel_box), manifest("offer/box", offer)];
    let game = catalogue(&[chest(), on_sale].concat());
    let refusal = |stops: &[&str]| {
        let stops: Vec<Ref> = stops.iter().map(|stop| stop.parse().unwrap()).collect();
        let purchase = Purchase { offer: Some("box".parse().unwrap()), ..Purchase::default() };
        purchase.answer(&CatalogueAt::new(&game, instant(NOW)).with_stops(&stops)).unwrap().reason
    };
    assert_eq!(refusal(&["item/ring"]), None);
    assert_eq!(refusal(&["item/ring", "item/crown"]), Some(PurchaseRefusal::ContentsUnavailable));
}

#[test]
fn tables_that_no_check_has_seen_are_refused_at_once() {
    let nesting = |id: &str, inner: &str, times: usize| {
        table(id, &json!({ "entries": vec![json!({ "table": inner, "weight": 1 }); times] }))
    };
    let unchecked =
        [nesting("loop", "loop", 2), nesting("wide", "wider", 900), nesting("wider", "rares", 900)];
    let game = catalogue(&[chest(), unchecked.into()].concat());
    for id in ["loop", "wide"] {
        assert!(matches!(drops(&game, id, &[]), Err(RuleError::Unreadable { .. })), "{id}");
    }
}

#[test]
fn the_longest_pity_with_the_finest_weights_has_percentages() {
    let entries = json!([
        { "item": "gems", "weight": 999_999_999.999_999 },
        { "item": "crown", "weight": 0.000_001, "guaranteed": true },
    ]);
    let game = catalogue(
        &[chest(), vec![table("fine", &json!({ "entries": entries, "pity": 500 }))]].concat(),
    );
    let crown = drops(&game, "fine", &[]).unwrap().odds().rewards.pop().unwrap();
    assert_eq!(crown.base.fraction.unwrap(), "1/1000000000000000");
    assert_eq!(crown.base.percent, "0.0000000000001");
    assert_eq!(crown.long_run, Chance { fraction: None, percent: "0.2".into() });
}

#[test]
fn a_table_that_could_be_misread_is_refused() {
    let gems = json!({ "item": "gems", "weight": 1 });
    for (spec, path) in [
        (json!({ "entries": [gems, { "weight": 1 }] }), "/spec/entries/1/item"),
        (
            json!({ "entries": [{ "item": "gems", "table": "rares", "weight": 1 }] }),
            "/spec/entries/0/item",
        ),
        (
            json!({ "entries": [{ "table": "rares", "quantity": 2, "weight": 1 }] }),
            "/spec/entries/0/quantity",
        ),
        (
            json!({ "entries": [{ "item": "gems", "weight": 0.000_000_1 }] }),
            "/spec/entries/0/weight",
        ),
        (json!({ "entries": [{ "item": "gems", "weight": 0 }] }), "/spec/entries"),
        (json!({ "entries": [gems], "pity": 10 }), "/spec/pity"),
        (
            json!({ "entries": [{ "item": "gems", "weight": 1, "guaranteed": true }] }),
            "/spec/entries/0/guaranteed",
        ),
    ] {
        let faults =
            read::manifest(&written("lootTable/chest", json!({ "spec": spec }))).unwrap_err();
        assert_eq!(faults[0].path, path, "{spec}");
    }
}
