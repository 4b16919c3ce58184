//! News, and the feed that a player gets.

use almanac_manifests::answer::Recipient;
use almanac_manifests::rules::{CatalogueAt, NewsFeed, Question, Story};
use almanac_manifests::{Catalogue, Manifest, Player, read};
use serde_json::{Value, json};

use crate::support::{catalogue, instant, manifest, once, written};

const NOW: &str = "2027-03-01T12:00Z";

fn news(id: &str, mut fields: Value) -> Manifest {
    fields["spec"]["body"] = format!("About {id}").into();
    manifest(&format!("news/{id}"), fields)
}

fn feed(catalogue: &Catalogue, player: &Value, at: &str) -> Vec<Story> {
    let player: Player = serde_json::from_value(player.clone()).unwrap();
    let view = CatalogueAt::new(catalogue, instant(at)).for_player(&player);
    NewsFeed::default().answer(&view).unwrap().news
}

fn ids(stories: &[Story]) -> Vec<&str> {
    stories.iter().map(|story| story.id.as_str()).collect()
}

#[test]
fn a_link_is_https_or_the_games_own_scheme() {
    let is_taken = |link: &str| {
        let spec = json!({ "body": "Hello", "link": link });
        read::manifest(&written("news/a", json!({ "spec": spec }))).is_ok()
    };
    for link in ["https://studio.example/a?b=c@d#e", "orbit://shop/gems", "com.studio.orbit://"] {
        assert!(is_taken(link), "{link}");
    }
    for link in [
        "javascript:alert(1)",
        "javascript://%0aalert(1)",
        "JavaScript://x",
        " javascript://x",
        "java\tscript://x",
        "data:text/html,https://x",
        "file:///etc/hosts",
        "http://studio.example",
        "https:///x",
        "https://studio.example@other.example",
        "https://studio.example\\other.example",
        "https://studio.example/a b",
        "//studio.example",
        "studio.example",
    ] {
        assert!(!is_taken(link), "{link}");
    }
}

#[test]
fn a_feed_has_what_the_player_has_now_by_priority_and_then_by_age() {
    let game = catalogue(&[
        news("always", json!({})),
        news("older", json!({ "schedule": once("2027-02-20T00:00", "P30D") })),
        news("newer", json!({ "schedule": once("2027-02-27T00:00", "P30D") })),
        news("pinned", json!({ "spec": { "priority": 1 } })),
        news("ended", json!({ "schedule": once("2027-02-01T00:00", "P1D") })),
        news("unstarted", json!({ "schedule": once("2027-03-01T12:01", "P1D") })),
        news("secret", json!({ "revealAt": "2027-04-01T00:00:00Z" })),
        news("phones", json!({ "audience": { "platforms": ["ios"] } })),
    ]);
    assert_eq!(ids(&feed(&game, &json!({}), NOW)), ["pinned", "newer", "older", "always"]);
    let on_a_phone = feed(&game, &json!({ "platform": "ios" }), NOW);
    assert_eq!(ids(&on_a_phone), ["pinned", "newer", "older", "always", "phones"]);
}

#[test]
fn a_game_client_is_sent_nothing_of_news_that_is_announced_but_has_not_started() {
    let mut schedule = once("2027-03-02T00:00", "P1D");
    schedule["preview"] = "P7D".into();
    let game = catalogue(&[news("surprise", json!({ "schedule": schedule }))]);
    let player = Player::default();
    let is_sent = |at: &str| {
        let view = CatalogueAt::new(&game, instant(at)).for_player(&player);
        String::from_utf8_lossy(&view.written_for(Recipient::Client, None).text)
            .contains("surprise")
    };
    assert!(!is_sent(NOW) && is_sent("2027-03-02T00:00Z"));
}

#[test]
fn a_story_is_in_the_players_language_and_each_window_has_a_key_of_its_own() {
    let daily = json!({ "type": "cron", "zone": "UTC", "cron": "0 10 * * *", "duration": "PT8H" });
    let translations = json!({ "de": { "name": "Tipp", "spec": { "body": "Ducken hilft" } } });
    let game =
        catalogue(&[news("tip", json!({ "schedule": daily, "translations": translations }))]);
    let told = |language: &str, at: &str| {
        let Story { key, headline, body, .. } =
            feed(&game, &json!({ "language": language }), at).remove(0);
        [key, headline, body]
    };
    assert_eq!(told("de-AT", NOW), ["tip@2027-03-01T10:00", "Tipp", "Ducken hilft"]);
    assert_eq!(told("fr", "2027-03-02T17:00Z"), ["tip@2027-03-02T10:00", "tip", "About tip"]);
}
