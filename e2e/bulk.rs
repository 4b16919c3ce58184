//! Acting on many manifests at once, templates, and saved views.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::people::invite;
use crate::support::{Almanac, Api, DEV, event};

/// An item, and `count` offers of it at 19.99 USD that are tagged `spring`.
pub fn shop(count: usize) -> Vec<Value> {
    let hat = json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } });
    (0..count).map(|number| offer(number, "19.99")).chain([hat]).collect()
}

fn offer(number: usize, amount: &str) -> Value {
    let spec = json!({ "items": [{ "item": "hat" }], "prices": [{ "amount": amount, "currency": "USD" }] });
    let name = format!("Pile {number}");
    json!({ "kind": "offer", "id": format!("pile-{number}"), "name": name, "tags": ["spring"], "spec": spec })
}

/// The requests that the manual gives, in order.
fn recipes() -> Vec<Value> {
    let blocks = include_str!("../docs/bulk.md").split("```");
    blocks.filter_map(|block| Some(block.strip_prefix("json\n")?.parse().unwrap())).collect()
}

/// `request`, with the digest of its preview.
fn confirming(api: &Api, request: &Value) -> Value {
    let mut confirming = request.clone();
    confirming["confirm"] =
        api.post(&format!("{DEV}/bulk"), request).expect(200).json()["digest"].clone();
    confirming
}

#[test]
fn the_manuals_repricing_joins_the_draft_once_and_notices_a_colleagues_release() {
    let demo = Almanac::demo();
    demo.publish(DEV, &shop(200));
    let editor = demo.api("editor");
    let bulk = format!("{DEV}/bulk");
    let draft = json!({ "title": "Edit Pile 0", "put": [offer(0, "9.99")] });
    let draft = editor.post(&format!("{DEV}/changes"), &draft).expect(201).json();
    let reprice = &recipes()[0];
    let size = demo.log_size();
    let preview = editor.post(&bulk, reprice).expect(200).json();
    assert_eq!((&preview["edits"], &preview["alteredAlready"]), (&json!(200), &json!(1)));
    let outdated = confirming(&editor, reprice);
    assert_eq!(demo.log_size(), size);

    demo.publish(DEV, &[offer(1, "29.99")]);
    editor.post(&bulk, &outdated).problem(409);
    let confirmed = confirming(&editor, reprice);
    let keyed = editor.header("Idempotency-Key", "reprice");
    let saved = keyed.post(&bulk, &confirmed).expect(201).json();
    assert_eq!((&saved["id"], &saved["title"]), (&draft["id"], &json!("Edit Pile 0, and more")));
    assert_eq!(keyed.post(&bulk, &confirmed).expect(201).json()["digest"], saved["digest"]);
    editor.post(&bulk, &confirmed).problem(409);

    let change = draft["id"].as_str().unwrap();
    let listed = editor.list(&format!("{DEV}/manifests?tag=spring&sort=price&change={change}"));
    let amounts =
        [0, 1, 199].map(|place| &listed[place]["manifest"]["spec"]["prices"][0]["amount"]);
    assert_eq!(amounts, ["8.99", "17.99", "26.99"]);
}

#[test]
fn the_manuals_template_makes_one_event_after_another() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let code = editor.post("/v1/games/vanguard/codes", &json!({})).expect(201).json()["id"].clone();
    let gift = json!({
        "kind": "gift", "id": "basket", "name": "Basket",
        "schedule": { "type": "relative", "to": "event/harvest", "startDay": 1 },
        "spec": { "rewards": [{ "item": "hat" }], "codes": [code] },
    });
    demo.publish(DEV, &[shop(0), vec![event("harvest"), gift]].concat());
    let template = format!("{DEV}/templates/harvest");
    let refs = ["event/harvest", "gift/basket"];
    editor.put(&template, &json!({ "name": "Harvest", "refs": refs })).expect(200);
    let namesake = json!({ "name": "HARVEST", "refs": ["event/harvest"] });
    editor.put(&format!("{DEV}/templates/other"), &namesake).problem(409);
    let again = &recipes()[1];
    let mut draft = Value::Null;
    for count in [2, 4] {
        let saved =
            editor.post(&format!("{DEV}/bulk"), &confirming(&editor, again)).expect(201).json();
        assert_eq!(saved["manifests"], count);
        draft = saved["id"].clone();
    }
    let draft = draft.as_str().unwrap();
    let gifts = editor.list(&format!("{DEV}/manifests?kind=gift&q=basket&change={draft}"));
    let codes = gifts.iter().map(|gift| gift["manifest"]["spec"]["codes"][0].as_str().unwrap());
    assert_eq!(codes.collect::<HashSet<_>>().len(), 3, "each copy has a code of its own");
    editor.delete(&template).expect(204);
    editor.post(&format!("{DEV}/bulk"), again).problem(404);
}

#[test]
fn a_view_is_private_until_it_is_shared_and_is_erased_with_its_owner() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let (id, browser) = invite(&demo, &admin, "Noor", &json!([{ "role": "viewer" }]));
    let token = browser.post("/v1/tokens", &json!({ "name": "views" })).expect(201).json();
    let owner = demo.anonymous().bearer(token["token"].as_str().unwrap());
    let colleague = demo.api("editor");
    let views = "/v1/games/vanguard/views";
    let own = format!("{views}/cheap");
    let view = json!({ "name": "Cheap", "settings": { "list": "shop", "sort": "price" } });
    owner.put(&own, &view).expect(200);
    owner.put(&own, &view).expect(200);
    owner.put(&format!("{views}/namesake"), &view).problem(409);
    assert_eq!((owner.list(views).len(), colleague.list(views).len()), (1, 0));
    colleague.delete(&own).problem(404);

    owner.send("PATCH", &own, br#"{"name":"Bargains","shared":true}"#).expect(200);
    assert_eq!(colleague.list(views)[0]["name"], "Bargains");
    colleague.delete(&own).problem(403);
    colleague.put(&own, &view).problem(409);

    assert!(admin.delete(&format!("/v1/users/{id}")).status < 300);
    assert!(colleague.list(views).is_empty());
}
