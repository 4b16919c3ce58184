//! Malformed requests get a problem document that names the field, and append nothing.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, PROD, Reply, event};

/// The refusal's findings, as `ref path code`.
#[track_caller]
fn faults(reply: Reply) -> Vec<String> {
    let problem = reply.problem(422);
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let findings = problem["findings"].as_array().unwrap().iter();
    let mut faults: Vec<_> = findings
        .map(|finding| ["ref", "path", "code"].map(|field| text(&finding[field])).join(" "))
        .collect();
    faults.sort();
    faults
}

#[test]
fn every_fault_of_every_manifest_is_listed_at_once() {
    let demo = Almanac::demo();
    let size = demo.log_size();
    let mut typo = event("typo");
    typo["spec"] = json!({ "xpMultipler": 2 });
    typo["schedule"]["zone"] = "Pacific Time".into();
    typo["name"] = "Nul\0".into();
    typo["params"] = json!({ "account": 9_007_199_254_740_993_u64 });
    let change =
        json!({ "titel": "Oops", "put": [typo, { "kind": "evnt" }, event("a"), event("a")] });

    let reply = demo.api("editor").post(&format!("{PROD}/changes"), &change);
    assert!(reply.text.contains(r#"did you mean \"xpMultiplier\"?"#), "{}", reply.text);
    let expected = [
        "- /put/1/kind invalid-value",
        "- /put/3 duplicate-ref",
        "- /titel unknown-field",
        "- /title missing-field",
        "event/typo /name invalid-value",
        "event/typo /params/account invalid-value",
        "event/typo /schedule/zone invalid-value",
        "event/typo /spec/xpMultipler unknown-field",
    ];
    assert_eq!(faults(reply), expected);
    assert_eq!(demo.log_size(), size);
}

#[test]
fn a_bad_body_or_parameter_is_named_and_appends_nothing() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let size = demo.log_size();
    let open =
        admin.list(&format!("{PROD}/changes?open=true"))[0]["id"].as_str().unwrap().to_owned();
    let step = |step: &str| format!("/v1/changes/{open}/{step}");
    let changes = format!("{PROD}/changes");
    for (path, body, field) in [
        ("/v1/games".into(), json!({ "id": "has space", "name": "X" }), "/id"),
        ("/v1/games".into(), json!({ "id": "x", "name": 7 }), "/name"),
        ("/v1/tokens".into(), json!({ "name": "x", "game": "vanguard" }), "/environment"),
        ("/v1/users".into(), json!({ "name": "x", "email": "x", "grants": [] }), "/email"),
        (changes.clone(), json!({ "title": "x", "remove": ["event"] }), "/remove/0"),
        (changes.clone(), json!({ "title": "x", "put": {} }), "/put"),
        (changes.clone(), json!({ "title": " \t" }), "/title"),
        (changes.clone(), json!({ "title": "x", "adoptZones": ["Mars"] }), "/adoptZones/0"),
        (changes.clone(), json!({ "title": "x", "bases": { "event/a": 1 } }), "/bases/event~1a"),
        (format!("{changes}?dryRun=true"), json!({ "title": "x" }), "/dryRun"),
        (step("publish?at=2090-01-01T00:00:00Z"), json!({}), "/at"),
        (step("approve"), json!({ "digest": "abc" }), "/digest"),
        (step("comments"), json!({ "text": "a\0" }), "/text"),
        (step("submit"), json!({ "force": true }), "/force"),
        (step("publish"), json!({ "at": "soon" }), "/at"),
    ] {
        assert_eq!(admin.post(&path, &body).problem(422)["findings"][0]["path"], field, "{path}");
    }
    for (query, field) in [
        ("snapshot?at=tomorrow", "/at"),
        ("snapshot?wait=5&at=2090-01-01T00:00:00Z", "/wait"),
        ("snapshot?asOf=2001-01-01T00:00:00Z", "/asOf"),
        ("timeline?from=2090-01-02T00:00:00Z&to=2090-01-01T00:00:00Z", "/to"),
        ("releases/1?full=true", "/full"),
        ("releases?limit=0", "/limit"),
        ("releases?limit=1&limit=2", "/limit"),
        ("releases?cursor=x", "/cursor"),
        ("changes?state=open", "/state"),
    ] {
        let problem = admin.get(&format!("{PROD}/{query}")).problem(422);
        assert_eq!(problem["findings"][0]["path"], field, "{query}");
    }
    assert!(admin.send("POST", &changes, b"{\"title\":").refusal(400).contains("line 1 column 9"));
    assert!(
        admin
            .send("POST", &changes, br#"{"title":"a","title":"b"}"#)
            .refusal(400)
            .contains("twice")
    );
    admin.send("POST", &changes, "[".repeat(100_000).as_bytes()).problem(400);
    admin.send("DELETE", &changes, b"").problem(405);
    for nowhere in ["/v1/nothing", "/v1/changes/x", "/v1/changes/999", "/v1/games/%00"] {
        admin.get(nowhere).problem(404);
    }
    assert_eq!(demo.log_size(), size);
}

#[test]
fn a_refused_password_is_not_quoted() {
    let demo = Almanac::demo();
    for password in [json!("4815162342"), json!(4_815_162_342_u64)] {
        let join = json!({ "secret": "x", "password": password });
        let problem = demo.api("editor").post("/v1/join", &join).problem(422);
        assert_eq!(problem["findings"][0]["path"], "/password");
        assert!(!problem.to_string().contains("4815162342"), "{problem}");
    }
}

#[test]
fn wrong_values_of_a_titled_enum_get_short_findings_and_block_the_change() {
    let demo = Almanac::demo();
    let option = |n| json!({ "const": format!("item-{n}"), "title": format!("Item {n}") });
    let schema = json!({ "items": { "oneOf": (0..1000).map(option).collect::<Vec<_>>() } });
    let put = json!([
        { "kind": "configType", "id": "loot", "name": "Loot", "spec": { "schema": schema } },
        { "kind": "config", "id": "chest", "name": "Chest",
          "spec": { "type": "loot", "value": vec!["Item 7"; 5000] } },
    ]);
    let editor = demo.api("editor");
    let reply = editor.post(&format!("{DEV}/changes"), &json!({ "title": "Loot", "put": put }));
    let change = reply.expect(201).json();
    let findings = change["findings"].as_array().unwrap();
    assert_eq!((findings.len(), &findings[999]["code"]), (1000, &json!("too-many-errors")));
    let message = findings[0]["message"].as_str().unwrap();
    assert!(message.starts_with(r#"expected "item-0" (Item 0), "item-1" (Item 1), "#), "{message}");
    assert!(message.ends_with(r#"990 more, found "Item 7"; that is the title of "item-7""#));
    let submit = format!("/v1/changes/{}/submit", change["id"].as_str().unwrap());
    editor.post(&submit, &json!({})).problem(422);
}

#[test]
fn a_draft_whose_references_cost_too_much_to_find_is_refused_by_each_route_that_needs_them() {
    let demo = Almanac::demo();
    let schema = json!({ "items": { "anyOf": vec![json!({ "format": "almanac-ref" }); 5000] } });
    let put = json!([
        { "kind": "configType", "id": "wide", "name": "Wide", "spec": { "schema": schema } },
        { "kind": "config", "id": "long", "name": "Long",
          "spec": { "type": "wide", "value": vec!["x".repeat(100_000); 2] } },
    ]);
    let editor = demo.api("editor");
    let reply = editor.post(&format!("{PROD}/changes"), &json!({ "title": "Wide", "put": put }));
    let change = reply.expect(201).json();
    assert_eq!(change["findings"][0]["code"], "too-costly");
    let id = change["id"].as_str().unwrap();
    for reply in [
        editor.get(&format!("{PROD}/snapshot?change={id}")),
        editor.get(&format!("{PROD}/manifests/dlc/blacksite/uses?change={id}")),
        editor.post(&format!("{PROD}/seasons/season-03/next"), &json!({ "change": id })),
    ] {
        assert_eq!(faults(reply), ["config/long /spec/value too-costly"]);
    }
    editor.get(&format!("{PROD}/timeline?change=open")).expect(200);
}
