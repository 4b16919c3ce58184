//! Signing in, roles and tokens.

use chrono::{TimeDelta, Utc};
use manifests::time::rfc3339;
use serde_json::{Value, json};

use crate::support::{Almanac, Api, PROD, Reply, almanac, assert_says, event, eventually};

const PASSWORD: &str = "a long enough password";

fn secret(link: &str) -> &str {
    link.split_once('#').unwrap().1
}

fn with_cookie(node: &Almanac, signed_in: Reply) -> Api {
    let cookie = signed_in.expect(200).header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
    node.anonymous().header("cookie", cookie.split(';').next().unwrap())
}

/// Invites someone, and returns their id and their signed-in browser.
pub fn invite(node: &Almanac, admin: &Api, name: &str, grants: &Value) -> (String, Api) {
    let email = format!("{}@studio.example", name.replace(|letter: char| !letter.is_ascii(), ""));
    let person = json!({ "name": name, "email": email, "grants": grants });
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
    let anyone = node.anonymous();
    let link = node.setup_link();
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
    let stages: Vec<_> = stages.map(|stage| json!([stage["id"], stage["approvals"]])).collect();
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
fn the_staff_of_one_game_are_hidden_from_those_of_another() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let on = |role: &str, game: &str| json!([{ "role": role, "game": game }]);
    let (hidden, vanguarder) = invite(&demo, &admin, "vanguarder", &on("editor", "vanguard"));
    let (_, orbiter) = invite(&demo, &admin, "orbiter", &on("admin", "orbit"));
    let (_, viewer) = invite(&demo, &admin, "watcher", &on("viewer", "orbit"));
    let (_, idler) = invite(&demo, &admin, "idler", &json!([]));
    let all = |reader: &Api, field: &str| -> Vec<String> {
        let people = reader.list("/v1/users?limit=3");
        people.iter().filter_map(|person| person[field].as_str().map(String::from)).collect()
    };

    // The demo's eight people have roles on all games, and so on this one.
    for reader in [&orbiter, &viewer] {
        assert_eq!(all(reader, "name")[8..], ["orbiter", "watcher"]);
        assert!(!reader.get("/v1/users?format=csv").expect(200).text.contains("vanguarder"));
    }
    assert_eq!(all(&orbiter, "email"), ["orbiter@studio.example", "watcher@studio.example"]);
    assert_eq!(all(&viewer, "email"), ["watcher@studio.example"]);
    assert_eq!(all(&idler, "name"), ["idler"]);
    assert_eq!(all(&admin, "email").len(), 12);

    let token = vanguarder.post("/v1/tokens", &json!({ "name": "Mine" })).expect(201).json();
    let grants = format!("/v1/users/{hidden}/grants");
    orbiter.put(&grants, &json!({ "grants": on("viewer", "orbit") })).problem(404);
    orbiter.post(&format!("/v1/users/{hidden}/invitation"), &json!({})).problem(404);
    orbiter.delete(&format!("/v1/tokens/{}", token["id"].as_str().unwrap())).problem(404);
    let unseen = json!({ "name": "x", "email": "x@studio.example", "grants": [] });
    assert_eq!(orbiter.post("/v1/users", &unseen).problem(422)["findings"][0]["path"], "/grants");

    // Inviting a known email adds that person to this game, but gives no link into their account.
    let known = json!({ "name": "x", "email": "vanguarder@studio.example", "grants": on("editor", "orbit") });
    for _ in 0..2 {
        let added = orbiter.header("idempotency-key", "once").post("/v1/users", &known);
        assert_eq!(added.expect(201).json(), json!({ "id": hidden }));
    }
    assert_eq!(orbiter.list("/v1/users")[8]["grants"], on("editor", "orbit"));
    assert_eq!(vanguarder.list("/v1/games").len(), 2);

    assert!(orbiter.list("/v1/users")[8]["email"].is_null());
    let (_, neighbour) = invite(&demo, &admin, "neighbour", &on("admin", "vanguard"));
    let claimed =
        json!({ "name": "x", "email": "watcher2@studio.example", "grants": on("viewer", "orbit") });
    orbiter.post("/v1/users", &claimed).expect(201);
    let same_email =
        json!({ "name": "x", "email": claimed["email"], "grants": on("approver", "vanguard") });
    assert_eq!(
        neighbour.post("/v1/users", &same_email).problem(422)["findings"][0]["path"],
        "/email"
    );

    // Whoever is named in a game's history keeps a name there.
    let change = json!({ "title": "Mine", "put": [event("a")] });
    vanguarder.post("/v1/games/orbit/environments/dev/changes", &change).expect(201);
    orbiter.put(&grants, &json!({ "grants": [] })).expect(200);
    let former = json!({ "id": hidden, "name": "vanguarder", "email": null, "grants": [], "invited": false });
    assert_eq!(orbiter.list("/v1/users")[8], former);
}

