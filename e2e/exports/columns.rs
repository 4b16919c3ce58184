//! Every export has columns in place of JSON, and cells of the right sort.

use events::UserId;
use imports::table::Sort;
use manifests::Ref;
use manifests::time::{Civil, Moment};
use serde_json::{Value, json};

use super::{Cell, exported, file, rows};
use crate::support::{Almanac, DEV, PROD, Receiver, event};

fn offer(price: &str, item: &str) -> Value {
    let prices = json!([{ "amount": price, "currency": "USD" }]);
    let spec = json!({ "items": [{ "item": item }], "prices": prices });
    json!({ "kind": "offer", "id": "deal", "name": "Deal", "spec": spec })
}

fn item(id: &str, name: &str) -> Value {
    json!({ "kind": "item", "id": id, "name": name, "spec": { "type": "cosmetic" } })
}

#[test]
fn no_export_has_json_an_unnamed_id_or_a_date_or_an_amount_as_text() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let id = |path: &str, body: Value| {
        admin.post(&format!("{PROD}/{path}"), &body).expect(201).json()["id"].clone()
    };
    let webhook = id("webhooks", json!({ "name": "Chat", "url": receiver.url }));
    let draft = id("changes", json!({ "title": "Gala", "put": [event("gala")] }));
    id("stops", json!({ "ref": "season/season-03", "reason": "A fault" }));
    id(
        "freezes",
        json!({ "name": "Launch", "start": "2090-01-01T00:00:00Z", "end": "2090-01-02T00:00:00Z" }),
    );

    let openapi = admin.get("/v1/openapi.json").json();
    let is_exported = |route: &Value| route["get"]["responses"]["200"].to_string().contains("csv");
    let routes =
        openapi["paths"].as_object().unwrap().iter().filter(|(_, methods)| is_exported(methods));
    let mut faults = Vec::new();
    let mut seen = 0;
    for (route, _) in routes {
        let path = (route.replace("{game}", "vanguard").replace("{environment}", "prod"))
            .replace("{kind}/{id}", "season/season-03")
            .replace("drives/{id}", "drives/clean-water")
            .replace("ladders/{id}", "ladders/Ranked.Tactical.R6Modern")
            .replace("webhooks/{id}", &format!("webhooks/{}", webhook.as_str().unwrap()))
            .replace("changes/{id}", &format!("changes/{}", draft.as_str().unwrap()))
            .replace("compare", "compare?baseRelease=0")
            .replace("/texts", "/texts?language=de");
        // These exports are meant to be imported again, and have their own tests.
        if path.ends_with("/manifests") || path.ends_with("/translations") {
            continue;
        }
        for row in rows(&admin, &path, "xlsx") {
            seen += 1;
            for (heading, Cell { text, .. }) in
                row.iter().filter(|(_, cell)| cell.sort == Sort::Text)
            {
                let is_json =
                    text.parse().is_ok_and(|json: Value| json.is_object() || json.is_array());
                let is_date = text.parse::<Moment>().is_ok() || text.parse::<Civil>().is_ok();
                let is_amount = text.contains('.') && text.parse::<f64>().is_ok();
                let is_id = text.parse::<UserId>().is_ok() || text.parse::<Ref>().is_ok();
                let named_in = match heading.strip_suffix("ref").or(heading.strip_suffix("id")) {
                    Some(record) => format!("{record}name"),
                    None => format!("{heading}.name"),
                };
                // A comparison also lists the game's own free-form fields, which may hold anything.
                let field = row.get("path").map_or("", |cell| &cell.text);
                let is_free = heading.split(' ').next() == Some("data")
                    || ["/params", "/spec/value", "/spec/schema", "/spec/when"]
                        .iter()
                        .any(|prefix| field.starts_with(prefix))
                    || field.ends_with("Build");
                let is_unnamed = is_id && !row.contains_key(&named_in);
                if !is_free && (is_json || is_date || is_amount || is_unnamed) {
                    faults.push(format!("{route}, {heading} {field}: {text}"));
                }
            }
        }
    }
    faults.truncate(40);
    assert!(faults.is_empty() && seen > 1000, "{seen} rows: {faults:#?}");
}

