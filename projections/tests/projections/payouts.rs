//! What game servers and game clients get of a pass in its claim period.

use almanac_projections::{Environment, compile};
use manifests::answer::Recipient;
use manifests::resolution::Wanted;
use manifests::rules::{PassProgress, Question, SnapshotAt};
use manifests::visibility::SnapshotIndex;
use manifests::{Edit, Player, Viewpoint, read};
use serde_json::{Value, json};

use crate::support::{instant, released};

const CLAIMING: &str = "2027-02-05T12:00Z";

/// A new pass whose reward was raised, in a season that ends on 1 February.
fn game() -> Environment {
    let before = released(&json!([
        { "kind": "item", "id": "gems", "name": "Gems", "spec": { "type": "currency" } },
        { "kind": "season", "id": "s", "name": "S",
          "schedule": { "type": "once", "zone": "UTC", "start": "2027-01-01T00:00", "duration": "P31D" } },
    ]));
    [100, 150].into_iter().fold(before, |game, quantity| {
        let tiers = json!([{ "free": [{ "item": "gems", "quantity": quantity }] }]);
        let spec = json!({ "season": "s", "xpPerTier": 100, "tiers": tiers });
        let pass = json!({ "kind": "battlePass", "id": "p", "name": "P", "spec": spec });
        let edit = Edit { put: vec![read::manifest(&pass).unwrap()], ..Edit::default() };
        game.released(&game.catalogue.pin_ledgers(edit, instant("2027-01-10T00:00Z")), 8)
    })
}

#[test]
fn a_pass_that_can_be_claimed_is_hidden_from_simple_readers_and_answers_as_over_http() {
    let game = game();
    let snapshot = compile(&game, instant(CLAIMING), &Viewpoint::default());
    assert!(!snapshot.manifests.contains_key("battlePass/p") && snapshot.windows.is_empty());
    let question = PassProgress { pass: "p".parse().unwrap(), xp: 100, premium: false };
    for (at, payouts) in [(CLAIMING, 2), ("2027-02-14T23:59Z", 2), ("2027-02-15T00:00Z", 0)] {
        let answer = question.answer(&SnapshotAt::new(&snapshot, instant(at))).unwrap();
        assert_eq!(answer, question.answer(&game.view(instant(at))).unwrap());
        assert_eq!(answer.payouts.len(), payouts, "at {at}");
    }
    let later = compile(&game, instant("2027-02-15T00:00Z"), &Viewpoint::default());
    assert!(later.targeted.is_none() && later.claims.is_empty());
}

#[test]
fn a_player_is_told_what_can_be_claimed_and_a_client_gets_no_ledger() {
    let game = game();
    let at = instant(CLAIMING);
    let player = Player::default();
    let view = game.view(at).for_player(&player);
    let resolved = view.resolve(game.release, &Wanted::default());
    assert_eq!(resolved.available, ["item/gems"]);
    assert_eq!(resolved.claimable[0].claim.until, instant("2027-02-15T00:00Z"));

    let snapshot = compile(&game, at, &Viewpoint::default());
    let index = SnapshotIndex::of(&snapshot);
    let offline = SnapshotAt::of_one_player(&snapshot, &index, at, &player);
    assert_eq!(offline.resolve(&Wanted::default()), resolved);

    let mut text = view.written_for(Recipient::Client, None).text;
    text.push(b'}');
    let answer: Value = serde_json::from_slice(&text).unwrap();
    let shown = &answer["claimable"][0]["manifests"];
    assert_eq!(shown["item/gems"]["name"], "Gems");
    assert_eq!(shown["battlePass/p"]["spec"]["claimDays"], 14);
    assert!(shown["battlePass/p"]["spec"]["ledger"].is_null());
    assert!(answer["manifests"]["battlePass/p"].is_null());
}
