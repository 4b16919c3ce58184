//! A game that pays each id once pays each reward once, however the pass or the ladder is edited.

use std::collections::{BTreeMap, BTreeSet};

use almanac_manifests::rules::*;
use almanac_manifests::{Catalogue, Id, Manifest, Ref};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once};

mod others;
mod random;

const EARLY: &str = "2026-12-01T00:00Z";
const RUNNING: &str = "2027-02-01T00:00Z";

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

/// It ends on 1 April.
fn season() -> Manifest {
    manifest("season/s", json!({ "schedule": once("2027-01-01T00:00", "P90D") }))
}

fn gems(quantity: u64) -> Value {
    if quantity == 0 { json!([]) } else { json!([{ "item": "gems", "quantity": quantity }]) }
}

fn pass_with(mut spec: Value) -> Manifest {
    spec["season"] = "s".into();
    spec["xpPerTier"] = 100.into();
    manifest("battlePass/p", json!({ "spec": spec }))
}

/// A pass whose tiers give these numbers of gems on the free track.
fn pass(free: &[u64]) -> Manifest {
    let tiers: Vec<_> = free.iter().map(|quantity| json!({ "free": gems(*quantity) })).collect();
    pass_with(json!({ "tiers": tiers }))
}

fn published_at(at: &str, before: &Catalogue, put: &[Manifest], remove: &[&str]) -> Catalogue {
    before.edited(&before.pin_ledgers(edit(before, put, remove), instant(at)))
}

/// The catalogue once each of `versions` has been published in turn, while the season runs.
fn after(versions: &[Manifest]) -> Catalogue {
    versions.iter().fold(catalogue(&[season()]), |before, version| {
        published_at(RUNNING, &before, std::slice::from_ref(version), &[])
    })
}

fn progress_at(at: &str, catalogue: &Catalogue, xp: u64, premium: bool) -> Progress {
    let question = PassProgress { pass: id("p"), xp, premium };
    question.answer(&CatalogueAt::new(catalogue, instant(at))).unwrap()
}

/// Each payout of a player who has reached every tier, as "id quantity@tier".
fn told(catalogue: &Catalogue) -> Vec<String> {
    let payouts = progress_at(RUNNING, catalogue, 1000, true).payouts;
    let each = payouts.iter().map(|payout| {
        let lot = payout.id.trim_start_matches("battlePass/p/gems/");
        format!("{lot} {}@{}", payout.quantity, payout.tier.unwrap())
    });
    each.collect()
}

/// What a game keeps of one player.
#[derive(Default)]
struct Wallet {
    paid: BTreeSet<String>,
    items: BTreeMap<Id, u64>,
}

impl Wallet {
    fn collect(&mut self, payouts: Vec<Payout>) {
        for payout in payouts {
            if self.paid.insert(payout.id) {
                *self.items.entry(payout.item).or_default() += payout.quantity;
            }
        }
    }
}

#[test]
fn an_id_follows_its_reward_to_another_tier_and_another_track() {
    assert_eq!(told(&after(&[pass(&[100, 20])])), ["free/1/0 100@1", "free/2/0 20@2"]);
    let swapped = after(&[pass(&[100, 20]), pass(&[20, 100])]);
    assert_eq!(told(&swapped), ["free/2/0 20@1", "free/1/0 100@2"]);
    let shifted = after(&[pass(&[5, 5]), pass(&[0, 5, 5])]);
    assert_eq!(told(&shifted), ["free/1/0 5@2", "free/2/0 5@3"]);
    let paid_for = pass_with(json!({ "tiers": [{}, { "premium": gems(100) }] }));
    assert_eq!(told(&after(&[pass(&[100]), paid_for])), ["free/1/0 100@2"]);
}

#[test]
fn each_raise_owes_only_the_difference_even_among_equal_rewards() {
    let raised = after(&[pass(&[100, 100]), pass(&[150, 100]), pass(&[175, 100])]);
    assert_eq!(
        told(&raised),
        ["free/1/0 100@1", "free/1/1 50@1", "free/1/2 25@1", "free/2/0 100@2"]
    );
}

