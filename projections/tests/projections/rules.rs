//! A rule asked of a snapshot, against the same rule asked of the catalogue that it came from.

use almanac_projections::{Environment, compile};
use chrono::TimeDelta;
use manifests::kinds::{LocalPlayKind, PlatformClass};
use manifests::rules::*;
use manifests::snapshot::Snapshot;
use manifests::time::Instant;
use manifests::{Id, Target, Viewpoint};
use serde_json::{Value, json};

use crate::support::{instant, released};

const MODES: [&str; 7] = ["always", "weekend", "odd", "even", "servers", "secret", "nothing"];

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn start() -> Instant {
    instant("2027-03-01T00:00Z")
}

fn game() -> (Environment, Snapshot) {
    let cron = |cron, duration| json!({ "type": "cron", "zone": "Europe/Berlin", "cron": cron, "duration": duration, "from": "2027-01-01T00:00" });
    let entries: Vec<_> =
        MODES[..5].iter().map(|mode| json!({ "mode": mode, "weight": 2 })).collect();
    let coins = json!([{ "item": "coin", "quantity": 10 }]);
    let mut manifests = json!([
        { "kind": "mode", "id": "always", "spec": {
            "plugin": "Core", "listenServer": true, "localPlay": [{ "kind": "lan", "players": [2] }],
        } },
        { "kind": "mode", "id": "weekend", "schedule": cron("0 10 * * FRI", "P3D") },
        { "kind": "mode", "id": "odd" },
        { "kind": "mode", "id": "even", "spec": { "cabinet": true } },
        { "kind": "mode", "id": "servers", "audience": { "targets": ["ShippingClient"] } },
        { "kind": "mode", "id": "secret", "revealAt": "2028-01-01T00:00:00Z" },
        { "kind": "rotation", "id": "daily", "schedule": cron("0 0 * * *", "P1D"),
          "spec": { "slots": [["mode/odd"], ["mode/even"]] } },
        { "kind": "playlist", "id": "quick", "spec": { "entries": entries } },
        { "kind": "item", "id": "coin", "spec": { "type": "currency" } },
        { "kind": "season", "id": "s",
          "schedule": { "type": "once", "zone": "UTC", "start": "2027-01-01T00:00", "duration": "P70D" } },
        { "kind": "battlePass", "id": "pass", "spec": {
            "season": "s", "xpPerTier": 100, "tiers": [{ "free": coins }], "excessXp": { "premium": coins },
        } },
        { "kind": "ladder", "id": "duel", "spec": {
            "ranks": [{ "id": "Gold", "minRating": 0 }], "fairWindow": 0.1,
            "decay": { "fromRank": "Gold", "idleDays": 3, "ratingPerDay": 2.5 },
            "rewards": [{ "season": "s", "rank": "Gold", "rewards": coins }],
        } },
    ]);
    for manifest in manifests.as_array_mut().unwrap() {
        manifest["name"] = manifest["id"].clone();
    }
    let environment = released(&manifests);
    let snapshot = compile(&environment, start(), &Viewpoint::default());
    (environment, snapshot)
}

fn answers(shelf: &impl Shelf) -> Vec<Value> {
    fn asked(shelf: &impl Shelf, question: &impl Question) -> Value {
        json!(question.answer(shelf).unwrap())
    }
    let ladder = id("duel");
    let rating = 1500.0;
    let rd = 50.0;
    let mut answers = vec![
        json!(format!("{:?}", shelf.availability(&"battlePass/pass".parse().unwrap()))),
        asked(shelf, &PassProgress { pass: id("pass"), xp: 450, premium: true }),
        asked(shelf, &RankDecay { ladder: ladder.clone(), rank: id("Gold"), idle_days: 5 }),
        asked(shelf, &Rank { ladder: ladder.clone(), rating, season: Some(id("s")) }),
        asked(
            shelf,
            &MatchFairness { ladder, rating, rd, opponent_rating: 1600.0, opponent_rd: rd },
        ),
    ];
    answers.extend(
        (0..10).map(|seed| asked(shelf, &QuickPlay { playlist: id("quick"), seed: Seed(seed) })),
    );
    for mode in MODES.map(id) {
        for target in Target::ALL {
            answers.push(asked(shelf, &ModeGate { mode: mode.clone(), target }));
            answers.push(asked(shelf, &ModeTransition { from: None, to: mode.clone(), target }));
        }
        let kind = LocalPlayKind::Lan;
        let platform_class = PlatformClass::Pc;
        answers.push(asked(
            shelf,
            &LocalPlay { mode, kind, players: 2, platform_class, backend: false },
        ));
    }
    answers
}

#[test]
fn a_snapshot_answers_as_its_catalogue_does_up_to_its_horizon() {
    let (environment, snapshot) = game();
    let instants = (0..).map(|step| start() + TimeDelta::hours(23 * step));
    let mut seen = Vec::new();
    for at in instants.take_while(|at| *at < snapshot.horizon) {
        let expected = answers(&CatalogueAt::new(&environment.catalogue, at));
        assert_eq!(answers(&SnapshotAt::new(&snapshot, at)), expected, "at {at}");
        if !seen.contains(&expected) {
            seen.push(expected);
        }
    }
    assert_eq!(seen.len(), 8, "weekend or not, odd or even, in season or not");
}

#[test]
fn fields_from_a_later_version_are_ignored_and_an_unknown_value_closes_the_gate() {
    let (_, mut snapshot) = game();
    let before = answers(&SnapshotAt::new(&snapshot, start()));
    for manifest in snapshot.manifests.values_mut() {
        manifest["later"] = true.into();
        manifest["spec"]["later"] = true.into();
    }
    assert_eq!(answers(&SnapshotAt::new(&snapshot, start())), before);

    snapshot.manifests.get_mut("mode/always").unwrap()["spec"]["network"] = "mesh".into();
    let gate = ModeGate { mode: id("always"), target: Target::LanOffline };
    let gate = gate.answer(&SnapshotAt::new(&snapshot, start())).unwrap();
    assert!(!gate.enabled && gate.reason.starts_with("mode/always cannot be read"), "{gate:?}");
}

#[test]
fn a_stopped_mode_is_blocked_and_playlists_and_passes_go_on_without_what_is_stopped() {
    let (_, mut snapshot) = game();
    snapshot.stopped = vec!["item/coin".into(), "mode/always".into()];
    let shelf = SnapshotAt::new(&snapshot, start());
    let switch = ModeTransition { from: None, to: id("always"), target: Target::Editor };
    assert_eq!(switch.answer(&shelf).unwrap().result, TransitionResult::Blocked);
    let pick = QuickPlay { playlist: id("quick"), seed: Seed(0) }.answer(&shelf).unwrap();
    assert_eq!(pick.mode, Some(id("weekend")));
    let progress =
        PassProgress { pass: id("pass"), xp: 100, premium: true }.answer(&shelf).unwrap();
    assert_eq!((progress.tier, progress.rewards), (1, Vec::new()));
}
