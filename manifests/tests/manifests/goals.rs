//! Community goals: what a total earns, and what a change may do to one that has begun.

use almanac_manifests::rules::{CatalogueAt, GoalProgress, GoalStanding, Question};
use almanac_manifests::{Manifest, checks, read};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once, written};

const BEFORE: &str = "2027-02-28T00:00Z";
const RUNNING: &str = "2027-03-02T00:00Z";
const IN_REVIEW: &str = "2027-03-21T23:59Z";
const OVER: &str = "2027-03-22T00:00Z";

/// Each is a name, a threshold and quantities of gems.
type Milestones = &'static [(&'static str, u64, &'static [u32])];

/// A goal for the first week of March.
fn fields(milestones: Milestones) -> Value {
    let milestones = milestones.iter().map(|(name, threshold, gems)| {
        let rewards = gems.iter().map(|quantity| json!({ "item": "gems", "quantity": quantity }));
        json!({ "name": name, "threshold": threshold, "rewards": Vec::from_iter(rewards) })
    });
    let spec = json!({ "metric": "waves", "milestones": Vec::from_iter(milestones) });
    json!({ "schedule": once("2027-03-01T00:00", "P7D"), "spec": spec })
}

fn goal(milestones: Milestones) -> Manifest {
    manifest("goal/hold", fields(milestones))
}

const USUAL: Milestones = &[("Half", 500, &[100]), ("Whole", 1000, &[100])];

fn gems() -> Manifest {
    manifest("item/gems", json!({ "spec": { "type": "currency" } }))
}

fn standing(goal: Manifest, total: u64, at: &str) -> GoalStanding {
    let game = catalogue(&[gems(), goal]);
    let question = GoalProgress { goal: "hold".parse().unwrap(), total, language: None };
    question.answer(&CatalogueAt::new(&game, instant(at))).unwrap()
}

/// The messages of the risk `goal-moved`, when a change is made to the usual goal.
fn risks(put: &[Manifest], remove: &[&str], at: &str) -> String {
    let before = catalogue(&[gems(), goal(USUAL)]);
    let findings = checks::findings(&before, &edit(&before, put, remove), instant(at));
    let own = findings.into_iter().filter(|finding| finding.code == "goal-moved");
    own.map(|finding| finding.message).collect()
}

#[test]
fn thresholds_must_rise() {
    let level = written("goal/hold", fields(&[("A", 5, &[]), ("B", 5, &[])]));
    assert_eq!(read::manifest(&level).unwrap_err()[0].path, "/spec/milestones/1/threshold");
}

#[test]
fn a_milestone_is_reached_at_its_threshold() {
    let at = |total| {
        let GoalStanding { reached, share, payouts, .. } = standing(goal(USUAL), total, RUNNING);
        (reached, share, payouts.len())
    };
    assert_eq!([499, 500, u64::MAX].map(at), [(0, 0.499, 0), (1, 0.5, 1), (2, 1.0, 2)]);
}

#[test]
fn it_pays_from_its_start_until_two_weeks_after_its_end() {
    let paid = |at| standing(goal(USUAL), 1000, at).payouts.len();
    assert_eq!([BEFORE, RUNNING, IN_REVIEW, OVER].map(paid), [0, 2, 2, 0]);
    let mut longer = fields(USUAL);
    longer["schedule"]["review"] = "P30D".into();
    assert!(standing(manifest("goal/hold", longer), 1000, OVER).claimable);
}

#[test]
fn renaming_moving_and_adding_owe_only_what_was_added() {
    let paid = standing(goal(USUAL), 2000, RUNNING).payouts;
    assert_ne!(paid[0].id, paid[1].id);
    let before = catalogue(&[gems(), goal(USUAL)]);
    let moved = goal(&[("First", 100, &[30]), ("Renamed", 400, &[100, 100]), ("Last", 900, &[])]);
    let after = before.edited(&before.pin_ledgers(edit(&before, &[moved], &[]), instant(RUNNING)));
    let question = GoalProgress { goal: "hold".parse().unwrap(), total: 2000, language: None };
    let mut new = question.answer(&CatalogueAt::new(&after, instant(RUNNING))).unwrap().payouts;
    new.retain(|payout| !paid.contains(payout));
    assert_eq!(Vec::from_iter(new.iter().map(|payout| payout.quantity)), [30]);
}

#[test]
fn going_back_on_a_goal_that_has_begun_is_a_risk() {
    let cases: [(Milestones, &str); 4] = [
        (&[("Half", 600, &[100]), ("Whole", 1000, &[100])], "raises “Half” from 500 to 600"),
        (&[("Early", 1, &[]), ("Half", 500, &[100]), ("Whole", 1001, &[100])], "raises “Whole”"),
        (&[("Half", 500, &[100])], "drops the milestone “Whole”"),
        (&[("Half", 500, &[90]), ("Whole", 1000, &[100])], "gives less of item/gems at 500"),
    ];
    for (milestones, expected) in cases {
        let at = |now| risks(&[goal(milestones)], &[], now);
        assert!(at(RUNNING).contains(expected) && at(IN_REVIEW).contains(expected), "{expected}");
        assert_eq!([at(BEFORE), at(OVER)], ["", ""], "{expected}");
    }
    let kinder =
        goal(&[("Halfway", 400, &[100, 50]), ("Whole", 1000, &[150]), ("More", 2000, &[])]);
    assert_eq!(risks(&[kinder], &[], RUNNING), "");
}

#[test]
fn so_is_another_metric_a_shorter_review_or_an_override_that_asks_more() {
    let with = |pointer: &str, value: Value| {
        let mut fields = fields(USUAL);
        fields["schedule"]["review"] = "P14D".into();
        *fields.pointer_mut(pointer).unwrap() = value;
        risks(&[manifest("goal/hold", fields)], &[], RUNNING)
    };
    assert!(with("/spec/metric", "wins".into()).contains("counts wins in place of waves"));
    assert!(with("/schedule/review", "P1D".into()).contains("closes its claims on 9 March 2027"));
    assert_eq!(with("/schedule/review", "P20D".into()), "");
    assert!(risks(&[], &["goal/hold"], IN_REVIEW).contains("removes it"));

    let patch =
        json!({ "spec": fields(&[("Half", 900, &[100]), ("Whole", 1000, &[100])])["spec"] });
    let spec = json!({ "targets": ["goal/hold"], "patch": patch });
    let harder = manifest("override/harder", json!({ "spec": spec }));
    assert!(risks(&[harder], &[], RUNNING).contains("raises “Half”"));
}
