//! Tries every route as every sort of caller, and checks each answer against the OpenAPI document.

use std::collections::BTreeSet;

use manifests::{Digest, sample};
use serde_json::{Value, json};

use crate::ladders::histogram;
use crate::people::invite;
use crate::support::{Almanac, Api, DEV, PROD, Receiver, Reply, almanac, event};

/// The callers who each hold the role of that name on all games.
const ROLES: &str = "viewer editor approver finance auditor admin";
/// An administrator of another game.
const OUTSIDER: &str = "outsider";
const CALLERS: &str =
    "viewer editor approver finance auditor admin outsider server client preview ladders nobody";

const ANYONE: &str = CALLERS;
const ALL_STAFF: &str = "viewer editor approver finance auditor admin outsider";
const READERS: &str = ROLES;
const POLLERS: &str = "viewer editor approver finance auditor admin server preview";
const RESOLVERS: &str = "viewer editor approver finance auditor admin server client preview";
const GAMES: &str = "server client";
const EDITORS: &str = "editor admin";
const APPROVERS: &str = "approver admin";
const PUBLISHERS: &str = "editor approver admin";
const AUDITORS: &str = "auditor admin";
const FINANCE: &str = "finance admin";
const ADMINS: &str = "admin";

/// A route, who may use it, and a request that is good for the first of them. The rows run in
/// order, so each leaves what the next needs.
type Row = (&'static str, &'static str, Request);

#[derive(Default)]
struct Request {
    /// The values of the route's path parameters, after its game and environment.
    values: Vec<String>,
    query: &'static str,
    body: Vec<u8>,
    /// The expected status, if the request is not meant to succeed.
    refusal: Option<u16>,
}

fn plain() -> Request {
    Request::default()
}

fn of(values: &[&str]) -> Request {
    Request { values: values.iter().map(ToString::to_string).collect(), ..plain() }
}

impl Request {
    fn asking(self, query: &'static str) -> Self {
        Self { query, ..self }
    }

    #[expect(clippy::needless_pass_by_value, reason = "the table reads better without a `&`")]
    fn with(self, body: Value) -> Self {
        Self { body: body.to_string().into(), ..self }
    }

    fn answered(self, status: u16) -> Self {
        Self { refusal: Some(status), ..self }
    }
}

