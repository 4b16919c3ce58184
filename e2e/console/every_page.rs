//! What must hold on every page, in both themes and on a phone, whatever people have named things.

use manifests::Kind;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, PROD, installed};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// Add each new page here. `{draft}` is the id of a draft that renames one manifest of every kind.
const PAGES: &[&str] = &[
    "overview",
    "timeline",
    "timeline?zoom=calendar",
    "browse/events",
    "catalogue?q=img",
    "catalogue/event/markup",
    "catalogue/battlePass/season-01",
    "catalogue/experiment/price-test",
    "catalogue/event/double-xp-weekend",
    "catalogue/lootTable/harbour-crate",
    "catalogue/gift/stream-drop",
    "catalogue/goal/hold-the-pass",
    "catalogue/news/hold-the-pass",
    "new/event",
    "next-season/season-03",
    "extend-season/season-02",
    "import",
    "ladders",
    "languages",
    "ladders/Ranked.Tactical.R6Modern",
    "changes",
    "changes/{draft}",
    "tie-ins",
    "releases",
    "compare?baseRelease=9",
    "webhooks",
    "drives",
    "drives/clean-water",
    "drives/light-the-way/lines",
    "drives/light-the-way/import",
    "log",
    "servers",
    "player",
    "player?show=both&kind=offer",
    "new/segment",
    "new/override?for=sale",
    "browse/shop",
    "browse/news",
    "bulk/reprice?targets=dlc/blacksite",
    "bulk/edit?targets=event/markup",
    "bulk/retire?targets=event/markup",
    "bulk/copy?template=markup",
    "templates",
    "fleet",
    "rules",
    "people",
    "games",
];

const PUBLIC_PAGES: &[&str] = &["prod", "prod/odds", "prod/drives/light-the-way"];

/// A page, and the button that opens a dialog or a menu on it.
const DIALOGS: &[(&str, &str)] = &[
    ("overview", "Lift the stop"),
    ("catalogue/event/markup", "Stop"),
    ("changes/{draft}", "Rename"),
    ("browse/events", "Save this view"),
    ("templates", "Rename"),
    ("languages", "Export for translators"),
    ("languages", "Import translations"),
    ("releases", "Declare a freeze"),
    ("drives/light-the-way", "Record remittance"),
    ("drives/light-the-way", "Record rate"),
    ("people", "Invite someone"),
    ("people", "Add a group"),
    ("people", "Search or jump to…Ctrl K"),
];

#[test]
fn every_page_is_accessible_shows_markup_as_text_and_asks_no_other_host() {
    let demo = Almanac::demo();
    let browser = Browser::open(&demo.url);
    let axe = installed("axe-core@4.14.1").join("node_modules/axe-core/axe.min.js");
    let instruments =
        format!("{}\n{}", std::fs::read_to_string(axe).unwrap(), include_str!("every_page.js"));
    let mut faults = Vec::new();
    let mut inspect = |place: &str| {
        let found = browser.evaluate("return inspect()", &Value::Null);
        let mut found: Vec<String> = serde_json::from_value(found).unwrap();
        let overflow = browser.overflow_on_a_phone();
        found.extend((overflow > 0).then(|| format!("it is {overflow} px too wide for a phone")));
        found.extend(browser.errors());
        faults.extend(found.iter().map(|fault| format!("{place}: {fault}")));
    };
    browser.see("Approver");
    browser.evaluate(&instruments, &Value::Null);
    inspect("signing in");

    let person =
        json!({ "name": MARKUP, "email": "m@example.com", "grants": [{ "role": "admin" }] });
    let invited = demo.api("admin").post("/v1/users", &person).expect(201).json();
    browser.go(invited["invitation"].as_str().unwrap());
    browser.fill("Password", "four unrelated little words");
    browser.evaluate(&instruments, &Value::Null);
    inspect("joining");
    browser.click("Join");
    browser.see("Live now");
    let (draft, edited) = write_markup_everywhere(&demo, &browser);
    browser.see("Your draft");
    browser.evaluate(&instruments, &Value::Null);

    let visit = |page: &str| {
        let path = format!("/g/vanguard/prod/{}", page.replace("{draft}", &draft));
        browser.evaluate("return visit(input)", &path.into());
    };
    let editors = edited.iter().map(|reference| format!("edit/{reference}"));
    for page in PAGES.iter().map(ToString::to_string).chain(editors) {
        visit(&page);
        inspect(&page);
    }
    visit("changes/{draft}");
    browser.click("Cards");
    inspect("a change as cards");
    for (page, button) in DIALOGS {
        visit(page);
        browser.see(MARKUP);
        browser.click(button);
        browser.text_at("//dialog[@open]");
        inspect(button);
        browser.evaluate("document.querySelector('dialog').close()", &Value::Null);
    }
    for page in PUBLIC_PAGES {
        browser.go(&format!("{}/public/vanguard/{page}", demo.url));
        browser.evaluate(&instruments, &Value::Null);
        inspect(&format!("the public {page}"));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Returns the draft's id, and the refs that it holds.
fn write_markup_everywhere(demo: &Almanac, browser: &Browser) -> (String, Vec<String>) {
    let event = |id: &str| {
        json!({
            "kind": "event", "id": id, "name": MARKUP, "description": MARKUP, "tags": [MARKUP],
            "schedule": { "type": "cron", "zone": "UTC", "cron": "0 0 * * FRI", "duration": "P2D" },
        })
    };
    let change = json!({ "title": MARKUP, "put": [event("markup"), event("stopped-markup")] });
    let change = demo.approved(PROD, &change);
    let post = |path: String, body: Value| {
        let script = "const headers = { 'content-type': 'application/json' };
            const body = JSON.stringify(input.body);
            const answer = await fetch(input.path, { method: 'POST', headers, body });
            if (!answer.ok) throw new Error(await answer.text());
            return answer.json();";
        browser.evaluate(script, &json!({ "path": path, "body": body }))
    };
    post(format!("{change}/publish"), json!({}));
    post(format!("{PROD}/stops"), json!({ "ref": "event/stopped-markup", "reason": MARKUP }));
    let freeze =
        json!({ "name": MARKUP, "start": "2090-01-01T00:00:00Z", "end": "2090-01-02T00:00:00Z" });
    post(format!("{PROD}/freezes"), freeze);
    let editor = demo.api("editor");
    let template = json!({ "name": MARKUP, "refs": ["goal/hold-the-pass"] });
    editor.put(&format!("{PROD}/templates/markup"), &template).expect(200);
    let view = json!({ "name": MARKUP, "shared": true, "settings": { "list": "events" } });
    editor.put("/v1/games/vanguard/views/markup", &view).expect(200);

    let first_of = |kind| editor.list(&format!("{PROD}/manifests?kind={kind}")).remove(0);
    let mut views: Vec<_> = Kind::ALL.iter().map(first_of).collect();
    views.iter_mut().for_each(|view| view["manifest"]["name"] = MARKUP.into());
    let put: Vec<_> = views.iter().map(|view| &view["manifest"]).collect();
    let draft = post(format!("{PROD}/changes"), json!({ "title": MARKUP, "put": put }));
    let draft = draft["id"].as_str().unwrap().to_owned();
    post(format!("/v1/changes/{draft}/comments"), json!({ "text": MARKUP }));
    (draft, views.iter().map(|view| view["ref"].as_str().unwrap().into()).collect())
}
