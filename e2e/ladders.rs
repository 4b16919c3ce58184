//! Posting rating histograms, and reading them back.

use chrono::{TimeDelta, Utc};
use manifests::time::rfc3339;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Almanac, Api, DEV, PROD};

pub const FAR_OFF: &str = "2089-01-01T00:00:00Z";

/// A season of 90 days that begins `days_from_today` days from today.
pub fn season(id: &str, days_from_today: i64) -> Value {
    let start = format!("{}T00:00", Utc::now().date_naive() + TimeDelta::days(days_from_today));
    json!({
        "kind": "season", "id": id, "name": format!("Season {id}"),
        "schedule": { "type": "once", "zone": "UTC", "start": start, "duration": "P90D" },
    })
}

/// The running season `s1`, and the ladder `duel`, whose top rank earns a crown in it.
pub fn ranked_game() -> Vec<Value> {
    let crown =
        json!({ "kind": "item", "id": "crown", "name": "Crown", "spec": { "type": "cosmetic" } });
    let ladder = json!({
        "kind": "ladder", "id": "duel", "name": "Duel",
        "spec": {
            "ranks": [{ "id": "Silver", "minRating": 0 }, { "id": "Gold", "minRating": 1500 }],
            "decay": { "fromRank": "Gold", "idleDays": 14, "ratingPerDay": 25 },
            "rewards": [{ "season": "s1", "rank": "Gold", "rewards": [{ "item": "crown" }] }],
        },
    });
    vec![season("s1", -30), crown, ladder]
}

/// A histogram of `s1` with 300 players in Silver, and 100 that straddle the edge evenly.
pub fn histogram(days_ago: i64, time: &str, in_gold: u32) -> Value {
    let day = Utc::now().date_naive() - TimeDelta::days(days_ago);
    json!({
        "season": "s1", "takenAt": format!("{day}T{time}:00Z"),
        "buckets": [
            { "from": 1000, "to": 1400, "players": 300 },
            { "from": 1400, "to": 1600, "players": 100 },
            { "from": 1600, "to": 2000, "players": in_gold },
        ],
    })
}

/// The API with a new token of that scope for `dev`.
pub fn api_with_scope(demo: &Almanac, scope: &str) -> Api {
    let request =
        json!({ "name": "A test", "game": "vanguard", "environment": "dev", "scope": scope });
    let token = demo.api("admin").post("/v1/tokens", &request).expect(201).json();
    assert_eq!(token["scope"], scope);
    demo.anonymous().bearer(token["token"].as_str().unwrap())
}

pub fn histograms(ladder: &str) -> String {
    format!("{DEV}/ladders/{ladder}/histograms")
}

#[test]
fn the_latest_histogram_of_each_day_is_kept_and_read_by_rank() {
    let demo = Almanac::demo();
    demo.publish(DEV, &ranked_game());
    let backend = api_with_scope(&demo, "ladders");
    let staff = demo.api("finance");
    let logged = demo.log_size();
    let is_kept =
        |body| backend.post(&histograms("duel"), &body).expect(200).json()["kept"] == true;
    assert!(is_kept(histogram(3, "12:00", 0)));
    assert!(is_kept(histogram(2, "08:00", 7)));
    assert!(is_kept(histogram(2, "20:00", 300)) && is_kept(histogram(2, "20:00", 300)));
    assert!(!is_kept(histogram(2, "19:59", 9)), "one that arrives late does not undo a newer");
    assert_eq!(demo.log_size(), logged, "measurements are not events");

    let ancient = staff.get(&format!("{}?season=s1&cursor=-5000-01-01", histograms("duel")));
    assert_eq!(ancient.expect(200).json()["items"], json!([]));
    let readings = staff.list(&format!("{}?season=s1&limit=1", histograms("duel")));
    let ranks: Vec<_> = readings.iter().map(|reading| &reading["ranks"][1]).collect();
    let latest =
        json!({ "rank": "Gold", "name": "Gold", "players": 350, "share": 0.5, "change": 0.375 });
    let first =
        json!({ "rank": "Gold", "name": "Gold", "players": 50, "share": 0.125, "change": null });
    assert_eq!(ranks, [&latest, &first]);
    let listed = staff.list(&format!("{DEV}/ladders"));
    assert_eq!(listed, [staff.get(&format!("{DEV}/ladders/duel")).expect(200).json()]);
    assert_eq!(listed[0]["latest"], readings[0]);
    assert_eq!(listed[0]["rewards"], json!(["", "Crown"]));
}

#[test]
fn a_malformed_histogram_is_refused_at_its_fault_and_leaves_nothing() {
    let demo = Almanac::demo();
    demo.publish(DEV, &ranked_game());
    let backend = api_with_scope(&demo, "ladders");
    let many = (0..501).map(|from| json!({ "from": from, "to": from + 1, "players": 1 }));
    for (path, value) in [
        ("/buckets", json!([])),
        ("/buckets", many.collect()),
        ("/buckets/1/from", json!(1399)),
        ("/buckets/0/to", json!(1000)),
        ("/buckets/2/to", json!(1e12)),
        ("/buckets/0/players", json!(-1)),
        ("/buckets/0/players", json!(1.5)),
        ("/season", json!("s9")),
        ("/takenAt", json!("yesterday")),
        ("/takenAt", rfc3339(Utc::now() + TimeDelta::hours(1)).into()),
        ("/takenAt", rfc3339(Utc::now() - TimeDelta::days(40)).into()),
    ] {
        let mut body = histogram(1, "12:00", 0);
        *body.pointer_mut(path).unwrap() = value;
        let problem = backend.post(&histograms("duel"), &body).problem(422);
        assert_eq!(problem["findings"][0]["path"], path, "{problem}");
    }
    assert!(demo.api("editor").list(&histograms("duel")).is_empty());
}

