//! Which pictures a manifest names, and who may fetch them.

use std::collections::BTreeSet;

use almanac_manifests::answer::Recipient;
use almanac_manifests::rules::CatalogueAt;
use almanac_manifests::{Catalogue, Digest, Manifest, Ref, sample};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once};

const NOW: &str = "2027-03-01T12:00Z";
const LATER: &str = "2027-04-01T00:00:00Z";

/// An item whose picture is the hash of its id.
fn item(id: &str, mut fields: Value) -> Manifest {
    fields["spec"] = json!({ "type": "cosmetic", "picture": Digest::of(id) });
    manifest(&format!("item/{id}"), fields)
}

/// Whether a game server and a game client may fetch the picture.
fn fetchers(view: &CatalogueAt, picture: &str) -> [bool; 2] {
    [Recipient::Server, Recipient::Client].map(|who| view.shows_picture(Digest::of(picture), who))
}

fn fetchers_at(game: &Catalogue, at: &str, picture: &str) -> [bool; 2] {
    fetchers(&CatalogueAt::new(game, instant(at)), picture)
}

#[test]
fn a_server_gets_what_is_revealed_and_a_client_what_is_running() {
    let artwork = json!({ "partner": "P", "items": ["plain"], "approvalTicket": "T", "artwork": [Digest::of("artwork")] });
    let game = catalogue(&[
        item("plain", json!({})),
        item("secret", json!({ "revealAt": LATER })),
        item("planned", json!({ "schedule": once("2027-04-01T00:00", "P1D") })),
        item("beta", json!({ "audience": { "rollout": { "percent": 5 } } })),
        manifest("tieIn/partner", json!({ "spec": artwork })),
    ]);
    for (picture, now, later) in [
        ("plain", [true, true], [true, true]),
        ("secret", [false, false], [true, true]),
        ("planned", [true, false], [true, true]),
        ("beta", [true, true], [true, true]),
        ("artwork", [false, false], [false, false]),
        ("unknown", [false, false], [false, false]),
    ] {
        assert_eq!(
            [NOW, LATER].map(|at| fetchers_at(&game, at, picture)),
            [now, later],
            "{picture}"
        );
    }
}

#[test]
fn a_stop_a_removal_or_another_audience_takes_a_picture_away() {
    let game = catalogue(&[item("hat", json!({ "audience": { "platforms": ["pc"] } }))]);
    let view = || CatalogueAt::new(&game, instant(NOW));
    assert_eq!(fetchers(&view(), "hat"), [true, true]);
    let hat: Ref = "item/hat".parse().unwrap();
    assert_eq!(fetchers(&view().with_stops([&hat]), "hat"), [false, false]);
    let phones = serde_json::from_value(json!({ "platform": "ios" })).unwrap();
    assert_eq!(fetchers(&view().seen_from(phones), "hat"), [false, false]);
    let emptied = game.edited(&edit(&game, &[], &["item/hat"]));
    assert_eq!(fetchers_at(&emptied, NOW, "hat"), [false, false]);
}

#[test]
fn an_overrides_picture_is_found_in_its_patch_and_reaches_clients_while_it_runs() {
    let patch = json!({ "spec": { "picture": Digest::of("festive") } });
    let festive = manifest(
        "override/festive",
        json!({ "schedule": once("2027-04-01T00:00", "P1D"), "spec": { "targets": ["item/hat"], "patch": patch } }),
    );
    assert_eq!(festive.pictures()[0].path, "/spec/patch/spec/picture");
    let game = catalogue(&[item("hat", json!({})), festive]);
    assert_eq!(fetchers_at(&game, NOW, "festive"), [true, false]);
    assert_eq!(fetchers_at(&game, LATER, "festive"), [true, true]);
}

#[test]
fn the_sample_game_comes_with_exactly_the_pictures_that_it_names() {
    let today = instant(NOW).date_naive();
    let chapters = sample::RELEASED.iter().chain([&sample::IN_REVIEW, &sample::AWAITING_SIGN_OFF]);
    let manifests = chapters.flat_map(|chapter| chapter.manifests(today).unwrap());
    let named = manifests.flat_map(|manifest| manifest.pictures()).map(|picture| picture.hash);
    let files = sample::PICTURES.iter().map(Digest::of);
    assert_eq!(BTreeSet::from_iter(named), BTreeSet::from_iter(files));
}