#[test]
fn lowering_splitting_and_merging_show_no_new_id_and_rolling_back_restores_the_old() {
    assert_eq!(told(&after(&[pass(&[100]), pass(&[60])])), ["free/1/0 60@1"]);
    assert_eq!(told(&after(&[pass(&[100]), pass(&[60, 40])])), ["free/1/0 100@2"]);
    assert_eq!(
        told(&after(&[pass(&[50, 100]), pass(&[0, 150])])),
        ["free/1/0 50@2", "free/2/0 100@2"]
    );
    for edited in [[60, 100], [0, 150], [0, 0], [100, 50], [80, 300]] {
        let rolled_back = after(&[pass(&[50, 100]), pass(&edited), pass(&[50, 100])]);
        assert_eq!(told(&rolled_back), ["free/1/0 50@1", "free/2/0 100@2"], "{edited:?}");
    }
}

#[test]
fn a_removed_pass_is_remembered() {
    let removed = published_at(RUNNING, &after(&[pass(&[100])]), &[], &["battlePass/p"]);
    let added_again = published_at(RUNNING, &removed, &[pass(&[0, 120])], &[]);
    assert_eq!(told(&added_again), ["free/1/0 100@2", "free/2/0 20@2"]);
}

/// Like [`after`], but before the season.
fn planned(versions: &[Manifest]) -> Catalogue {
    versions.iter().fold(catalogue(&[season()]), |before, version| {
        published_at(EARLY, &before, std::slice::from_ref(version), &[])
    })
}

#[test]
fn ids_hold_before_the_season_through_moves_raises_cuts_and_roll_backs() {
    let rows: [&[u64]; 7] = [&[100], &[0, 100], &[0, 150], &[0, 100], &[0, 60], &[0, 150], &[100]];
    let passes = rows.map(pass);
    let ladders = [500, 500, 600, 500, 300, 600, 500].map(ladder);
    let [mut of_pass, mut of_ladder] = <[Wallet; 2]>::default();
    for count in 1..=passes.len() {
        of_pass.collect(progress_at(EARLY, &planned(&passes[..count]), 1000, true).payouts);
        of_ladder.collect(standing(&planned(&ladders[..count]), 1600.0, None).payouts);
    }
    assert_eq!((of_pass.items[&id("gems")], of_ladder.items[&id("gems")]), (150, 600));
}

#[test]
fn the_seasons_players_lose_nothing_by_how_it_was_planned() {
    let split = planned(&[pass(&[100]), pass(&[60, 40])]);
    assert_eq!(told(&split), ["free/1/0 60@1", "free/1/0+1 40@2"]);

    let lowered = planned(&[pass(&[100]), pass(&[60]), ladder(500), ladder(300)]);
    let raised = published_at(RUNNING, &lowered, &[pass(&[80]), ladder(400)], &[]);
    assert_eq!(told(&raised), ["free/1/0 60@1", "free/1/1 20@1"]);
    let payouts = standing(&raised, 1600.0, None).payouts;
    assert_eq!(Vec::from_iter(payouts.iter().map(|payout| payout.quantity)), [300, 100]);

    let dropped = planned(&[pass(&[100]), pass(&[0])]);
    let delivered = dropped.get(&"battlePass/p".parse().unwrap()).unwrap().delivered();
    assert!(!delivered.to_string().contains("gems"), "{delivered}");
}

#[test]
fn a_pass_has_still_begun_once_what_its_season_hangs_on_is_put_off() {
    let anchor = |start| manifest("theme/t", json!({ "schedule": once(start, "P90D") }));
    let schedule = json!({ "type": "relative", "to": "theme/t", "startDay": 1 });
    let season = manifest("season/s", json!({ "schedule": schedule }));
    let running = catalogue(&[anchor("2027-01-01T00:00"), season, pass(&[100])]);
    let put_off = published_at(RUNNING, &running, &[anchor("2027-06-01T00:00")], &[]);
    let split = published_at(RUNNING, &put_off, &[pass(&[60, 40])], &[]);
    assert_eq!(told(&split), ["free/1/0 100@2"]);
}

#[test]
fn the_ledger_is_delivered_and_stays_out_of_what_was_written_and_of_other_environments() {
    let reference: Ref = "battlePass/p".parse().unwrap();
    let edited = after(&[pass(&[100]), pass(&[150])]);
    let held = edited.get(&reference).unwrap();
    assert_eq!(held.json(), pass(&[150]).json());
    assert!(held.delivered()["spec"]["ledger"].is_object());
    assert!(almanac_manifests::read::manifest(&held.delivered()).is_err());
    assert_eq!(told(&after(std::slice::from_ref(held))), ["free/1/0 150@1"]);
}