#[test]
fn only_a_ladders_token_posts_and_it_does_nothing_else() {
    let demo = Almanac::demo();
    demo.publish(DEV, &ranked_game());
    let backend = api_with_scope(&demo, "ladders");
    let body = histogram(1, "12:00", 0);
    demo.anonymous().post(&histograms("duel"), &body).problem(401);
    for other in [api_with_scope(&demo, "server"), demo.api("admin"), demo.api("ladders")] {
        other.post(&histograms("duel"), &body).problem(403);
    }
    for route in ["snapshot", "manifests", "ladders", "ladders/duel/histograms"] {
        backend.get(&format!("{DEV}/{route}")).problem(403);
    }
    backend.post("/v1/tokens", &json!({ "name": "More" })).problem(403);
    let unbound = json!({ "name": "Unbound", "scope": "ladders" });
    demo.api("admin").post("/v1/tokens", &unbound).problem(422);
    let bound =
        json!({ "name": "Mine", "scope": "ladders", "game": "vanguard", "environment": "dev" });
    demo.api("editor").post("/v1/tokens", &bound).problem(403);

    backend.post(&histograms("duel"), &body).expect(200);
    let tokens = demo.api("admin").list("/v1/tokens");
    let own =
        tokens.iter().find(|token| token["scope"] == "ladders" && token["environment"] == "dev");
    let id = own.unwrap()["id"].to_string().replace('"', "");
    demo.api("admin").send("DELETE", &format!("/v1/tokens/{id}"), b"").expect(204);
    backend.post(&histograms("duel"), &body).problem(401);
}

#[test]
fn to_a_ladders_token_what_is_embargoed_does_not_exist() {
    let demo = Almanac::demo();
    demo.publish(DEV, &ranked_game());
    let backend = api_with_scope(&demo, "ladders");
    let refusals = || {
        let mut of_next_season = histogram(1, "12:00", 0);
        of_next_season["season"] = "s2".into();
        let ladder = backend.post(&histograms("secret"), &histogram(1, "12:00", 0)).problem(404);
        [ladder, backend.post(&histograms("duel"), &of_next_season).problem(422)]
    };
    let while_absent = refusals();
    let mut next_season = season("s2", 60);
    next_season["revealAt"] = rfc3339(Utc::now() + TimeDelta::days(50)).into();
    let ladder = json!({
        "kind": "ladder", "id": "secret", "name": "Secret", "revealAt": FAR_OFF,
        "spec": { "ranks": [{ "id": "Only", "minRating": 0 }] },
    });
    demo.publish(DEV, &[next_season, ladder]);
    assert_eq!(refusals(), while_absent);
}

#[test]
fn the_demo_makes_up_a_history_for_its_ladders_once() {
    let mut demo = Almanac::demo();
    demo.publish(
        PROD,
        &[json!({
            "kind": "ladder", "id": "duel", "name": "Duel",
            "spec": { "ranks": [{ "id": "Only", "minRating": 0 }] },
        })],
    );
    let mut restart = || {
        demo.stop(Signal::SIGTERM);
        demo = demo.start_again();
        demo.api("editor").list(&format!("{PROD}/ladders/duel/histograms"))
    };
    let history = restart();
    let players: Vec<_> =
        history.iter().map(|histogram| histogram["players"].as_u64().unwrap()).collect();
    assert!(players.len() > 1 && players.first() > players.last(), "{players:?}");
    // Midnight may pass meanwhile, and add a day.
    assert!(restart().ends_with(&history));
}

#[test]
fn a_seasons_readings_and_rewards_go_by_the_ranks_that_it_kept() {
    let demo = Almanac::demo();
    demo.publish(DEV, &ranked_game());
    api_with_scope(&demo, "ladders")
        .post(&histograms("duel"), &histogram(1, "12:00", 0))
        .expect(200);
    let staff = demo.api("finance");
    let seen = || {
        let view = staff.get(&format!("{DEV}/ladders/duel?season=s1")).expect(200).json();
        let rule = staff.get(&format!("{DEV}/rules/rank?ladder=duel&rating=1600&season=s1"));
        json!([
            view["latest"],
            view["rewards"],
            staff.list(&histograms("duel")),
            rule.expect(200).json()
        ])
    };
    let before = seen();
    let mut ladder = ranked_game().remove(2);
    ladder["spec"]["seasonRanks"] =
        json!([{ "seasons": ["s1"], "ranks": ladder["spec"]["ranks"] }]);
    ladder["spec"]["ranks"] = json!([{ "id": "Gold", "minRating": 1700 }]);
    demo.publish(DEV, &[ladder]);
    assert_eq!(seen(), before);
}
