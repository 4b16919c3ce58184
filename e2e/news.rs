//! Pictures, news and community goals.

use chrono::{TimeDelta, Utc};
use manifests::time::rfc3339;
use manifests::{Digest, sample};
use serde_json::{Value, json};

use crate::ladders::api_with_scope;
use crate::previews;
use crate::public_page::settings;
use crate::support::{Almanac, DEV, PROD, eventually};

const ARTWORK: &str = "/v1/games/vanguard/artwork";

/// Three days from `hours` after now.
fn starting_in(hours: i64) -> Value {
    let start = (Utc::now() + TimeDelta::hours(hours)).format("%Y-%m-%dT%H:%M").to_string();
    json!({ "type": "once", "zone": "UTC", "start": start, "duration": "P3D" })
}

/// A news item with an uploaded picture of its own, and that picture's hash.
fn news(demo: &Almanac, id: &str, mut fields: Value) -> (Value, Digest) {
    let picture = format!("GIF89a {id}");
    demo.api("editor").send("POST", ARTWORK, picture.as_bytes()).expect(201);
    let hash = Digest::of(picture);
    fields["kind"] = "news".into();
    fields["id"] = id.into();
    fields["name"] = format!("The {id} news").into();
    fields["spec"] = json!({ "body": "<b>Hello</b>", "picture": hash });
    (fields, hash)
}

#[test]
fn a_picture_reaches_each_token_on_any_node_only_when_that_token_may_know_of_it() {
    let demo = Almanac::demo();
    let reveal = Utc::now() + TimeDelta::days(2);
    let (running, of_running) = news(&demo, "running", json!({ "schedule": starting_in(-1) }));
    let (planned, of_planned) = news(&demo, "planned", json!({ "schedule": starting_in(24) }));
    let (secret, of_secret) = news(&demo, "secret", json!({ "revealAt": rfc3339(reveal) }));
    demo.publish(PROD, &[running, planned, secret]);
    let edge = demo.delivery_node(&demo.database().url());
    let [server, client] =
        ["server", "client"].map(|who| edge.anonymous().bearer(&demo.token(who)));
    let path = |hash: Digest| format!("{PROD}/pictures/{hash}");

    let page = client.header("origin", "https://game.example");
    let served = page.get(&path(of_running)).expect(200);
    assert_eq!(Digest::of(&served.bytes), of_running);
    for (header, expected) in [
        ("content-type", "image/gif"),
        ("cache-control", "private, max-age=31536000, immutable"),
        ("x-content-type-options", "nosniff"),
        ("access-control-allow-origin", "*"),
    ] {
        assert_eq!(served.header(header), expected);
    }
    client.header("if-none-match", &served.header("etag")).get(&path(of_running)).expect(304);

    server.get(&path(of_planned)).expect(200);
    let unknown = client.get(&path(Digest::of("unknown"))).expect(404).text;
    let artwork = Digest::of(sample::ARTWORK);
    for (api, hash) in [(&client, of_planned), (&server, of_secret), (&server, artwork)] {
        assert_eq!(api.get(&path(hash)).expect(404).text, unknown);
    }
    let later = format!("{}?at={}", path(of_secret), rfc3339(reveal));
    server.get(&later).problem(403);
    let tester = demo.anonymous().bearer(&previews::token(&demo.api("admin"), &json!({})));
    tester.get(&path(of_secret)).problem(404);
    tester.get(&later).expect(200);

    let refusal = demo.api("admin").delete(&format!("{ARTWORK}/{of_running}")).refusal(409);
    assert!(refusal.contains("news/running"), "{refusal}");
    demo.place_a_stop("news/running");
    eventually("the stop reaches the node", || {
        (client.get(&path(of_running)).status == 404).then_some(())
    });
}

#[test]
fn the_public_page_shows_only_the_news_that_is_running_for_everyone() {
    let demo = Almanac::demo();
    let (all, hashes): (Vec<_>, Vec<_>) = [
        ("running", json!({ "schedule": starting_in(-1) })),
        ("planned", json!({ "schedule": starting_in(24) })),
        ("beta", json!({ "audience": { "rollout": { "percent": 100 } } })),
        ("phone", json!({ "audience": { "platforms": ["ios"] } })),
    ]
    .into_iter()
    .map(|(id, fields)| news(&demo, id, fields))
    .unzip();
    demo.publish(DEV, &[all, vec![settings(true)]].concat());
    let visitor = demo.anonymous();
    let page = visitor.get("/public/vanguard/dev").expect(200).text;
    assert!(page.contains("The running news") && !page.contains("<b>Hello"), "{page}");
    assert_eq!(page.matches(" news</h3>").count(), 1, "{page}");
    let outcome = |hash: &Digest| {
        let address = format!("/public/vanguard/dev/pictures/{hash}");
        (page.contains(&address), visitor.get(&address).status)
    };
    let hidden = (false, 404);
    assert_eq!(Vec::from_iter(hashes.iter().map(outcome)), [(true, 200), hidden, hidden, hidden]);
}

#[test]
fn the_manuals_goal_counts_each_total_once_and_takes_a_correction() {
    let demo = Almanac::demo();
    let blocks = include_str!("../docs/news.md").split("```");
    let written = blocks.filter_map(|block| block.strip_prefix("json\n"));
    let mut put: Vec<Value> = written.map(|block| block.parse().unwrap()).collect();
    put.iter_mut().for_each(|manifest| manifest["schedule"] = starting_in(-30));
    put.push(json!({ "kind": "item", "id": "credits", "name": "Credits", "spec": { "type": "currency" } }));
    demo.publish(DEV, &put);
    let server = demo.anonymous().bearer(&demo.dev_token());
    let feed = server.get(&format!("{DEV}/rules/news-feed?language=de")).expect(200).json();
    assert_eq!(feed["news"][0]["linkLabel"], "Spielen");

    let backend = api_with_scope(&demo, "ladders");
    let now = Utc::now();
    let after_posting = |metric: &str, sum: u32, hours_ago: i64| {
        let taken_at = rfc3339(now - TimeDelta::hours(hours_ago));
        let outcome = json!({ "ref": "goal/clear-the-docks", "metric": metric, "players": 9, "sum": sum, "takenAt": taken_at });
        backend.post(&format!("{DEV}/outcomes"), &outcome).expect(200);
        let goal = server.get(&format!("{DEV}/goals/clear-the-docks")).expect(200).json();
        ["total", "reached"].map(|field| goal[field].as_u64().unwrap())
    };
    assert_eq!(after_posting("barrels", 900_000, 0), [0, 0], "another metric");
    assert_eq!(after_posting("crates", 600_000, 1), [600_000, 1]);
    assert_eq!(after_posting("crates", 600_000, 1), [600_000, 1], "a repeat");
    assert_eq!(after_posting("crates", 100_000, 28), [600_000, 1], "a late post");
    assert_eq!(after_posting("crates", 400_000, 1), [400_000, 0], "a correction");

    let stop = json!({ "ref": "goal/clear-the-docks", "reason": "A test" });
    demo.api("editor").post(&format!("{DEV}/stops"), &stop).expect(201);
    server.get(&format!("{DEV}/goals/clear-the-docks")).problem(404);
    demo.api("editor").get(&format!("{DEV}/goals/clear-the-docks")).expect(200);

    let page = demo.anonymous().get("/public/vanguard/prod").expect(200).text;
    let goal = demo.api("server").get(&format!("{PROD}/goals/hold-the-pass")).json();
    let total = goal["total"].as_u64().unwrap();
    assert!(total > 0 && page.contains(&format!("aria-valuenow=\"{total}\"")), "{page}");
}