#[test]
fn repeats_are_paid_once_in_an_answer_of_bounded_size() {
    let endless = after(&[pass_with(json!({ "tiers": [{}], "excessXp": { "free": gems(3) } }))]);
    let mut wallet = Wallet::default();
    for repeats in [1, 2, 256, 257, 300, 5000, 10_u64.pow(10)] {
        let payouts = progress_at(RUNNING, &endless, 100 + repeats * 100, false).payouts;
        assert!(payouts.len() < 600, "{}", payouts.len());
        wallet.collect(payouts);
        let paid = wallet.items[&id("gems")] / 3;
        let may_wait = if repeats <= 256 { 0 } else { repeats / 16 };
        assert!(paid <= repeats && repeats - paid <= may_wait, "{paid} of {repeats}");
    }
    assert!(progress_at(RUNNING, &endless, u64::MAX, false).payouts.len() < 900);
}

#[test]
fn a_new_pass_can_be_claimed_for_two_weeks_and_one_from_an_older_log_for_ever() {
    let new = after(&[pass(&[100]), pass(&[150])]);
    let last_minute = progress_at("2027-04-14T23:59Z", &new, 100, false);
    assert_eq!(last_minute.claim_until, Some(instant("2027-04-15T00:00Z")));
    assert_eq!(last_minute.payouts.len(), 2);
    let late = progress_at("2027-04-15T00:00Z", &new, 100, false);
    assert_eq!((late.payouts.len(), late.rewards.len()), (0, 1));

    let old = published_at(RUNNING, &catalogue(&[season(), pass(&[100])]), &[pass(&[150])], &[]);
    let years_on = progress_at("2030-01-01T00:00Z", &old, 100, false);
    assert_eq!((years_on.claim_until, years_on.payouts.len()), (None, 2));
}

fn ladder(gold: u64) -> Manifest {
    let reward = |rank, quantity| json!({ "season": "s", "rank": rank, "rewards": gems(quantity) });
    let spec = json!({
        "ranks": [{ "id": "Silver", "minRating": 0 }, { "id": "Gold", "name": "Gold League", "minRating": 1500 }],
        "topRank": { "id": "Legend", "best": 10 },
        "decay": { "fromRank": "Gold", "idleDays": 1, "ratingPerDay": 2 },
        "rewards": [reward("Silver", 50), reward("Gold", gold)],
    });
    manifest("ladder/l", json!({ "spec": spec }))
}

fn standing(catalogue: &Catalogue, rating: f64, position: Option<u32>) -> Standing {
    let question = RankByPosition { ladder: id("l"), rating, season: Some(id("s")), position };
    question.answer(&CatalogueAt::new(catalogue, instant(RUNNING))).unwrap()
}

#[test]
fn a_ranks_reward_is_paid_once_through_raises_and_cuts_and_a_change_of_rank() {
    let versions = [500, 600, 300, 600, 650].map(ladder);
    let mut wallet = Wallet::default();
    let totals = (1..=versions.len()).map(|count| {
        wallet.collect(standing(&after(&versions[..count]), 1600.0, None).payouts);
        wallet.items[&id("gems")]
    });
    assert_eq!(totals.collect::<Vec<_>>(), [500, 600, 600, 600, 650]);
    wallet.collect(standing(&after(&versions), 100.0, None).payouts);
    assert_eq!(wallet.items[&id("gems")], 650);
}

#[test]
fn a_top_rank_takes_a_position_and_a_rating_and_decays_with_those_below() {
    let game = after(&[ladder(500)]);
    let name = |rating, position| standing(&game, rating, position).name;
    assert_eq!(name(1500.0, Some(10)), "Legend");
    assert_eq!(name(9000.0, Some(11)), "Gold League");
    assert_eq!(name(9000.0, None), "Gold League");
    assert_eq!(name(1499.0, Some(1)), "Silver");
    let idle = RankDecay { ladder: id("l"), rank: id("Legend"), idle_days: 1 };
    assert!(idle.answer(&CatalogueAt::new(&game, instant(RUNNING))).unwrap().decays);
}
