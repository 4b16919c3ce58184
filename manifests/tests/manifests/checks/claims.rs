use super::*;

fn pass(quantities: &[u32], claim_days: u16) -> Manifest {
    let tier = |quantity| json!({ "free": [{ "item": "hat", "quantity": quantity }] });
    let tiers: Vec<_> = quantities.iter().map(tier).collect();
    let fields =
        json!({ "season": "s", "xpPerTier": 100, "tiers": tiers, "claimDays": claim_days });
    spec("battlePass/p", &fields)
}

/// A season of 20 days from `start`, and `content` for it.
fn game(start: &str, content: Manifest) -> [Manifest; 3] {
    [cosmetic("hat"), timed("season/s", start, "P20D", &json!({})), content]
}

const OVER: &str = "2027-01-10T00:00";
const RUNNING: &str = "2027-01-20T00:00";
const COMING: &str = "2027-03-01T00:00";

#[test]
fn a_claim_period_is_not_shortened_once_players_count_on_it() {
    let shortened = |start, days| {
        found_by("claim-period-shortened", &game(start, pass(&[1], 7)), &[pass(&[1], days)], &[])
    };
    assert_eq!(shortened(RUNNING, 6), ["battlePass/p"]);
    assert_eq!(shortened(OVER, 6), ["battlePass/p"]);
    assert_eq!(shortened(RUNNING, 8), NONE);
    assert_eq!(shortened(COMING, 6), NONE);
}

#[test]
fn a_pass_keeps_its_value_while_it_can_be_claimed() {
    let removed = |days| {
        found_by("paid-value-reduced", &game(OVER, pass(&[1], days)), &[], &["battlePass/p"])
    };
    assert_eq!(removed(7), ["battlePass/p"]);
    assert_eq!(removed(2), NONE);
}

#[test]
fn splitting_a_reward_that_may_have_been_paid_is_pointed_out() {
    let divided = |start, quantities: &[u32]| {
        found_by("payout-divided", &game(start, pass(&[10], 7)), &[pass(quantities, 7)], &[])
    };
    assert_eq!(divided(RUNNING, &[6, 4]), ["battlePass/p"]);
    assert_eq!(divided(RUNNING, &[10, 4]), NONE);
    assert_eq!(divided(COMING, &[6, 4]), NONE);
}

#[test]
fn a_top_rank_is_a_promise_and_a_name_is_not() {
    let ladder = |name: &str, best: u32| {
        let ranks = json!([{ "id": "Gold", "name": name, "minRating": 0 }]);
        spec("ladder/l", &json!({ "ranks": ranks, "topRank": { "id": "Legend", "best": best } }))
    };
    let found = |code, start, new| found_by(code, &game(start, ladder("Gold", 100)), &[new], &[]);
    assert_eq!(found("rank-raised", RUNNING, ladder("Gold", 99)), ["ladder/l"]);
    assert_eq!(found("rank-raised", RUNNING, ladder("Gold", 101)), NONE);
    assert_eq!(found("finished-season-rewritten", OVER, ladder("Gold", 101)), ["ladder/l"]);
    assert_eq!(found("finished-season-rewritten", OVER, ladder("Golden", 100)), NONE);
}

#[test]
fn running_a_pass_again_in_another_season_is_a_risk() {
    let again = [amended(&pass(&[1], 7), "/spec/season", "next")];
    let reused = |start| found_by("pass-reused", &game(start, pass(&[1], 7)), &again, &[]);
    assert_eq!(reused(OVER), ["battlePass/p"]);
    assert_eq!(reused(COMING), NONE);
}
