use almanac_manifests::kinds::{LocalPlayKind, PlatformClass};
use almanac_manifests::rules::*;
use almanac_manifests::{Catalogue, Id, Manifest, Target};
use serde_json::{Value, json};

use crate::support::{catalogue, instant, manifest, once};

const LATER: &str = "2027-06-01T00:00:00Z";

fn id(text: &str) -> Id {
    text.parse().unwrap()
}

fn with_spec(reference: &str, spec: &Value) -> Manifest {
    manifest(reference, json!({ "spec": spec }))
}

fn ask<Q: Question>(catalogue: &Catalogue, question: &Q) -> Result<Q::Answer, RuleError> {
    question.answer(&CatalogueAt::new(catalogue, instant("2027-03-01T00:00Z")))
}

fn told(rewards: &[Award]) -> String {
    let each = rewards.iter().map(|award| format!("{} {}", award.quantity, award.item));
    each.collect::<Vec<_>>().join(", ")
}

/// Four tiers of 1,000 XP, with `extra` laid over the spec.
fn progress(extra: &Value, xp: u64, premium: bool) -> (usize, u64, Option<u64>, String) {
    let tier = |n| json!({ "free": [{ "item": format!("f{n}") }], "premium": [{ "item": format!("p{n}") }] });
    let mut spec = json!({ "season": "s", "xpPerTier": 1000, "tiers": ([1, 2, 3, 4].map(tier)) });
    spec.as_object_mut().unwrap().extend(extra.as_object().cloned().unwrap_or_default());
    let passes = catalogue(&[with_spec("battlePass/p", &spec)]);
    let progress = ask(&passes, &PassProgress { pass: id("p"), xp, premium }).unwrap();
    (progress.tier, progress.xp_into_tier, progress.xp_to_next, told(&progress.rewards))
}

#[test]
fn a_tier_is_reached_at_its_xp_and_premium_unlocks_all_that_are_reached() {
    let at = |xp, premium| progress(&Value::Null, xp, premium);
    assert_eq!(at(999, true), (0, 999, Some(1), String::new()));
    assert_eq!(at(1000, false), (1, 0, Some(1000), "1 f1".into()));
    assert_eq!(at(3500, false), (3, 500, Some(500), "1 f1, 1 f2, 1 f3".into()));
    assert_eq!(at(3500, true).3, "1 f1, 1 p1, 1 f2, 1 p2, 1 f3, 1 p3");
    assert_eq!(at(4250, false), (4, 250, None, "1 f1, 1 f2, 1 f3, 1 f4".into()));
}

#[test]
fn a_tiers_own_cost_overrides_the_passs_and_excess_xp_repeats_without_end() {
    let repeating = json!({ "xp": 300, "free": [{ "item": "coin", "quantity": 5000 }] });
    let extra = json!({ "tiers": [{ "xp": 100 }, {}], "excessXp": repeating });
    let at = |xp| progress(&extra, xp, false);
    assert_eq!(at(100), (1, 0, Some(1000), String::new()));
    assert_eq!(at(1399), (2, 299, Some(1), String::new()));
    assert_eq!(at(1750), (2, 50, Some(250), "10000 coin".into()));
    assert_eq!(at(u64::MAX).3, "9007199254740992 coin");
}

/// The ladder `full` has every rule, and `bare` only ranks.
fn ladders() -> Catalogue {
    let ranks = [("Platinum", 1000), ("Diamond", 2000), ("Grandmaster", 3000)]
        .map(|(id, least)| json!({ "id": id, "minRating": least }));
    let reward = |season, item| json!({ "season": season, "rank": "Diamond", "rewards": [{ "item": item }] });
    let full = json!({
        "ranks": ranks, "fairWindow": 0.15, "softReset": { "toward": 1500, "factor": 0.5 },
        "decay": { "fromRank": "Diamond", "idleDays": 14, "ratingPerDay": 25 },
        "rewards": [reward("s0", "old"), reward("s1", "charm")],
    });
    catalogue(&[
        with_spec("ladder/full", &full),
        with_spec("ladder/bare", &json!({ "ranks": ranks })),
        manifest("season/s1", json!({ "schedule": once("2027-01-01T00:00", "P90D") })),
    ])
}

