//! Proofs over HTTP, and the log explorer's filters.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Almanac, PROD, assert_says, event, installed_for_python, said};

#[test]
fn an_implementation_that_is_not_ours_accepts_the_checkpoints_and_every_proof() {
    let demo = Almanac::demo();
    let auditor = demo.api("auditor");
    let checkpoint = || auditor.get("/v1/log/checkpoint").expect(200).text;
    let size = demo.log_size();
    let earlier = checkpoint();
    demo.publish(PROD, &[event("gala")]);
    let proof = |query: String| auditor.get(&format!("/v1/log/proofs/{query}")).expect(200).json();
    let lines = auditor.list("/v1/log/events?limit=1000");
    let inclusion: Vec<_> =
        (0..lines.len()).map(|position| proof(format!("inclusion?position={position}"))).collect();
    let consistency = [1, 2, 31, 32, 33, 64, 100, 128, size, demo.log_size()].map(|from| {
        let mut between = proof(format!("consistency?from={from}"));
        between["fromRoot"] = proof(format!("consistency?from=1&to={from}"))["root"].clone();
        between
    });
    let key = auditor.get("/v1/keys").json()["log"][0].clone();
    let mut given = json!({ "key": key, "checkpoints": [earlier, checkpoint()], "lines": lines, "inclusion": inclusion, "consistency": consistency });
    let outsider = |given: &Value| {
        let file = demo.data().join("given.json");
        std::fs::write(&file, given.to_string()).unwrap();
        let mut python = Command::new("python3");
        python
            .args(["-c", include_str!("outsider.py")])
            .env("PYTHONPATH", installed_for_python("tlog-scales==0.0.3 rfc8785==0.1.4"));
        said(python.stdin(File::open(file).unwrap()))
    };
    assert_says(outsider(&given), 0, &format!("accepted {}", lines.len()));
    given["lines"][5]["entry"]["actor"] = "u9".into();
    assert_says(outsider(&given), 1, "InclusionProofInvalid");

    for (query, why) in [
        ("inclusion?position=9&size=9", "less than the size"),
        ("consistency?from=1&to=99999", "has only"),
        ("consistency?from=0", "/from"),
    ] {
        assert!(
            auditor.get(&format!("/v1/log/proofs/{query}")).refusal(422).contains(why),
            "{query}"
        );
    }
}

#[test]
fn the_log_is_filtered_by_game_manifest_person_type_and_time() {
    let demo = Almanac::demo();
    let before = manifests::time::rfc3339(chrono::Utc::now());
    demo.publish(PROD, &[event("gala")]);
    demo.api("admin").post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let types = |query: &str| {
        let events = demo.api("auditor").list(&format!("/v1/log/index?{query}"));
        events
            .iter()
            .rev()
            .map(|event| event["type"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        types("ref=event/gala"),
        "change.opened change.submitted change.approved event.published release.published"
    );
    assert_eq!(types("ref=event/gala&by=u3"), "change.approved");
    assert_eq!(types("game=orbit&type=game"), "game.created");
    assert_eq!(types("type=charity.signedOff"), "charity.signedOff");
    assert_eq!(types(&format!("type=release&from={before}")), "release.published");
    assert_eq!(types(&format!("ref=event/gala&to={before}")), "");
}
