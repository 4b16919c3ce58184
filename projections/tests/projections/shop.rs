//! An offer that sells a pass, as players, game servers and staff see it.

use almanac_projections::listing::Listing;
use almanac_projections::live::live;
use almanac_projections::{Environment, compile};
use manifests::resolution::Wanted;
use manifests::rules::SnapshotAt;
use manifests::visibility::SnapshotIndex;
use manifests::{Player, Ref, Viewpoint};
use serde_json::json;

use crate::support::{instant, released};

/// The offer has no schedule, and its pass runs from noon on 10 March to noon on 20 March.
fn game() -> Environment {
    released(&json!([
        { "kind": "item", "id": "cape", "name": "Cape", "spec": { "type": "cosmetic" } },
        { "kind": "season", "id": "s", "name": "S",
          "schedule": { "type": "once", "zone": "UTC", "start": "2027-03-10T12:00", "duration": "P10D" } },
        { "kind": "battlePass", "id": "p", "name": "P", "spec": { "season": "s", "tiers": [{ "xp": 1 }] } },
        { "kind": "dlc", "id": "d", "name": "D", "spec": { "type": "mission", "contents": [{ "item": "cape" }] } },
        { "kind": "offer", "id": "bundle", "name": "Bundle", "spec": { "passes": ["p"], "dlc": ["d"] } },
    ]))
}

fn bundle() -> Ref {
    "offer/bundle".parse().unwrap()
}

#[test]
fn an_offer_comes_and_goes_with_the_pass_that_it_sells() {
    let game = game();
    let player = Player::default();
    let moments = [
        ("2027-03-10T11:00Z", false, "upcoming"),
        ("2027-03-10T12:00Z", true, "always"),
        ("2027-03-20T12:00Z", false, "ended"),
    ];
    for (at, is_on_sale, status) in moments {
        let at = instant(at);
        let resolved = game.view(at).for_player(&player).resolve(1, &Wanted::default());
        assert_eq!(resolved.available.contains(&bundle().to_string()), is_on_sale, "at {at}");

        let snapshot = compile(&game, at, &Viewpoint::default());
        assert!(!snapshot.manifests.contains_key("offer/bundle"));
        let index = SnapshotIndex::of(&snapshot);
        let offline = SnapshotAt::of_one_player(&snapshot, &index, at, &player);
        let offline = offline.resolve(&Wanted::default());
        assert_eq!(offline.available, resolved.available);
        assert_eq!(offline.valid_until, resolved.valid_until);

        let on_air = live(&game, at, &Viewpoint::default());
        assert_eq!(on_air.iter().any(|own| own.reference == bundle()), is_on_sale, "at {at}");
        let listed = Listing::new(&game, &game.catalogue, None, at).find(&bundle()).unwrap();
        assert_eq!(json!(listed.status), status);
    }
}

#[test]
fn a_stopped_item_takes_a_dlcs_offer_out_of_the_shop_and_leaves_the_dlc_to_its_owners() {
    let game = game();
    let stops = ["item/cape".parse::<Ref>().unwrap()];
    let view = game.view(instant("2027-03-11T00:00Z")).with_stops(&stops);
    assert!(!view.is_available(&bundle()));
    assert!(view.is_available(&"dlc/d".parse().unwrap()));
}