#[rustfmt::skip]
fn rows(demo: &Almanac, receiver: &Receiver) -> Vec<Row> {
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    let id = |created: Reply| created.expect(201).json()["id"].as_str().unwrap().to_owned();
    let proposal = |id: &str| json!({ "title": id, "put": [event(id)] });
    let draft = id(editor.post(&format!("{PROD}/changes"), &proposal("draft")));
    let review = id(editor.post(&format!("{PROD}/changes"), &proposal("review")));
    let digest = editor.post(&format!("/v1/changes/{review}/submit"), &json!({})).json()["digest"].clone();
    let terms = json!({ "name": "x", "start": "2090-01-01T00:00:00Z", "end": "2090-01-02T00:00:00Z" });
    let freeze = id(admin.post(&format!("{PROD}/freezes"), &terms));
    let hook = json!({ "name": "x", "url": receiver.url, "topics": ["stop.placed"] });
    let webhook = id(admin.post(&format!("{PROD}/webhooks"), &hook));
    let token = id(admin.post("/v1/tokens", &json!({ "name": "x", "game": "vanguard", "environment": "prod" })));
    let person = |name: &str| json!({ "name": name, "email": format!("{name}@studio.example"), "grants": [{ "role": "viewer" }] });
    let user = id(admin.post("/v1/users", &person("invited")));
    demo.publish(DEV, &[event("promoted")]);
    demo.publish_a_switch(PROD);
    let hash = Digest::of(sample::ARTWORK).to_string();
    let credits = editor.get(&format!("{PROD}/manifests/item/credits")).json();
    let picture = credits["manifest"]["spec"]["picture"].as_str().unwrap();
    let ladder = "Ranked.Tactical.R6Modern";
    let mut reading = histogram(0, "00:00", 1);
    reading["season"] = editor.get(&format!("{PROD}/snapshot")).json()["live"]["season"]["id"].clone();
    let running = || of(&["light-the-way"]);
    let closed = || of(&["clean-water"]);
    let statement = editor.get(&format!("{PROD}/drives/clean-water/statement")).json();
    let source = || of(&["clean-water", statement["reports"][0]["id"].as_str().unwrap()]);
    let rate = json!({ "from": "GBP", "to": "USD", "rate": "1.3", "date": "2090-01-01", "source": "x" });
    let rate_id = events::charity::entry_id(&rate);
    let remittance = json!({ "beneficiary": "Open Controller Trust", "amount": { "amount": "1", "currency": "USD" }, "date": "2026-01-01", "reference": "x" });
    let dlc = || of(&["dlc", "blacksite"]);
    let calendar = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:x\nDTSTART:20900101T100000Z\nDURATION:PT1H\nEND:VEVENT\nEND:VCALENDAR\n";
    let once = json!({ "type": "once", "zone": "UTC", "start": "2090-01-01T00:00" });
    let credentials = json!({ "secret": "x", "name": "x", "email": "x@studio.example", "password": "a long enough password" });
    vec![
        ("GET /healthz", ANYONE, plain()),
        ("GET /metrics", ANYONE, plain()),
        ("GET /readyz", ANYONE, plain()),
        ("GET /assets/{version}/{file}", ANYONE, of(&["0", "console.js"]).answered(404)),
        ("GET /public/{game}/{environment}", ANYONE, plain()),
        ("GET /public/{game}/{environment}/odds", ANYONE, plain()),
        ("GET /public/{game}/{environment}/drives/{id}", ANYONE, closed()),
        ("GET /public/{game}/{environment}/pictures/{hash}", ANYONE, of(&[&hash]).answered(404)),
        ("GET /v1/calendars/{secret}", ANYONE, of(&["guess.ics"]).answered(404)),
        ("GET /v1/keys", ANYONE, plain()),
        ("GET /reference", ANYONE, plain()),
        ("GET /v1/openapi.json", ANYONE, plain()),
        ("GET /v1/log/head", ANYONE, plain()),
        ("GET /v1/schemas", ANYONE, plain()),
        ("GET /v1/schemas/{name}", ANYONE, of(&["event"])),
        ("GET /v1/session", ANYONE, plain()),
        ("POST /v1/session", ANYONE, plain().answered(422)),
        ("DELETE /v1/session", ANYONE, plain()),
        ("POST /v1/session/demo", ANYONE, plain().with(json!({ "user": "u2" }))),
        ("GET /v1/session/sso", ANYONE, plain().answered(404)),
        ("GET /v1/session/sso/callback", ANYONE, plain().answered(403)),
        ("POST /v1/join", ANYONE, plain().answered(422)),
        ("POST /v1/join/check", ANYONE, plain().with(json!({ "secret": "x" }))),
        ("POST /v1/setup", ANYONE, plain().with(credentials).answered(403)),

        ("PUT /v1/session/password", ALL_STAFF, plain().answered(422)),
        ("GET /v1/games", ALL_STAFF, plain()),
        ("GET /v1/users", ALL_STAFF, plain()),
        ("GET /v1/tokens", ALL_STAFF, plain()),
        ("POST /v1/tokens", ALL_STAFF, plain().with(json!({ "name": "Mine" }))),
        ("POST /v1/hindrances", ALL_STAFF, plain().with(json!({ "game": "vanguard", "environment": "prod", "approvals": 2 }))),
        ("GET /v1/zones", ALL_STAFF, plain()),
        ("POST /v1/schedules/preview", ALL_STAFF, plain().with(json!({ "schedule": once, "from": "2090-01-01T00:00Z", "to": "2090-02-01T00:00Z" }))),

        ("GET E/snapshot", POLLERS, plain()),
        ("GET E/stopped", POLLERS, plain()),
        ("GET E/stream", "server", plain().asking("platform=amiga").answered(422)),
        ("POST E/resolve", RESOLVERS, plain().with(json!({ "player": { "id": "p-1" } }))),
        ("POST /ofrep/v1/evaluate/flags", GAMES, plain().with(json!({ "context": { "targetingKey": "p-1" } }))),
        ("POST /ofrep/v1/evaluate/flags/{key}", GAMES, of(&["config.harbour-city"]).with(json!({ "context": {} }))),
        ("GET E/pictures/{hash}", RESOLVERS, of(&[picture])),
        ("GET E/goals/{id}", POLLERS, of(&["hold-the-pass"])),
        ("POST E/redeem", "server", plain().with(json!({ "code": sample::CODE.1, "player": { "id": "p-1" } }))),
        ("GET /v1/games/{game}/codes/{id}", PUBLISHERS, of(&[sample::CODE.0])),
        ("POST /v1/games/{game}/codes", EDITORS, plain().with(json!({}))),
        ("GET E/rules/{rule}", POLLERS, of(&["quick-play"]).asking("playlist=quick-play&seed=1")),
        ("POST E/ladders/{id}/histograms", "ladders", of(&[ladder]).with(reading)),
        ("POST E/outcomes", "editor admin ladders", plain().with(json!({ "ref": "event/daily-mission", "metric": "xp", "players": 2, "sum": 3 }))),

        ("GET /v1/games/{game}", READERS, plain()),
        ("GET /v1/games/{game}/artwork/{hash}", READERS, of(&[&hash])),
        ("GET /v1/games/{game}/artwork/{hash}/thumbnail", READERS, of(&[&hash])),
        ("GET /v1/games/{game}/artwork/{hash}/preview", READERS, of(&[&hash])),
        ("GET E", READERS, plain()),
        ("GET E/cdn", READERS, plain()),
        ("GET E/changes", READERS, plain()),
        ("POST E/checks", READERS, plain()),
        ("GET E/codegen", READERS, plain().asking("language=csharp")),
        ("GET E/compare", READERS, plain().asking("base=dev")),
        ("GET E/drives", READERS, plain()),
        ("GET E/drives/{id}", READERS, closed()),
        ("GET E/drives/{id}/lines", READERS, closed()),
        ("GET E/drives/{id}/statement", READERS, closed()),
        ("GET E/findings", READERS, plain()),
        ("GET E/fleet", READERS, plain()),
        ("GET E/fleet/releases", READERS, plain()),
        ("GET E/freezes", READERS, plain()),
        ("GET E/claims", READERS, plain()),
        ("GET E/ladders", READERS, plain()),
        ("GET E/ladders/{id}", READERS, of(&[ladder])),
        ("GET E/ladders/{id}/histograms", READERS, of(&[ladder])),
        ("GET E/languages", READERS, plain()),
        ("GET E/texts", READERS, plain().asking("language=de")),
        ("GET E/translations", READERS, plain().asking("language=de")),
        ("POST E/translations", EDITORS, Request { body: "Key,Translation (de)\nitem/x#name,X".into(), ..plain() }.asking("language=de&preview=true")),
        ("POST E/texts", EDITORS, plain().with(json!({ "language": "de", "ref": "item/x", "key": "name", "source": "X", "translation": "X" })).answered(422)),
        ("GET E/live", READERS, plain()),
        ("GET E/odds", READERS, plain()),
        ("POST E/odds/checks", READERS, plain()),
        ("GET E/log", READERS, plain()),
        ("GET E/manifests", READERS, plain()),
        ("GET E/manifests/{kind}/{id}", READERS, dlc()),
        ("GET E/manifests/{kind}/{id}/dependents", READERS, dlc()),
        ("GET E/manifests/{kind}/{id}/history", READERS, dlc()),
        ("GET E/manifests/{kind}/{id}/outcomes", READERS, of(&["experiment", "price-test"])),
        ("GET E/manifests/{kind}/{id}/uses", READERS, dlc()),
        ("GET E/manifests/{kind}/{id}/overrides", READERS, dlc()),
        ("GET E/releases", READERS, plain()),
        ("GET E/releases/{release}", READERS, of(&["1"])),
        ("POST E/imports/tiers", READERS, plain().with(json!({ "text": "Tier\tXP\n1\t500" }))),
        ("POST E/seasons/{id}/extension", READERS, of(&["season-03"]).with(json!({ "days": 7 }))),
        ("POST E/seasons/{id}/next", READERS, of(&["season-03"])),
        ("POST E/bulk", EDITORS, plain().with(json!({ "refs": ["dlc/blacksite"], "action": { "type": "tag", "add": ["x"] } }))),
        ("POST E/bulk/priced-in", EDITORS, plain().with(json!({ "refs": ["dlc/blacksite"] }))),
        ("PUT E/templates/{id}", EDITORS, of(&["x"]).with(json!({ "name": "x", "refs": ["event/draft"], "change": draft }))),
        ("GET E/templates", READERS, plain()),
        ("PATCH E/templates/{id}", EDITORS, of(&["x"]).with(json!({ "name": "y" }))),
        ("DELETE E/templates/{id}", EDITORS, of(&["x"])),
        ("PUT /v1/games/{game}/views/{id}", READERS, of(&["x"]).with(json!({ "name": "x", "settings": {} }))),
        ("GET /v1/games/{game}/views", READERS, plain()),
        ("PATCH /v1/games/{game}/views/{id}", READERS, of(&["x"]).with(json!({ "name": "y" }))),
        ("DELETE /v1/games/{game}/views/{id}", READERS, of(&["x"])),
        ("GET E/stops", READERS, plain()),
        ("GET E/switches", READERS, plain()),
        ("GET E/switches/{kind}/{id}", READERS, of(&["event", "rally"])),
        ("GET E/tie-ins", READERS, plain()),
        ("GET E/manifest-summaries", READERS, plain()),
        ("GET E/timeline", READERS, plain().asking("from=2090-01-01T00:00Z&to=2090-01-02T00:00Z")),
        ("GET E/zone-updates", READERS, plain()),
        ("GET /v1/changes/{id}", READERS, of(&["1"])),
        ("GET /v1/changes/{id}/groups", READERS, of(&[&draft])),
        ("GET /v1/changes/{id}/groups/{group}", READERS, of(&[&draft, "none"]).answered(404)),
        ("GET /v1/changes/{id}/findings", READERS, of(&[&draft])),
        ("GET /v1/changes/{id}/activity", READERS, of(&["1"])),
        ("GET /v1/changes/{id}/since-review", READERS, of(&[&draft])),
        ("GET /v1/changes/{id}/conflicts", READERS, of(&[&draft])),
        ("GET /v1/changes/{id}/odds", READERS, of(&[&draft])),
        ("GET /v1/changes/{id}/effects", READERS, of(&[&draft])),

        ("POST E/changes", EDITORS, plain().with(proposal("new"))),
        ("POST E/imports", EDITORS, Request { body: calendar.into(), ..plain() }),
        ("POST E/promote", EDITORS, plain().with(json!({ "from": "dev" }))),
        ("POST E/rollback", EDITORS, plain().with(json!({ "release": 9 }))),
        ("POST /v1/games/{game}/artwork", EDITORS, Request { body: b"GIF89a".into(), ..plain() }),
        ("PUT /v1/changes/{id}", EDITORS, of(&[&draft]).with(proposal("revised"))),
        ("PATCH /v1/changes/{id}", EDITORS, of(&[&draft]).with(json!({ "title": "Amended" }))),
        ("POST /v1/changes/{id}/update", EDITORS, of(&[&draft]).answered(409)),
        ("POST /v1/changes/{id}/submit", EDITORS, of(&[&draft])),
        ("POST /v1/changes/{id}/comments", PUBLISHERS, of(&[&review]).with(json!({ "text": "x" }))),
        ("POST /v1/changes/{id}/approve", APPROVERS, of(&[&review]).with(json!({ "digest": digest }))),
        ("POST /v1/changes/{id}/publish", PUBLISHERS, of(&[&review]).with(json!({ "at": "2089-01-01T00:00Z" }))),
        ("POST /v1/changes/{id}/unschedule", PUBLISHERS, of(&[&review])),
        ("POST /v1/changes/{id}/reject", APPROVERS, of(&[&review])),
        ("POST /v1/changes/{id}/request-changes", APPROVERS, of(&[&draft]).with(json!({ "comment": "x" }))),
        ("POST /v1/changes/{id}/withdraw", EDITORS, of(&[&draft])),
        ("POST /v1/changes/{id}/reopen", EDITORS, of(&[&draft])),
        ("POST E/stops", PUBLISHERS, plain().with(json!({ "ref": "dlc/blacksite", "reason": "x" }))),
        ("DELETE E/stops/{kind}/{id}", APPROVERS, dlc()),
        ("POST E/switches", PUBLISHERS, plain().with(json!({ "ref": "event/rally", "reason": "x" }))),
        ("POST E/switches/{kind}/{id}/end", PUBLISHERS, of(&["event", "rally"]).with(json!({ "reason": "x" }))),

        ("POST E/drives/{id}/reports", FINANCE, Request { body: crate::drives::STEAM.into(), ..running().asking("storeShare=30") }),
        ("POST E/drives/{id}/receipts", FINANCE, Request { body: b"%PDF".into(), ..running() }),
        ("POST E/drives/{id}/rates", FINANCE, running().with(rate)),
        ("POST E/drives/{id}/remittances", FINANCE, running().with(remittance)),
        ("POST E/drives/{id}/decisions", FINANCE, running().answered(422)),
        ("POST E/drives/{id}/reversals", FINANCE, running().with(json!({ "entry": rate_id, "reason": "x" }))),
        ("POST E/drives/{id}/reports/{hash}/readings", FINANCE, source().asking("preview=true")),
        ("GET E/drives/{id}/files/{hash}", "finance auditor admin", source()),
        ("DELETE E/drives/{id}/files/{hash}", ADMINS, source()),
        ("POST E/drives/{id}/sign-off", AUDITORS, closed().with(json!({ "digest": statement["digest"] })).answered(409)),
        ("GET E/drives/{id}/evidence", AUDITORS, closed()),

        ("GET /v1/log/export", AUDITORS, plain()),
        ("GET /v1/log/proofs/consistency", AUDITORS, plain().asking("from=1")),
        ("GET /v1/log/proofs/inclusion", AUDITORS, plain().asking("position=1")),
        ("GET /v1/log/checkpoint", AUDITORS, plain()),
        ("GET /v1/log/events", AUDITORS, plain()),
        ("GET /v1/log/index", AUDITORS, plain()),

        ("POST /v1/games", ADMINS, plain().with(json!({ "id": "comet", "name": "Comet" }))),
        ("POST /v1/games/{game}/environments", ADMINS, plain().with(json!({ "id": "qa", "approvals": 0 }))),
        ("PUT /v1/games/{game}/environments", ADMINS, plain().with(json!({ "order": ["dev", "qa", "staging", "prod"] }))),
        ("DELETE /v1/games/{game}/artwork/{hash}", ADMINS, of(&[&hash])),
        ("PUT E/approvals", ADMINS, plain().with(json!({ "approvals": 2 }))),
        ("POST E/freezes", ADMINS, plain().with(terms)),
        ("DELETE E/freezes/{id}", ADMINS, of(&[&freeze])),
        ("GET E/webhooks", ADMINS, plain()),
        ("POST E/webhooks", ADMINS, plain().with(hook)),
        ("POST /v1/webhooks/{id}/test", ADMINS, of(&[&webhook])),
        ("GET /v1/webhooks/{id}/deliveries", ADMINS, of(&[&webhook])),
        ("POST /v1/webhooks/{id}/deliveries/{number}/retry", ADMINS, of(&[&webhook, "1"])),
        ("POST /v1/webhooks/{id}/resume", ADMINS, of(&[&webhook])),
        ("DELETE /v1/webhooks/{id}", ADMINS, of(&[&webhook])),
        ("DELETE /v1/tokens/{id}", ADMINS, of(&[&token])),
        ("GET /v1/groups", ADMINS, plain()),
        ("PUT /v1/groups", ADMINS, plain().with(json!({ "groups": { "qa": [{ "role": "viewer" }] } }))),
        ("POST /v1/users", ADMINS, plain().with(person("another"))),
        ("POST /v1/users/{id}/invitation", ADMINS, of(&[&user])),
        ("PUT /v1/users/{id}/grants", ADMINS, of(&[&user]).with(json!({ "grants": [{ "role": "editor" }] }))),
        ("DELETE /v1/users/{id}", ADMINS, of(&[&user])),
    ]
}

