//! The game rules over HTTP and through the client.

use chrono::TimeDelta;
use client::rules::{ModeGate, PassProgress, QuickPlay, Seed};
use client::{Client, Error, Target, TrustedKey, Viewpoint};
use serde_json::{Value, json};

use crate::support::{Almanac, Api, DEV, PROD};

/// One of each kind that a rule reads, with `prefix` before each id.
pub fn content(prefix: &str, year: u16) -> Vec<Value> {
    let id = |name: &str| format!("{prefix}{name}");
    let coins = json!([{ "item": id("coin"), "quantity": 50 }]);
    let start = format!("{year}-01-01T00:00");
    let manifests = json!([
        { "kind": "item", "id": id("coin"), "name": "Coin", "spec": { "type": "currency" } },
        { "kind": "season", "id": id("season"), "name": "Season",
          "schedule": { "type": "once", "zone": "UTC", "start": start, "duration": "P90D" } },
        { "kind": "battlePass", "id": id("pass"), "name": "Pass", "spec": {
            "season": id("season"), "xpPerTier": 1000, "tiers": [{ "free": coins }, { "premium": coins }],
        } },
        { "kind": "mode", "id": id("duel"), "name": "Duel", "spec": {
            "plugin": "Duel", "dedicatedServer": true,
            "localPlay": [{ "kind": "lan", "players": [2], "needsBackend": true }],
        } },
        { "kind": "mode", "id": id("solo"), "name": "Solo" },
        { "kind": "playlist", "id": id("quick"), "name": "Quick", "spec": {
            "entries": [{ "mode": id("solo"), "weight": 3 }, { "mode": id("duel") }],
        } },
        { "kind": "ladder", "id": id("ladder"), "name": "Ladder", "spec": {
            "ranks": [{ "id": "Gold", "minRating": 0 }, { "id": "Diamond", "minRating": 2000 }],
            "decay": { "fromRank": "Diamond", "idleDays": 14, "ratingPerDay": 2.5 },
            "rewards": [{ "season": id("season"), "rank": "Gold", "rewards": coins }],
        } },
    ]);
    serde_json::from_value(manifests).unwrap()
}

/// A question for each rule, with `@` where a prefix goes.
const QUESTIONS: [&str; 8] = [
    "pass-progress?pass=@pass&xp=1500",
    "rank-decay?ladder=@ladder&rank=Diamond&idleDays=16",
    "rank?ladder=@ladder&rating=1500.5&season=@season",
    "match-fairness?ladder=@ladder&rating=1500&rd=200&opponentRating=1500&opponentRd=30",
    "quick-play?playlist=@quick&seed=-9223372036854775808",
    "mode-gate?mode=@duel&target=ArcadeCabinet",
    "mode-transition?from=@solo&to=@duel&target=DedicatedServer",
    "local-play?mode=@duel&kind=lan&players=2&platformClass=pc&backend=true",
];

#[test]
fn a_game_server_gets_each_rules_answer_and_is_told_what_it_asked_wrongly() {
    let demo = Almanac::demo();
    demo.publish(DEV, &content("", 2090));
    let server = demo.anonymous().bearer(&demo.dev_token());
    let ask = |question: &str| server.get(&format!("{DEV}/rules/{}", question.replace('@', "")));

    let coins = json!([{ "item": "coin", "quantity": 50 }]);
    let answers = [
        json!({
            "tier": 1, "xpIntoTier": 500, "xpToNext": 500, "rewards": coins, "claimUntil": "2090-04-15T00:00:00Z",
            "payouts": [{ "id": "battlePass/pass/coin/free/1/0", "item": "coin", "quantity": 50, "tier": 1, "track": "free" }],
        }),
        json!({ "decays": true, "ratingLost": 7.5 }),
        json!({
            "rank": "Gold", "name": "Gold", "rewards": coins, "afterReset": 1500.5, "claimUntil": null,
            "payouts": [{ "id": "ladder/ladder/season/coin/0", "item": "coin", "quantity": 50 }],
        }),
        json!({ "expected": 0.5, "fair": true }),
        json!({ "mode": "solo" }),
        json!({ "enabled": false, "reason": "the mode is not made for the cabinet" }),
        json!({ "result": "Succeeded", "plugin": "Duel" }),
        json!({ "allowed": true, "reason": "the mode offers LAN play for 2 players on PC" }),
    ];
    for (question, answer) in QUESTIONS.into_iter().zip(answers) {
        let reply = ask(question).expect(200);
        assert_eq!((reply.json(), reply.header("cache-control")), (answer, "no-store".into()));
    }

    for (question, path) in [
        ("pass-progress?pass=pass", "/xp"),
        ("pass-progress?pass=pass&xp=-1", "/xp"),
        ("pass-progress?pass=pass&xp=1.0", "/xp"),
        ("pass-progress?pass=pass&xp=1&premuim=true", "/premuim"),
        ("rank?ladder=ladder&rating=NaN", "/rating"),
        ("rank?ladder=ladder&rating=1e999", "/rating"),
        ("rank-decay?ladder=ladder&rank=Wood&idleDays=1", "/rank"),
        ("rank-decay?ladder=ladder&rank=Gold&idleDays=5000000000", "/idleDays"),
        ("match-fairness?ladder=ladder&rating=1&rd=-1&opponentRating=1&opponentRd=1", "/rd"),
        ("quick-play?playlist=quick&seed=1.5", "/seed"),
        ("mode-gate?mode=duel&target=Toaster", "/target"),
    ] {
        assert_eq!(ask(question).problem(422)["findings"][0]["path"], path, "{question}");
    }
    let unknown = ask("luck").refusal(404);
    assert!(
        QUESTIONS.iter().all(|question| unknown.contains(question.split('?').next().unwrap())),
        "{unknown}"
    );
    assert!(ask(&format!("{}&at=2090-01-01T00:00Z", QUESTIONS[0])).refusal(403).contains("staff"));
    let elsewhere = format!("{PROD}/rules/mode-gate?mode=duel&target=Editor");
    server.get(&elsewhere).problem(403);
    demo.anonymous().get(&elsewhere).problem(401);
}

