//! Signing in, roles and tokens.

use serde_json::{Value, json};

use crate::support::{Almanac, Api, PROD, Reply, event, eventually};

const PASSWORD: &str = "a long enough password";

fn secret(link: &str) -> &str {
    link.split_once('#').unwrap().1
}

fn with_cookie(node: &Almanac, signed_in: Reply) -> Api {
    let cookie = signed_in.expect(200).header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
    node.anonymous().header("cookie", cookie.split(';').next().unwrap())
}

/// Invites someone, and gives their id and their signed-in browser.
fn invite(node: &Almanac, admin: &Api, name: &str, grants: &Value) -> (String, Api) {
    let person =
        json!({ "name": name, "email": format!("{name}@studio.example"), "grants": grants });
    let invited = admin.post("/v1/users", &person).expect(201).json();
    let join =
        json!({ "secret": secret(invited["invitation"].as_str().unwrap()), "password": PASSWORD });
    let api = with_cookie(node, node.anonymous().post("/v1/join", &join));
    node.anonymous().post("/v1/join", &join).problem(403);
    (invited["id"].as_str().unwrap().into(), api)
}

#[test]
fn the_printed_link_creates_one_administrator_and_the_log_learns_nothing_personal() {
    let node = Almanac::serve();
    let (anyone, link) = (node.anonymous(), node.setup_link());
    let email = "first@studio.example";
    let setup = |secret: &str| json!({ "secret": secret, "name": "Founder", "email": email, "password": PASSWORD });
    anyone.post("/v1/setup", &setup("guess")).problem(403);
    anyone.post("/v1/setup", &setup(secret(&link))).expect(200);
    anyone.post("/v1/setup", &setup(secret(&link))).problem(409);
    anyone.post("/v1/session/demo", &json!({ "user": "u1" })).problem(404);

    let sign_in = |email: &str, password: &str| {
        anyone.post("/v1/session", &json!({ "email": email, "password": password }))
    };
    assert_eq!(sign_in(email, "wrong").refusal(401), sign_in("no@one.example", "x").refusal(401));
    let admin = with_cookie(&node, sign_in("First@Studio.example", PASSWORD));
    let game =
        admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201).json();
    let stages = game["environments"].as_array().unwrap().iter();
    let stages: Vec<_> = stages.map(|it| json!([it["id"], it["approvals"]])).collect();
    assert_eq!(json!(stages), json!([["dev", 0], ["staging", 0], ["prod", 1]]));
    admin.post("/v1/games", &json!({ "id": "ORBIT", "name": "Again" })).problem(409);
    let token = admin.post("/v1/tokens", &json!({ "name": "Scripts" })).expect(201).json();

    let log = admin.get("/v1/log/events").expect(200).text;
    for private in ["Founder", email, PASSWORD, token["token"].as_str().unwrap()] {
        assert!(!log.contains(private), "the log holds {private}");
    }
    admin
        .header("sec-fetch-site", "cross-site")
        .post("/v1/tokens", &json!({ "name": "x" }))
        .problem(403);
    admin.send("DELETE", "/v1/session", b"").expect(204);
    admin.get("/v1/games").problem(401);
}

#[test]
fn a_role_on_one_game_shows_nothing_of_another() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let (id, outsider) =
        invite(&demo, &admin, "orbiter", &json!([{ "role": "admin", "game": "orbit" }]));
    let change = json!({ "title": "Mine", "put": [event("a")] });

    assert_eq!(outsider.list("/v1/games").len(), 1);
    assert_eq!(outsider.list("/v1/tokens").len(), 0);
    outsider.post("/v1/games/orbit/environments/prod/changes", &change).expect(201);
    let open =
        admin.list(&format!("{PROD}/changes?open=true"))[0]["id"].as_str().unwrap().to_owned();
    for id in ["1", &open] {
        outsider.get(&format!("/v1/changes/{id}")).problem(404);
        outsider.post(&format!("/v1/changes/{id}/withdraw"), &json!({})).problem(404);
    }
    outsider.get(&format!("{PROD}/snapshot")).problem(404);
    outsider.post(&format!("{PROD}/changes"), &change).problem(404);
    outsider.get("/v1/log/events").problem(403);
    let grants = format!("/v1/users/{id}/grants");
    outsider.put(&grants, &json!({ "grants": [{ "role": "admin" }] })).problem(403);

    admin
        .put(&grants, &json!({ "grants": [{ "role": "viewer", "game": "vanguard" }] }))
        .expect(200);
    outsider.get(&format!("{PROD}/snapshot")).expect(200);
    assert!(
        outsider.post(&format!("{PROD}/changes"), &change).refusal(403).contains("editor or admin")
    );
}

#[test]
fn a_token_works_at_once_on_another_node_and_stops_there_when_revoked() {
    let demo = Almanac::demo();
    let (other, admin) = (demo.another_node(), demo.api("admin"));
    let request = json!({ "name": "EU fleet", "game": "vanguard", "environment": "prod" });
    let issued = admin.post("/v1/tokens", &request).expect(201).json();
    let server = other.anonymous().bearer(issued["token"].as_str().unwrap());
    server.get(&format!("{PROD}/snapshot")).expect(200);

    let path = format!("/v1/tokens/{}", issued["id"].as_str().unwrap());
    demo.api("editor").send("DELETE", &path, b"").problem(403);
    admin.send("DELETE", &path, b"").expect(204);
    let refused = || (server.get(&format!("{PROD}/snapshot")).status == 401).then_some(());
    eventually("the other node refuses the token", refused);
}
