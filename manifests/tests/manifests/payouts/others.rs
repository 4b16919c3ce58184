//! Goals and gifts pay by the same ledger.

use super::*;

/// What one player holds after each of `versions`, which are published and asked about at their times.
fn totals(versions: &[(&str, Manifest)], owed: impl Fn(&CatalogueAt) -> Vec<Payout>) -> Vec<u64> {
    let mut game = catalogue(&[manifest("item/gems", json!({ "spec": { "type": "currency" } }))]);
    let mut wallet = Wallet::default();
    let each = versions.iter().map(|(at, version)| {
        game = published_at(at, &game, std::slice::from_ref(version), &[]);
        wallet.collect(owed(&CatalogueAt::new(&game, instant(at))));
        wallet.items.get(&id("gems")).copied().unwrap_or(0)
    });
    each.collect()
}

fn gift(quantity: u64, start: &str) -> Manifest {
    let spec = json!({ "rewards": gems(quantity) });
    manifest("gift/g", json!({ "schedule": once(start, "P90D"), "spec": spec }))
}

fn claimed(view: &CatalogueAt) -> Vec<Payout> {
    Claim::of(&id("g"), view).payouts
}

#[test]
fn raising_a_goals_reward_owes_only_the_difference() {
    let goal = |rewards: &[u64]| {
        let milestones = (1..).zip(rewards).map(|(threshold, quantity)| {
            json!({ "name": "M", "threshold": threshold, "rewards": gems(*quantity) })
        });
        let spec = json!({ "metric": "waves", "milestones": Vec::from_iter(milestones) });
        let schedule = once("2027-01-01T00:00", "P90D");
        (RUNNING, manifest("goal/g", json!({ "schedule": schedule, "spec": spec })))
    };
    let versions = [goal(&[100, 100]), goal(&[150, 100]), goal(&[100, 100]), goal(&[30, 150, 100])];
    let question = GoalProgress { goal: id("g"), total: 9, language: None };
    let paid = totals(&versions, |view| question.answer(view).unwrap().payouts);
    assert_eq!(paid, [200, 250, 250, 280]);
}

#[test]
fn raising_a_gift_owes_earlier_claimers_the_difference_even_if_it_was_put_off() {
    let running = |quantity| (RUNNING, gift(quantity, "2027-01-01T00:00"));
    let put_off = (RUNNING, gift(600, "2027-03-01T00:00"));
    let versions = [running(300), running(500), running(300), running(500), put_off, running(700)];
    assert_eq!(totals(&versions, claimed), [300, 500, 500, 500, 500, 700]);
}

#[test]
fn a_cut_in_one_window_of_a_gift_does_not_swallow_a_raise_in_the_next() {
    let daily = |at, quantity| {
        let schedule = json!({
            "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "PT12H", "from": "2027-01-01T00:00",
        });
        let spec = json!({ "rewards": gems(quantity), "oncePer": "window" });
        (at, manifest("gift/g", json!({ "schedule": schedule, "spec": spec })))
    };
    let [first, second] = ["2027-02-01T06:00Z", "2027-02-02T06:00Z"];
    let versions = [
        daily(first, 100),
        daily(first, 60),
        daily(first, 100),
        daily(first, 60),
        daily(second, 60),
        daily(second, 80),
    ];
    assert_eq!(totals(&versions, claimed), [100, 100, 100, 100, 160, 180]);
}
