//! The number of approvals, conflicts, and comparing.

use serde_json::json;

use crate::support::{Almanac, DEV, PROD, event};

#[test]
fn more_approvals_count_at_once_and_fewer_need_the_old_number() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    let set = |approvals: u8| {
        admin
            .put(&format!("{PROD}/approvals"), &json!({ "approvals": approvals }))
            .expect(200)
            .json()
    };
    let listed_state = || editor.list(&format!("{PROD}/changes?q=gala"))[0]["state"].clone();
    let gala = demo.approved(PROD, &json!({ "title": "Gala", "put": [event("gala")] }));
    assert_eq!(set(2), json!({ "approvals": 2, "change": null }));
    editor.post(&format!("{gala}/publish"), &json!({})).problem(409);
    assert_eq!(listed_state(), "inReview");

    let asked = set(1);
    assert_eq!(asked["approvals"], 2);
    let lowering = format!("/v1/changes/{}", asked["change"].as_str().unwrap());
    let approval = json!({ "digest": editor.get(&lowering).json()["digest"] });
    admin.post(&format!("{lowering}/approve"), &approval).problem(403);
    for who in ["approver", "legal"] {
        admin.post(&format!("{lowering}/publish"), &json!({})).problem(409);
        demo.api(who).post(&format!("{lowering}/approve"), &approval).expect(200);
    }
    assert_eq!(
        admin.post(&format!("{lowering}/publish"), &json!({})).expect(200).json()["approvalsNeeded"],
        2
    );
    assert_eq!(editor.get(PROD).json()["approvals"], 1);
    assert_eq!(listed_state(), "approved");
}

#[test]
fn any_two_releases_or_environments_are_compared_field_by_field() {
    let demo = Almanac::demo();
    let mut renamed = event("a");
    renamed["name"] = "Renamed".into();
    demo.publish(DEV, &[event("a")]);
    demo.publish(DEV, &[renamed, event("b")]);
    let compare = |query: &str| demo.api("finance").get(&format!("{DEV}/compare?{query}"));

    let forward = compare("baseRelease=1").expect(200).json();
    assert_eq!(
        forward["diff"][0],
        json!({ "ref": "event/a", "path": "/name", "before": "Event a", "after": "Renamed" })
    );
    assert_eq!(compare("release=1").expect(200).json()["remove"], json!(["event/b"]));
    assert_eq!(compare("base=staging").expect(200).json()["put"].as_array().unwrap().len(), 2);
    assert_eq!(compare("").expect(200).json()["diff"], json!([]));
    assert!(compare("base=staging&baseRelease=1").refusal(404).contains("release 1 of staging"));
}