#[test]
fn text_stays_text_whatever_it_looks_like_and_an_empty_list_has_its_header() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let changes = format!("{DEV}/changes");
    let empty = String::from_utf8(file(&editor, &format!("{changes}?q=nothing"), "csv")).unwrap();
    assert!(empty.starts_with("\u{feff}id,game,environment,title,") && empty.lines().count() == 1);
    for title in ["2027-03-02T10:00:00Z", "-12.50", "u2"] {
        editor.post(&changes, &json!({ "title": title, "put": [event("a")] })).expect(201);
        let newest = rows(&editor, &changes, "xlsx").remove(0);
        assert_eq!(newest["title"], Cell { text: title.into(), sort: Sort::Text });
        assert_eq!((newest["openedAt"].sort, newest.get("title.name")), (Sort::Date, None));
    }
}

#[test]
fn a_comparison_a_history_and_a_conflict_have_a_row_for_each_value_that_differs() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let auditor = demo.api("auditor");
    let first = [item("hat", "Hat"), item("cap", "Cap"), offer("4.99", "hat")];
    let base = demo.publish(DEV, &first)["release"].clone();
    let draft = json!({ "title": "Cheaper", "put": [offer("3.99", "hat")] });
    let draft = editor.post(&format!("{DEV}/changes"), &draft).expect(201).header("location");
    let swap = json!({ "title": "Swap", "put": [offer("5.50", "cap")], "remove": ["item/hat"] });
    let swap = demo.approved(DEV, &swap);
    editor.post(&format!("{swap}/publish"), &json!({})).expect(200);

    let compare = format!("{DEV}/compare?baseRelease={base}");
    let mut differences =
        exported(&auditor, &compare, "ref name effect path before before.name after after.name");
    differences.sort();
    let expected = [
        "item/hat|Hat|removed|/id|hat|||",
        "item/hat|Hat|removed|/kind|item|||",
        "item/hat|Hat|removed|/name|Hat|||",
        "item/hat|Hat|removed|/spec/type|cosmetic|||",
        "offer/deal|Deal|edited|/spec/items/0/item|hat|Hat|cap|Cap",
        "offer/deal|Deal|edited|/spec/prices/0/amount|4.99||5.50|",
    ];
    assert_eq!(differences, expected);
    assert_eq!(exported(&auditor, &format!("{DEV}/compare"), "ref"), [""; 0]);

    let history = format!("{DEV}/manifests/offer/deal/history");
    let mut prices = exported(&auditor, &history, "path effect before after publishedBy.name");
    prices.retain(|row| row.contains("/amount"));
    assert_eq!(
        prices,
        ["/spec/prices/0/amount|edited|4.99|5.50|Editor", "/spec/prices/0/amount|new||4.99|Editor"]
    );

    let conflicts =
        exported(&editor, &format!("{draft}/conflicts"), "name effect after.name mine theirs");
    assert_eq!(conflicts, ["Deal|edited|Cap||", "Deal|edited|||", "Deal|clash||3.99|5.50"]);
}

#[test]
fn a_long_list_inside_an_item_shares_its_cells_and_a_short_one_has_columns() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let games: Vec<_> = (10..23).map(|number| format!("game-{number}")).collect();
    for game in &games {
        admin.post("/v1/games", &json!({ "id": game, "name": game })).expect(201);
    }
    for (name, count) in [("two", 2), ("many", games.len())] {
        let grants = games[..count].iter().map(|game| json!({ "role": "viewer", "game": game }));
        let email = format!("{name}@studio.example");
        let person = json!({ "name": name, "email": email, "grants": grants.collect::<Vec<_>>() });
        admin.post("/v1/users", &person).expect(201);
    }
    let people = exported(&admin, "/v1/users", "name grants.2.game grants.game");
    assert_eq!(people[8..], ["two|game-11|".into(), format!("many||{}", games.join("; "))]);
}