#[test]
fn a_token_works_at_once_on_another_node_and_stops_there_when_revoked() {
    let demo = Almanac::demo();
    let other = demo.another_node();
    let admin = demo.api("admin");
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

fn sign_in(node: &Almanac, name: &str, password: &str) -> Reply {
    let credentials = json!({ "email": format!("{name}@studio.example"), "password": password });
    node.anonymous().post("/v1/session", &credentials)
}

#[test]
fn a_token_shows_its_last_use_on_any_node_and_ends_at_its_expiry() {
    let demo = Almanac::demo();
    let other = demo.another_node();
    let admin = demo.api("admin");
    let issue = |seconds| {
        let expiry = rfc3339(Utc::now() + TimeDelta::seconds(seconds));
        admin.post(
            "/v1/tokens",
            &json!({ "name": "x", "game": "vanguard", "environment": "prod", "expiresAt": expiry }),
        )
    };
    assert_eq!(issue(-1).problem(422)["findings"][0]["path"], "/expiresAt");
    let poll = |issued: &Value| {
        other.anonymous().bearer(issued["token"].as_str().unwrap()).get(&format!("{PROD}/snapshot"))
    };
    let last_use =
        || admin.list("/v1/tokens").pop().unwrap()["lastUsedAt"].as_str().map(String::from);
    let lasting = issue(3600).expect(201).json();
    assert_eq!(last_use(), None);
    poll(&lasting).expect(200);
    eventually("the use is recorded", last_use);

    let brief = issue(3).expect(201).json();
    let refused =
        eventually("it has expired", || Some(poll(&brief)).filter(|reply| reply.status != 200));
    assert!(refused.refusal(401).contains("expired"));
}

#[test]
fn guessing_is_throttled_across_nodes_alike_for_any_email() {
    let demo = Almanac::demo();
    let nodes = [demo.another_node(), demo.another_node()];
    invite(&demo, &demo.api("admin"), "target", &json!([]));
    for name in ["target", "nobody"] {
        for node in nodes.iter().cycle().take(5) {
            sign_in(node, name, "a guess").problem(401);
        }
        let throttled = sign_in(&demo, &name.to_uppercase(), PASSWORD);
        assert!((1..=15).contains(&throttled.header("retry-after").parse::<u32>().unwrap()));
        assert!(throttled.refusal(429).contains("try again in"));
    }
    demo.database().run("UPDATE password_attempts SET not_before = now()");
    sign_in(&demo, "target", PASSWORD).expect(200);
    assert_eq!(demo.database().run("SELECT count(*) FROM password_attempts"), ["1"]);
}

#[test]
fn a_new_password_ends_the_other_sign_ins() {
    let demo = Almanac::demo();
    let (_, here) = invite(&demo, &demo.api("admin"), "mover", &json!([{ "role": "viewer" }]));
    let elsewhere = with_cookie(&demo, sign_in(&demo, "mover", PASSWORD));
    let change = |current| {
        here.put(
            "/v1/session/password",
            &json!({ "current": current, "password": "another long password" }),
        )
    };
    change("a guess").problem(422);
    with_cookie(&demo, change(PASSWORD)).get(PROD).expect(200);
    elsewhere.get(PROD).problem(401);
    sign_in(&demo, "mover", PASSWORD).problem(401);
}

#[test]
fn the_shell_recovers_access_and_the_log_says_so() {
    let demo = Almanac::demo();
    let (_, old) = invite(&demo, &demo.api("admin"), "locked", &json!([]));
    let recover = |email| {
        almanac().args(["recover", email, "--admin", "--data"]).arg(demo.data()).output().unwrap()
    };
    assert!(
        String::from_utf8_lossy(&recover("who@studio.example").stderr)
            .contains("admin@vanguard.example")
    );

    let printed = String::from_utf8(recover("locked@studio.example").stdout).unwrap();
    let join = json!({ "secret": secret(printed.trim()), "password": "a recovered password" });
    let recovered = with_cookie(&demo, demo.anonymous().post("/v1/join", &join));
    assert_eq!(recovered.list("/v1/log/index?q=recover")[0]["actor"], "system");
    demo.anonymous().post("/v1/join", &join).problem(403);
    old.get("/v1/games").problem(401);
}

#[test]
fn an_erased_person_is_nowhere_in_the_database_and_the_log_still_verifies() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let (id, leaver) = invite(&demo, &admin, "leaver", &json!([{ "role": "editor" }]));
    let token = leaver.post("/v1/tokens", &json!({ "name": "Scripts" })).expect(201).json();
    leaver
        .post(&format!("{PROD}/changes"), &json!({ "title": "Mine", "put": [event("a")] }))
        .expect(201);
    sign_in(&demo, "leaver", "a slip").problem(401);
    admin.delete("/v1/users/u1").problem(409);
    admin.delete(&format!("/v1/users/{id}")).expect(204);

    leaver.get(PROD).problem(401);
    demo.anonymous().bearer(token["token"].as_str().unwrap()).get(PROD).problem(401);
    admin
        .put(&format!("/v1/users/{id}/grants"), &json!({ "grants": [{ "role": "admin" }] }))
        .problem(404);
    let mut database = demo.database();
    assert_eq!(database.run("SELECT count(*) FROM password_attempts"), ["0"]);
    for table in database.run("SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'read')") {
        let found = database.run(&format!("SELECT count(*) FROM {table} AS it WHERE it::text ILIKE '%leaver%'"));
        assert_eq!(found, ["0"], "{table}");
    }
    assert_says(demo.verified(&[]), 0, "Sound");
}

#[test]
fn behind_tls_the_cookie_is_secure_and_bound_to_its_host() {
    let demo = Almanac::demo_with(&[("ALMANAC_PUBLIC_URL", "https://almanac.example")]);
    let cookie =
        demo.anonymous().post("/v1/session/demo", &json!({ "user": "u1" })).header("set-cookie");
    assert!(cookie.starts_with("__Host-") && cookie.contains("Secure"), "{cookie}");
    let pair = cookie.split(';').next().unwrap();
    demo.anonymous().header("cookie", pair).get(PROD).expect(200);
    demo.anonymous().header("cookie", &pair.replace("__Host-", "")).get(PROD).problem(401);
}
