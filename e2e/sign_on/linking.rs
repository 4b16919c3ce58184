//! Which person an account at the provider becomes.

use super::*;
use crate::people::invite;
use crate::support::{assert_says, said};

#[test]
fn a_new_subject_is_linked_once_and_only_by_an_operators_leave() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let admin = demo.api("admin");
    let before = sign_on(&demo, &member("old", "producer"));
    let id = me(&before)["id"].take();
    sign_on(&demo, &member("colleague", "colleague"));
    assert_refused(&demo, &member("new", "producer"), "almanac relink");
    let administrators_browser =
        demo.anonymous().post("/v1/session/demo", &json!({ "user": "u1" }));
    let administrators_browser =
        demo.anonymous().header("cookie", &cookie(&administrators_browser));
    try_sign_on(&administrators_browser, &member("new", "producer")).expect(403);

    assert_says(said(&mut demo.shell("relink who@studio.example")), 2, "nobody with the email");
    assert_says(said(&mut demo.shell("relink Producer@studio.example")), 0, "1 account");
    // While they wait to be linked, they are not someone whom an administrator can invite.
    admin.post(&format!("/v1/users/{}/invitation", id.as_str().unwrap()), &json!({})).problem(409);
    let mut unverified = member("impostor", "producer");
    unverified["idToken"]["email_verified"] = false.into();
    assert_refused(&demo, &unverified, "has not verified");
    assert_refused(&demo, &member("new colleague", "colleague"), "almanac relink");

    assert_eq!(me(&sign_on(&demo, &member("new", "producer")))["id"], id);
    assert_eq!(me(&before), Value::Null);
    assert_refused(&demo, &member("old", "producer"), "almanac relink");
    assert_eq!(admin.list("/v1/log/index?type=user.linked").len(), 1);

    assert_says(said(&mut demo.shell("relink --all")), 0, "2 accounts");
    sign_on(&demo, &member("new colleague", "colleague"));
}

#[test]
fn after_a_change_of_issuer_people_are_found_by_their_verified_email() {
    let old = Provider::start();
    let new = Provider::start();
    let demo = old.demo(&[]);
    let id = me(&sign_on(&demo, &member("1", "producer")))["id"].take();
    let moved = demo.another_node_with(&new.settings(&[("DATABASE_URL", &demo.database().url())]));

    assert_ne!(me(&sign_on(&moved, &member("1", "namesake")))["id"], id);
    let mut unverified = member("2", "producer");
    unverified["idToken"]["email_verified"] = false.into();
    assert_refused(&moved, &unverified, "has not verified");
    assert_eq!(me(&sign_on(&moved, &member("3", "producer")))["id"], id);
}

#[test]
fn someone_signed_in_with_their_password_links_a_new_subject_themself() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let (id, by_password) = invite(&demo, &demo.api("admin"), "producer", &json!([]));
    sign_on(&demo, &member("old", "producer"));
    try_sign_on(&by_password, &member("new", "producer")).expect(303);
    assert_eq!(me(&sign_on(&demo, &member("new", "producer")))["id"], id);
}

#[test]
fn a_games_administrator_does_not_gain_someones_groups_by_inviting_their_email() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let (_, orbiter) =
        invite(&demo, &admin, "orbiter", &json!([{ "role": "admin", "game": "orbit" }]));
    let viewer = json!([{ "role": "viewer", "game": "orbit" }]);
    let (_, holder_of_the_link) = invite(&demo, &orbiter, "director", &viewer);

    assert_refused(&demo, &member("1", "director"), "sign in with the password");
    assert_eq!(me(&holder_of_the_link)["grants"], viewer);
    // Where the two are one person, they show it by signing on from where they are signed in.
    try_sign_on(&holder_of_the_link, &member("1", "director")).expect(303);
    assert_eq!(me(&holder_of_the_link)["fromGroups"]["grants"], approver());

    let awaited = json!({ "name": "x", "email": "awaited@studio.example", "grants": viewer });
    let id = admin.post("/v1/users", &awaited).expect(201).json()["id"].take();
    orbiter
        .post(&format!("/v1/users/{}/invitation", id.as_str().unwrap()), &json!({}))
        .problem(403);
}
