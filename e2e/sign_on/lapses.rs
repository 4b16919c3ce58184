//! Roles from groups last only while the provider confirms them.

use chrono::{TimeDelta, Utc};
use events::event::{GroupsChanged, GroupsConfirmed};

use super::*;
use crate::people::invite;
use crate::support::{PROD, assert_says, event, eventually};

#[test]
fn a_leavers_password_and_token_lose_the_roles_of_their_groups_and_keep_the_rest() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let hasty = demo.another_node_with(
        &provider
            .settings(&[("ALMANAC_OIDC_LIFETIME", "1"), ("DATABASE_URL", &demo.database().url())]),
    );
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let given = json!([{ "role": "viewer", "game": "orbit" }]);
    let (_, by_password) = invite(&demo, &admin, "leaver", &given);
    sign_on(&demo, &member("1", "leaver"));
    let issued = by_password.post("/v1/tokens", &json!({ "name": "Mine" })).expect(201).json();
    let by_token = demo.anonymous().bearer(issued["token"].as_str().unwrap());
    let until = me(&by_token)["fromGroups"]["confirmedUntil"].take();
    let left = serde_json::from_value::<chrono::DateTime<Utc>>(until).unwrap() - Utc::now();
    assert_eq!(left.num_hours(), 11);
    by_token.get(PROD).expect(200);

    let by_provider = sign_on(&hasty, &member("1", "leaver"));
    eventually("the sign-on ends", || (by_provider.get(PROD).status == 401).then_some(()));
    let stop = json!({ "ref": "dlc/blacksite", "reason": "x" });
    for leaver in [&by_password, &by_token] {
        for refused in [
            leaver.get(&format!("{PROD}/snapshot")),
            leaver.get(&format!("{PROD}/manifests")),
            leaver.post(&format!("{PROD}/stops"), &stop),
        ] {
            assert_eq!(refused.problem(403)["type"], "urn:almanac:problem:roles-lapsed");
        }
        leaver.get("/v1/changes/1").problem(404);
        assert_eq!(leaver.list("/v1/games").len(), 1);
        let seen = me(leaver);
        assert_eq!(seen["grants"], given);
        assert_eq!(seen["fromGroups"]["grants"], approver());
        assert_eq!(seen["fromGroups"]["lapsed"], true);
    }

    sign_on(&demo, &member("1", "leaver"));
    by_token.post(&format!("{PROD}/stops"), &stop).expect(201);
    assert_says(demo.verified(&[]), 0, "Sound");
}

#[test]
fn roles_that_an_earlier_version_took_from_groups_wait_for_a_sign_on() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let (id, veteran) = invite(&demo, &demo.api("admin"), "veteran", &json!([]));
    let grants = || serde_json::from_value(approver()).unwrap();
    let old = GroupsChanged { user: id.parse().unwrap(), grants: grants(), from_groups: grants() };
    demo.database().append(&old.into());
    assert!(veteran.get(PROD).refusal(403).contains("lapsed"));
    sign_on(&demo, &member("1", "veteran"));
    veteran.get(PROD).expect(200);
}

#[test]
fn the_approval_of_someone_long_unconfirmed_is_withdrawn_and_the_change_says_why() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let editor = demo.api("editor");
    let leaver = sign_on(&demo, &member("1", "leaver"));
    let proposal = json!({ "title": "Soon", "put": [event("a")] });
    let change = editor.post(&format!("{PROD}/changes"), &proposal).expect(201).header("location");
    let digest = editor.post(&format!("{change}/submit"), &json!({})).json()["digest"].take();
    leaver.post(&format!("{change}/approve"), &json!({ "digest": digest })).expect(200);

    let user = me(&leaver)["id"].as_str().unwrap().parse().unwrap();
    demo.database()
        .append(&GroupsConfirmed { user, until: Utc::now() - TimeDelta::days(7) }.into());
    eventually("it is in review again", || {
        (editor.get(&change).json()["state"] == "inReview").then_some(())
    });
    editor.post(&format!("{change}/publish"), &json!({})).problem(409);
    let activity = editor.get(&format!("{change}/activity")).text;
    assert!(activity.contains("sign on and approve again"), "{activity}");
    assert_says(demo.verified(&[]), 0, "Sound");
}