#[test]
fn an_embargoed_manifest_answers_exactly_as_one_that_does_not_exist() {
    let demo = Almanac::demo();
    demo.publish(DEV, &content("", 2090));
    let server = demo.anonymous().bearer(&demo.dev_token());
    let replies = |api: &Api, suffix: &str| {
        let more = [
            "rank?ladder=ladder&rating=1&season=@season",
            "rank-decay?ladder=@ladder&rank=Wood&idleDays=1",
            "mode-transition?from=@duel&to=@duel&target=Editor",
            "pass-progress?pass=@pas&xp=1",
        ];
        let replies = QUESTIONS.iter().chain(&more).map(|question| {
            let reply = api.get(&format!("{DEV}/rules/{}{suffix}", question.replace('@', "next-")));
            (reply.status, reply.text)
        });
        replies.collect::<Vec<_>>()
    };
    let absent = replies(&server, "");
    let statuses: Vec<_> = absent.iter().map(|(status, _)| *status).collect();
    assert_eq!(statuses[..8], [404, 404, 404, 404, 404, 200, 200, 200]);

    let mut secrets = content("next-", 2091);
    for secret in &mut secrets {
        secret["revealAt"] = "2090-12-01T00:00:00Z".into();
    }
    demo.publish(DEV, &secrets);
    assert_eq!(replies(&server, ""), absent);
    let staff = demo.api("editor");
    assert_eq!(replies(&staff, "&at=2090-11-30T23:59:59Z"), absent);
    let revealed = replies(&staff, "&at=2090-12-01T00:00Z");
    for (revealed, absent) in revealed.iter().zip(&absent).take(QUESTIONS.len()) {
        let (status, _) = revealed;
        assert!(*status == 200 && revealed != absent, "{revealed:?}");
    }
}

/// Gives the key that signs the snapshots.
fn publish_running_content(demo: &Almanac) -> TrustedKey {
    let mut manifests = content("", 2090);
    manifests[2]["schedule"] =
        json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" });
    demo.publish(DEV, &manifests);
    let key = demo.anonymous().get("/v1/keys").expect(200).json()["snapshot"][0].clone();
    TrustedKey::new(key["id"].as_str().unwrap(), key["key"].as_str().unwrap()).unwrap()
}

#[test]
fn the_client_answers_from_the_snapshot_of_its_own_audience_with_almanac_gone() {
    let mut demo = Almanac::demo();
    let key = publish_running_content(&demo);
    let target = Target::DedicatedServer;
    let mut client = Client::new(&demo.url, "vanguard", "dev", &demo.dev_token(), vec![key])
        .with_viewpoint(Viewpoint { target: Some(target), ..Viewpoint::default() });
    let quick_play = QuickPlay { playlist: "quick".parse().unwrap(), seed: Seed(0) };
    assert!(matches!(client.held(), Err(Error::NoSnapshot)));
    let held = client.poll().unwrap();
    let horizon = held.snapshot.horizon;
    let over_http = demo.api("editor").get(&format!("{DEV}/rules/pass-progress?pass=pass&xp=2500"));
    demo.stop(nix::sys::signal::Signal::SIGTERM);

    let progress = PassProgress { pass: "pass".parse().unwrap(), xp: 2500, premium: false };
    assert_eq!(json!(held.ask(&progress).unwrap()), over_http.expect(200).json());
    // A dedicated server cannot run the playlist's first mode, so its snapshot lacks it.
    assert_eq!(held.ask(&quick_play).unwrap().mode, "duel".parse().ok());
    assert!(!held.ask(&ModeGate { mode: "solo".parse().unwrap(), target }).unwrap().enabled);
    assert!(held.ask_at(&quick_play, horizon - TimeDelta::seconds(1)).is_ok());
    assert!(matches!(held.ask_at(&quick_play, horizon), Err(Error::NotCovered { .. })));
}

#[test]
fn the_client_answers_each_rule_by_name_as_the_route_does() {
    let demo = Almanac::demo();
    let key = publish_running_content(&demo);
    let token = demo.dev_token();
    let held = Client::new(&demo.url, "vanguard", "dev", &token, vec![key]).poll().unwrap();
    let server = demo.anonymous().bearer(&token);

    let narrowed = "quick-play?playlist=quick&seed=0&target=DedicatedServer";
    for question in QUESTIONS.into_iter().chain([narrowed]) {
        let question = question.replace('@', "");
        let (rule, query) = question.split_once('?').unwrap();
        let parameters: Value = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        let over_http = server.get(&format!("{DEV}/rules/{question}")).expect(200).json();
        assert_eq!(held.ask_by_name(rule, &parameters).unwrap(), over_http, "{question}");
    }
}