#[test]
fn every_route_admits_exactly_those_of_its_row() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let callers = callers(&demo);
    let rows = rows(&demo, &receiver);
    let in_full = |route: &str| route.replace(" E", " /v1/games/{game}/environments/{environment}");
    let listed = String::from_utf8(almanac().arg("routes").output().unwrap().stdout).unwrap();
    let tabled: BTreeSet<_> = rows.iter().map(|(route, _, _)| in_full(route)).collect();
    let listed: BTreeSet<_> = listed.lines().map(String::from).collect();
    assert_eq!(&listed ^ &tabled, BTreeSet::new(), "each route needs a row, and each row a route");

    let mut faults = Vec::new();
    let openapi = demo.anonymous().get("/v1/openapi.json").expect(200).json();
    for (route, admitted, request) in rows {
        let filled = in_full(route).replace("{game}", "vanguard").replace("{environment}", "prod");
        let mut values = request.values.iter();
        let segments = filled
            .split('/')
            .map(|segment| if segment.starts_with('{') { values.next().unwrap() } else { segment });
        let filled = segments.collect::<Vec<_>>().join("/");
        let (method, path) = filled.split_once(' ').unwrap();
        let documented = in_full(route).replace("{rule}", "quick-play");
        let operation =
            &openapi["paths"][documented.split_once(' ').unwrap().1][method.to_lowercase()];
        let is_open = operation["security"] == json!([]);
        faults.extend(
            (operation.is_object() && is_open != (admitted == ANYONE))
                .then(|| format!("{route} is documented with the wrong security")),
        );
        let send =
            |api: &Api| api.send(method, &format!("{path}?{}", request.query), &request.body);
        let (admitted, refused): (Vec<_>, Vec<_>) =
            callers.iter().partition(|(who, _)| admitted.split(' ').any(|name| name == *who));

        let (first_admitted, _) = admitted[0];
        let size = demo.log_size();
        let belongs_to_a_game = route.contains(" E")
            || ["{game}", "/changes/", "/webhooks/", "/tokens/"]
                .iter()
                .any(|part| route.contains(part));
        for (who, api) in refused {
            let expected = match *who {
                "nobody" => 401,
                OUTSIDER if belongs_to_a_game && *first_admitted != "ladders" => 404,
                _ => 403,
            };
            let reply = send(api);
            faults.extend(
                (reply.status != expected)
                    .then(|| format!("{route} as {who}: {} {}", reply.status, reply.text)),
            );
        }
        assert_eq!(demo.log_size(), size, "{route} wrote for someone whom it refused");
        for (turn, (who, api)) in admitted.into_iter().enumerate() {
            let reply = send(api);
            faults.extend(
                mismatch(&openapi, operation, &reply).map(|why| format!("{route} as {who}: {why}")),
            );
            // A later caller may find that the first has already done the write.
            let is_right = match request.refusal {
                Some(status) => reply.status == status,
                None => {
                    reply.status < 300
                        || turn > 0 && method != "GET" && [404, 409].contains(&reply.status)
                }
            };
            faults.extend(
                (!is_right).then(|| format!("{route} as {who}: {} {}", reply.status, reply.text)),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn mismatch(openapi: &Value, operation: &Value, reply: &Reply) -> Option<String> {
    let problem = (reply.status >= 400).then_some(&openapi["components"]["responses"]["Problem"]);
    let Some(response) = operation.get("responses")?.get(reply.status.to_string()).or(problem)
    else {
        return Some(format!("{} is not documented", reply.status));
    };
    let sent = reply.headers.get("content-type")?.to_str().unwrap();
    let mut forms = response["content"].as_object().into_iter().flatten();
    let Some((_, form)) =
        forms.find(|(media_type, _)| sent.starts_with(media_type.trim_end_matches('*')))
    else {
        return Some(format!("{sent} is not documented"));
    };
    let schema = json!({ "allOf": [form.get("schema")?], "components": openapi["components"] });
    let answer = reply.json();
    jsonschema::validate(&schema, &answer)
        .err()
        .map(|why| format!("at {}: {why}", why.instance_path()))
}

fn callers(demo: &Almanac) -> Vec<(&'static str, Api)> {
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let with_a_token = |name, grant: Value| {
        let (_, browser) = invite(demo, &admin, name, &json!([grant]));
        let issued = browser.post("/v1/tokens", &json!({ "name": name })).expect(201).json();
        demo.anonymous().bearer(issued["token"].as_str().unwrap())
    };
    let api = |who| match who {
        "nobody" => demo.anonymous(),
        "preview" => demo.anonymous().bearer(&crate::previews::token(&admin, &json!({}))),
        "viewer" => with_a_token(who, json!({ "role": "viewer" })),
        OUTSIDER => with_a_token(who, json!({ "role": "admin", "game": "orbit" })),
        _ => demo.api(who),
    };
    CALLERS.split(' ').map(|who| (who, api(who))).collect()
}