#[test]
fn decay_begins_at_its_rank_and_on_its_day() {
    let lost = |ladder, rank, idle_days| {
        let question = RankDecay { ladder: id(ladder), rank: id(rank), idle_days };
        ask(&ladders(), &question).map(|loss| (loss.decays, loss.rating_lost))
    };
    assert_eq!(lost("full", "Diamond", 13), Ok((false, 0.0)));
    assert_eq!(lost("full", "Diamond", 14), Ok((true, 25.0)));
    assert_eq!(lost("full", "Grandmaster", 21), Ok((true, 200.0)));
    assert_eq!(lost("full", "Platinum", 30), Ok((false, 0.0)));
    assert_eq!(lost("bare", "Grandmaster", u32::MAX), Ok((false, 0.0)));
    assert_eq!(
        lost("full", "Wood", 1).unwrap_err().to_string(),
        "rank: expected Platinum, Diamond or Grandmaster, found \"Wood\""
    );
}

#[test]
fn a_rating_has_a_rank_that_seasons_rewards_and_a_reset() {
    let standing = |ladder, rating, season: Option<&str>| {
        let answer = ask(&ladders(), &Rank { ladder: id(ladder), rating, season: season.map(id) });
        answer
            .map(|standing| {
                format!("{} [{}] {}", standing.rank, told(&standing.rewards), standing.after_reset)
            })
            .unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(standing("full", 2000.0, Some("s1")), "Diamond [1 charm] 1750");
    assert_eq!(standing("full", 2000.0, None), "Diamond [] 1750");
    assert_eq!(standing("full", 1999.0, Some("s1")), "Platinum [] 1749.5");
    assert_eq!(standing("bare", -5.0, None), "Platinum [] -5");
    assert_eq!(standing("full", 2000.0, Some("s9")), "there is no season/s9");
    assert!(standing("full", f64::NAN, None).starts_with("rating: expected a number"));
}

fn fairness(ladder: &str, numbers: [f64; 4]) -> Result<Fairness, RuleError> {
    let [rating, rd, opponent_rating, opponent_rd] = numbers;
    ask(&ladders(), &MatchFairness { ladder: id(ladder), rating, rd, opponent_rating, opponent_rd })
}

#[test]
fn the_expected_score_counts_both_deviations_and_agrees_with_glickmans_example() {
    for (opponent, rd, both, fair, glickman) in [
        (1400.0, 30.0, "0.618797", true, "0.639"),
        (1550.0, 100.0, "0.441587", true, "0.432"),
        (1700.0, 300.0, "0.319169", false, "0.303"),
    ] {
        let answer = fairness("full", [1500.0, 200.0, opponent, rd]).unwrap();
        assert_eq!((format!("{:.6}", answer.expected).as_str(), answer.fair), (both, fair));
        let certain = fairness("full", [1500.0, 0.0, opponent, rd]).unwrap();
        assert_eq!(format!("{:.3}", certain.expected), glickman);
    }
    let lopsided = fairness("bare", [-1e15, 0.0, 1e15, 0.0]);
    assert_eq!(lopsided, Ok(Fairness { expected: 0.0, fair: true }));
}

#[test]
fn a_number_that_is_no_rating_or_deviation_is_refused_by_name() {
    for (name, numbers) in [
        ("rating", [f64::NAN, 0.0, 0.0, 0.0]),
        ("rd", [0.0, -1.0, 0.0, 0.0]),
        ("opponentRating", [0.0, 0.0, f64::NEG_INFINITY, 0.0]),
        ("opponentRd", [0.0, 0.0, 0.0, f64::MAX]),
    ] {
        let error = fairness("full", numbers).unwrap_err();
        assert!(matches!(error, RuleError::BadParameter { parameter, .. } if parameter == name));
    }
}

/// What each seed draws from `entries`, with a dash for nothing.
fn drawn(entries: &Value, seeds: &[i64]) -> String {
    let mut manifests =
        ["mode/a", "mode/b", "mode/c"].map(|reference| manifest(reference, json!({}))).to_vec();
    manifests.extend([
        manifest("mode/over", json!({ "schedule": once("2027-02-01T00:00", "P28D") })),
        manifest("mode/secret", json!({ "revealAt": LATER })),
        with_spec("playlist/p", &json!({ "entries": entries })),
    ]);
    let playlists = catalogue(&manifests);
    let pick = |seed: &i64| ask(&playlists, &QuickPlay { playlist: id("p"), seed: Seed(*seed) });
    seeds
        .iter()
        .map(|seed| pick(seed).unwrap().mode.map_or("-".into(), |mode| mode.to_string()))
        .collect()
}

#[test]
fn quick_play_walks_the_enabled_entries_by_weight() {
    let entries = json!([
        { "mode": "a", "weight": 3 }, { "mode": "b", "weight": 2, "enabled": false }, { "mode": "c" },
    ]);
    assert_eq!(drawn(&entries, &[0, 1, 2, 4, -2, i32::MIN.into(), i64::MIN]), "aaaaaaa");
    assert_eq!(drawn(&entries, &[3, 7, -3, i64::MAX]), "cccc");
}

#[test]
fn quick_play_passes_over_what_is_unavailable_or_weightless() {
    let none = [
        json!({ "mode": "over" }),
        json!({ "mode": "secret" }),
        json!({ "mode": "a", "weight": 0 }),
    ];
    assert_eq!(drawn(&json!(none), &[0, 1]), "--");
    assert_eq!(drawn(&json!([none[0], none[1], none[2], { "mode": "b" }]), &[0, 1, 2]), "bbb");
    let heavy = ["a", "b"].map(|mode| json!({ "mode": mode, "weight": u32::MAX }));
    assert_eq!(drawn(&json!(heavy), &[i64::from(u32::MAX) - 1, u32::MAX.into()]), "ab");
}

#[test]
fn each_target_admits_its_modes_and_gives_a_reason() {
    // Editor, ShippingClient, DedicatedServer, ListenServer, LANOffline, ArcadeCabinet.
    let everywhere = json!({ "dedicatedServer": true, "listenServer": true, "cabinet": true });
    let mut editor_only = everywhere.clone();
    editor_only["editorOnly"] = true.into();
    for (fields, admitted) in [
        (json!({}), "ES--L-"),
        (json!({ "spec": everywhere }), "ESDLLA"),
        (json!({ "spec": editor_only }), "E-----"),
        (json!({ "spec": { "dedicatedServer": true } }), "ESD-L-"),
        (json!({ "spec": { "listenServer": true } }), "ES-LL-"),
        (json!({ "spec": { "network": "offline" } }), "ES-LL-"),
        (json!({ "spec": { "network": "utility" } }), "ES-LL-"),
        (json!({ "spec": { "network": "coop" } }), "ES--L-"),
        (json!({ "spec": { "network": "competitivePvp" } }), "ES----"),
        (json!({ "spec": { "network": "socialLobby" } }), "ES----"),
        (json!({ "spec": { "requiresOnline": true, "cabinet": true } }), "ES---A"),
        (json!({ "spec": everywhere, "audience": { "targets": ["DedicatedServer"] } }), "--D---"),
        (json!({ "spec": everywhere, "revealAt": LATER }), "------"),
        (json!({ "id": "another" }), "------"),
    ] {
        let modes = catalogue(&[manifest("mode/m", fields.clone())]);
        let found = Target::ALL.map(|target| {
            let gate = ask(&modes, &ModeGate { mode: id("m"), target }).unwrap();
            assert!(gate.reason.contains("mode") || gate.reason.contains("online"), "{gate:?}");
            if gate.enabled { target.to_string().remove(0) } else { '-' }
        });
        assert_eq!(String::from_iter(found), admitted, "{fields}");
    }
}

#[test]
fn a_transition_has_each_of_its_results() {
    use TransitionResult::*;
    let rotation = |slot: &str, reveal_at: Option<&str>| {
        let schedule = once("2027-02-01T00:00", "P60D");
        json!({ "schedule": schedule, "revealAt": reveal_at, "spec": { "slots": [[slot]] } })
    };
    let modes = catalogue(&[
        with_spec("mode/duel", &json!({ "plugin": "Duel" })),
        with_spec("mode/tool", &json!({ "plugin": "Tool", "editorOnly": true })),
        manifest("mode/soon", json!({ "schedule": once("2027-03-01T00:01", "P1D") })),
        manifest("mode/secret", json!({ "revealAt": LATER })),
        manifest("mode/in-turn", json!({})),
        manifest("rotation/open", rotation("mode/in-turn", None)),
        manifest("mode/in-secret-turn", json!({})),
        manifest("rotation/secret", rotation("mode/in-secret-turn", Some(LATER))),
    ]);
    for (from, to, result, plugin) in [
        (Some("removed"), "duel", Succeeded, Some("Duel")),
        (None, "in-turn", Succeeded, None),
        (Some("duel"), "duel", AlreadyActive, Some("Duel")),
        (Some("nothing"), "nothing", UnknownMode, None),
        (Some("secret"), "secret", UnknownMode, None),
        (Some("duel"), "tool", Blocked, None),
        (Some("duel"), "soon", Blocked, None),
        (Some("duel"), "in-secret-turn", Blocked, None),
    ] {
        let question =
            ModeTransition { from: from.map(id), to: id(to), target: Target::ShippingClient };
        assert_eq!(
            ask(&modes, &question),
            Ok(Transition { result, plugin: plugin.map(id) }),
            "{to}"
        );
    }
}

#[test]
fn local_play_refuses_each_thing_that_is_not_offered() {
    use LocalPlayKind::*;
    use PlatformClass::*;
    let offers = json!([
        { "kind": "splitScreen", "players": [2, 4], "platformClasses": ["console"] },
        { "kind": "splitScreen", "players": [2], "platformClasses": ["pc"] },
        { "kind": "lan", "players": [8], "needsBackend": true },
    ]);
    let modes = catalogue(&[with_spec("mode/m", &json!({ "localPlay": offers }))]);
    for (mode, kind, players, platform_class, backend, allowed, reason) in [
        (
            "m",
            SplitScreen,
            4,
            Console,
            false,
            true,
            "offers split-screen play for 4 players on console",
        ),
        ("m", SplitScreen, 2, Pc, false, true, "for 2 players on PC"),
        ("m", Lan, 8, Pc, true, true, "offers LAN play for 8 players on PC"),
        ("m", HotSeat, 2, Pc, true, false, "does not offer hot-seat play"),
        ("m", SplitScreen, 3, Console, true, false, "for 3 players, only for 2 or 4"),
        ("m", SplitScreen, 4, Pc, true, false, "not offer split-screen play for 4 players on PC"),
        ("m", Lan, 8, Pc, false, false, "needs the backend, which is down"),
        ("x", Lan, 8, Pc, true, false, "there is no mode/x"),
    ] {
        let question = LocalPlay { mode: id(mode), kind, players, platform_class, backend };
        let answer = ask(&modes, &question).unwrap();
        assert!(
            answer.allowed == allowed && answer.reason.ends_with(reason),
            "{question:?}: {answer:?}"
        );
    }
}
