//! The page that anyone may see.

use chrono::{SubsecRound, TimeDelta, Utc};
use manifests::time::rfc3339;
use serde_json::{Value, json};

use crate::ladders::{FAR_OFF, api_with_scope, histogram, histograms, ranked_game};
use crate::support::{Almanac, DEV, eventually};

const PAGE: &str = "/public/vanguard/dev";

pub fn settings(public_page: bool) -> Value {
    json!({ "kind": "settings", "id": "game", "name": "Settings", "spec": { "publicPage": public_page } })
}

/// An event of next week, with `extra` fields.
fn event(id: &str, extra: &Value) -> Value {
    let start = format!("{}T18:00", Utc::now().date_naive() + TimeDelta::days(7));
    let mut event = json!({
        "kind": "event", "id": id, "name": format!("The {id} event"),
        "schedule": { "type": "once", "zone": "Asia/Tokyo", "start": start, "duration": "PT2H" },
    });
    event.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    event
}

#[test]
fn the_page_exists_only_while_the_settings_ask_for_it() {
    let demo = Almanac::demo();
    let visitor = demo.anonymous();
    let absent = visitor.get("/public/no-such-game/dev").expect(404).text;
    demo.publish(DEV, &ranked_game());
    api_with_scope(&demo, "ladders")
        .post(&histograms("duel"), &histogram(1, "12:00", 0))
        .expect(200);
    assert_eq!(visitor.get(PAGE).expect(404).text, absent);

    demo.publish(DEV, &[settings(true), event("gala", &json!({}))]);
    let page = visitor.get(&format!("{PAGE}?utm_source=news")).expect(200);
    assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    for words in ["Duel", "400 players", "12.5%", "Crown", "The gala event", "09:00 to 11:00 UTC"] {
        assert!(page.text.contains(words), "{words} is not in {}", page.text);
    }

    demo.publish(DEV, &[settings(false)]);
    assert_eq!(visitor.get(PAGE).expect(404).text, absent);
}

#[test]
fn the_page_tells_nothing_unrevealed_unpublished_or_for_staff() {
    let demo = Almanac::demo();
    let in_three_days = rfc3339(Utc::now() + TimeDelta::days(3));
    let rotation = json!({
        "kind": "rotation", "revealAt": in_three_days, "spec": { "slots": [["event/secret-turn"]] },
    });
    let hidden = [
        event("gala", &json!({ "notes": "A secret note", "params": { "a": "secret" } })),
        event("secret", &json!({ "revealAt": in_three_days })),
        event("secret-tool", &json!({ "audience": { "targets": ["Editor"] } })),
        json!({ "kind": "mode", "id": "couch", "name": "Couch", "audience": { "regions": ["eu"] } }),
        event(
            "secret-for-nobody",
            &json!({ "audience": { "regions": ["na"] }, "spec": { "mode": "couch" } }),
        ),
        event("secret-rotation", &rotation),
        json!({ "kind": "event", "id": "secret-turn", "name": "A secret turn" }),
        json!({
            "kind": "ladder", "id": "secret", "name": "A secret ladder", "revealAt": FAR_OFF,
            "spec": { "ranks": [{ "id": "Only", "minRating": 0 }] },
        }),
        json!({
            "kind": "retrospective", "id": "secret", "name": "A secret look back",
            "revealAt": FAR_OFF, "spec": { "season": "s1", "body": "A secret" },
        }),
    ];
    demo.publish(DEV, &[&ranked_game()[..], &hidden, &[settings(true)]].concat());
    demo.approved(DEV, &json!({ "title": "Soon", "put": [event("secret-draft", &json!({}))] }));
    let page = demo.anonymous().get(PAGE).expect(200).text;
    assert!(page.contains("The gala event") && !page.contains("secret"), "{page}");
}

#[test]
fn a_cached_page_ends_at_a_release_and_at_a_reveal() {
    let demo = Almanac::demo();
    let shows = |words| demo.anonymous().get(PAGE).expect(200).text.contains(words);
    demo.publish(DEV, &[settings(true)]);
    assert!(!shows("The gala event"));
    let reveal = Utc::now().trunc_subsecs(0) + TimeDelta::seconds(3);
    let surprise = event("surprise", &json!({ "revealAt": rfc3339(reveal) }));
    demo.publish(DEV, &[event("gala", &json!({})), surprise]);
    assert!(shows("The gala event"));
    eventually("the surprise is revealed", || {
        let asked = Utc::now();
        let is_shown = shows("The surprise event");
        let answered = Utc::now();
        assert!(if is_shown { reveal <= answered } else { asked < reveal });
        is_shown.then_some(())
    });
}

#[test]
fn markup_in_what_staff_wrote_stays_text() {
    let demo = Almanac::demo();
    let markup = "<script>alert(1)</script>";
    let body = format!(
        "**Bold** {markup} [bad](javascript:alert(1)) [good](https://studio.example/notes) \
         ![pixel](https://elsewhere.example/a.png)"
    );
    let mut manifests = ranked_game();
    manifests.extend([settings(true), event("gala", &json!({}))]);
    manifests.push(json!({
        "kind": "retrospective", "id": "s1", "spec": { "season": "s1", "body": body, "changes": [markup] },
    }));
    for manifest in &mut manifests {
        manifest["name"] = markup.into();
        manifest["description"] = markup.into();
    }
    demo.publish(DEV, &manifests);
    let page = demo.anonymous().get(PAGE).expect(200).text;
    assert!(page.contains("<strong>Bold</strong> &lt;script&gt;"), "{page}");
    assert!(page.contains(r#"<a href="https://studio.example/notes">good</a>"#));
    for live in ["<script", "<img", "javascript:", "elsewhere.example"] {
        assert!(!page.contains(live), "{live} is in {page}");
    }
}

#[test]
fn without_postgres_the_page_lacks_only_its_histograms() {
    let mut primary = Almanac::demo();
    let node = primary.another_node();
    node.publish(DEV, &[ranked_game(), vec![settings(true)]].concat());
    primary.stop(nix::sys::signal::Signal::SIGTERM);
    let page = node.anonymous().get(PAGE).expect(200).text;
    assert!(page.contains("Crown") && page.contains("unavailable just now"), "{page}");
}

#[test]
fn a_stopped_season_is_named_nowhere_until_its_stop_is_lifted() {
    let demo = Almanac::demo();
    let mut manifests = ranked_game();
    manifests[0]["description"] = "All about the season".into();
    let look_back = json!({ "season": "s1", "body": "It went well" });
    let look_back =
        json!({ "kind": "retrospective", "id": "s1", "name": "So far", "spec": look_back });
    manifests.extend([settings(true), look_back]);
    demo.publish(DEV, &manifests);
    let page = || demo.anonymous().get(PAGE).expect(200).text;
    let heading = r#"<p class="eyebrow">Season s1</p>"#;
    assert!(page().contains(heading));

    let approver = demo.api("approver");
    approver
        .post(&format!("{DEV}/stops"), &json!({ "ref": "season/s1", "reason": "A fault" }))
        .expect(201);
    let stopped = page();
    assert!(!stopped.contains("Season s1") && !stopped.contains("All about"), "{stopped}");
    assert!(stopped.contains("Duel"), "{stopped}");
    approver.delete(&format!("{DEV}/stops/season/s1")).expect(204);
    assert!(page().contains(heading));
}
