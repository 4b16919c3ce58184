use almanac_manifests::kinds::CodeId;

use super::*;

const RUNNING: &str = "2027-01-30T00:00";
const COMING: &str = "2027-03-01T00:00";

fn gems(quantity: u32) -> Value {
    json!([{ "item": "gems", "quantity": quantity }])
}

fn gift(id: &str, start: &str, quantity: u32) -> Manifest {
    timed(&format!("gift/{id}"), start, "P7D", &json!({ "rewards": gems(quantity) }))
}

fn pack(quantity: u32) -> Manifest {
    spec(&format!("offer/{quantity}"), &json!({ "items": gems(quantity), "prices": [usd("9.99")] }))
}

fn giving(quantity: u32) -> Manifest {
    let patch = json!({ "spec": { "rewards": gems(quantity) } });
    timed(
        "override/more",
        "2027-02-02T00:00",
        "P1D",
        &json!({ "targets": ["gift/a"], "patch": patch }),
    )
}

fn is_an_outlier(quantity: u32, before: &[Manifest]) -> bool {
    found_by("outlier", before, &[gift("a", COMING, quantity)], &[]) == ["gift/a"]
}

#[test]
fn a_new_gift_is_held_against_what_offers_sell_for_money() {
    assert!(is_an_outlier(50_000, &[pack(10_000)]));
    assert!(is_an_outlier(50_000, &[pack(500), pack(2500), pack(100_000)]));
    let shop = [pack(1000), pack(2800)];
    assert_eq!([2800, 2801].map(|quantity| is_an_outlier(quantity, &shop)), [false, true]);
}

#[test]
fn with_no_such_offer_it_is_held_against_other_rewards_or_else_a_fixed_figure() {
    let beside = |reward: u32, quantities: [u32; 2]| {
        let won = [spec("challenge/c", &json!({ "objective": "win", "rewards": gems(reward) }))];
        quantities.map(|quantity| is_an_outlier(quantity, &won))
    };
    assert_eq!(beside(200, [1999, 2000]), [false, true]);
    assert_eq!(beside(8000, [8000, 50_000]), [false, true]);
    assert_eq!([4999, 5000].map(|quantity| is_an_outlier(quantity, &[])), [false, true]);
}

#[test]
fn daily_gifts_and_compensation_are_not_held_against_each_other() {
    let beside = |each: u32| [gift("b", RUNNING, each), gift("c", RUNNING, each), pack(500)];
    assert!(!is_an_outlier(10, &beside(300)));
    assert_eq!([500, 501].map(|quantity| is_an_outlier(quantity, &beside(10))), [false, true]);
}

#[test]
fn gifts_that_share_a_mistake_do_not_excuse_each_other() {
    let gifts = ["a", "b", "c"].map(|id| gift(id, COMING, 50_000));
    assert_eq!(found("outlier", &gifts), ["gift/a", "gift/b", "gift/c"]);
}

#[test]
fn an_override_is_judged_as_the_gift_that_it_makes() {
    let before = [cosmetic("gems"), pack(6500), gift("a", RUNNING, 6000)];
    assert_eq!(found_by("outlier", &before, &[giving(50_000)], &[]), ["override/more"]);
    assert_eq!(found_by("outlier", &before, &[giving(6500)], &[]), NONE);
    assert_eq!(found_by("gift-raised", &before, &[giving(6500)], &[]), ["override/more"]);
}

#[test]
fn loot_milestones_and_dlc_are_held_against_offers_too() {
    let all = |quantity: u32| {
        let entries = json!([{ "item": "gems", "quantity": quantity, "weight": 1 }]);
        let milestones = json!([{ "name": "First", "threshold": 10, "rewards": gems(quantity) }]);
        [
            spec("dlc/d", &json!({ "type": "campaign", "contents": gems(quantity) })),
            timed("goal/g", COMING, "P7D", &json!({ "metric": "wins", "milestones": milestones })),
            spec("lootTable/l", &json!({ "entries": entries })),
        ]
    };
    let flagged = |quantity| found_by("outlier", &[pack(10_000)], &all(quantity), &[]);
    assert_eq!(flagged(50_000), ["dlc/d", "goal/g", "lootTable/l"]);
    assert_eq!(flagged(10_000), NONE);
}

#[test]
fn a_gift_that_never_ends_is_a_risk_once() {
    let endless = [amended(&gift("a", RUNNING, 5), "/schedule", Value::Null)];
    assert_eq!(found("gift-never-ends", &endless), ["gift/a"]);
    assert_eq!(found("gift-never-ends", &[gift("a", RUNNING, 5)]), NONE);
    let renamed = amended(&endless[0], "/name", "Welcome");
    assert_eq!(found_by("gift-never-ends", &endless, &[renamed], &[]), NONE);
}

#[test]
fn raising_a_gift_that_has_begun_says_what_earlier_claimers_get() {
    let raised = |start, quantity| {
        let found = all_found_by(&[gift("a", start, 300)], &[gift("a", start, quantity)], &[]);
        found
            .into_iter()
            .find(|finding| finding.code == "gift-raised")
            .map(|finding| finding.message)
    };
    let message = raised(RUNNING, 500).unwrap();
    assert!(message.contains("are owed 200 more of item/gems"), "{message}");
    assert_eq!([raised(RUNNING, 200), raised(COMING, 500)], [None, None]);
}

#[test]
fn no_edit_gives_a_running_gift_new_ids() {
    let single = |start| gift("a", start, 5);
    let recurring = |start| amended(&single(start), "/spec/oncePer", "window");
    let refused = |old, new| found_by("gift-paid-twice", &[old], &[new], &[]);
    assert_eq!(refused(single(RUNNING), recurring(RUNNING)), ["gift/a"]);
    assert_eq!(refused(recurring(RUNNING), recurring("2027-01-31T00:00")), ["gift/a"]);
    assert_eq!(refused(single(COMING), recurring(COMING)), NONE);
    assert_eq!(refused(single(RUNNING), single("2027-01-31T00:00")), NONE);
    let longer = amended(&recurring(RUNNING), "/schedule/duration", "P9D");
    assert_eq!(refused(recurring(RUNNING), longer), NONE);
}

#[test]
fn losing_the_last_code_and_sharing_one_at_the_same_time_are_risks() {
    let coded = |id, start| amended(&gift(id, start, 5), "/spec/codes", json!([CodeId(1)]));
    let before = [coded("a", RUNNING)];
    assert_eq!(found_by("gift-unlocked", &before, &[gift("a", RUNNING, 5)], &[]), ["gift/a"]);
    assert_eq!(found_by("code-shared", &before, &[coded("b", RUNNING)], &[]), ["gift/b"]);
    assert_eq!(found_by("code-shared", &before, &[coded("b", COMING)], &[]), NONE);
}

#[test]
fn a_gift_that_has_run_is_a_risk_on_new_dates_and_none_with_a_later_end() {
    let over = [gift("a", "2027-01-01T00:00", 5)];
    assert_eq!(found_by("gift-reused", &over, &[gift("a", COMING, 5)], &[]), ["gift/a"]);
    let extended = amended(&over[0], "/schedule/duration", "P60D");
    assert_eq!(found_by("gift-reused", &over, &[extended], &[]), NONE);
}

#[test]
fn a_gift_that_repeats_must_say_how_often_it_is_given() {
    let daily = json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "P1D" });
    let daily = [amended(&gift("a", COMING, 5), "/schedule", daily)];
    assert_eq!(found("gift-given-once", &daily), ["gift/a"]);
    assert_eq!(found("gift-given-once", &[amended(&daily[0], "/spec/oncePer", "player")]), NONE);
}
