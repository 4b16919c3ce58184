//! Reading a change or a comparison a page at a time.

use serde_json::{Value, json};

use crate::support::{Almanac, Api, DEV, PROD, event};

/// An offer with a price in each of `currencies`.
pub fn offer(number: usize, currencies: &[&str]) -> Value {
    let price = |currency| json!({ "amount": "4.99", "currency": currency });
    let prices: Vec<_> = currencies.iter().map(price).collect();
    json!({
        "kind": "offer", "id": format!("o{number:03}"), "name": format!("Offer {number:03}"),
        "spec": { "items": [{ "item": "token" }], "prices": prices },
    })
}

/// Publishes `count` offers in two currencies. Dropping one of those is a risk.
pub fn publish_offers(demo: &Almanac, count: usize) {
    let token =
        json!({ "kind": "item", "id": "token", "name": "Token", "spec": { "type": "cosmetic" } });
    let offers = (0..count).map(|number| offer(number, &["USD", "EUR"]));
    demo.publish(DEV, &offers.chain([token]).collect::<Vec<_>>());
}

/// An event that is over, which is a warning.
pub fn bygone(number: usize) -> Value {
    let mut bygone = event(&format!("e{number:03}"));
    bygone["schedule"]["start"] = "2001-03-01T10:00".into();
    bygone
}

fn open(demo: &Almanac, change: &Value) -> String {
    demo.api("editor").post(&format!("{DEV}/changes"), change).expect(201).header("location")
}

/// Every page of `path`, which must end in a query.
fn pages(api: &Api, path: &str) -> Vec<Value> {
    let mut pages = vec![api.get(path).expect(200).json()];
    while let Some(cursor) = pages.last().unwrap()["next"].as_str() {
        pages.push(api.get(&format!("{path}&cursor={cursor}")).expect(200).json());
    }
    pages
}

fn items(answer: &Value, field: &str) -> Vec<Value> {
    answer[field].as_array().unwrap().clone()
}

fn joined(pages: &[Value], field: &str) -> Vec<Value> {
    pages.iter().flat_map(|page| items(page, field)).collect()
}

fn findings(answer: &Value, severity: &str) -> Vec<Value> {
    let mut findings = items(answer, "findings");
    findings.retain(|finding| finding["severity"] == severity);
    findings
}

/// Asserts that the pages of `path`, joined, are the whole. Returns the whole and its pages.
#[track_caller]
fn assert_pages_join(api: &Api, path: &str, fields: &[&str]) -> (Value, Vec<Value>) {
    let whole = api.get(path).expect(200).json();
    assert!(whole.get("next").is_none() && whole.get("totals").is_none(), "{whole}");
    let separator = if path.contains('?') { '&' } else { '?' };
    let pages = pages(api, &format!("{path}{separator}limit=4"));
    assert!(pages.len() > 1, "{pages:?}");
    for field in fields {
        assert_eq!(joined(&pages, field), items(&whole, field), "{field}");
    }
    (whole, pages)
}

#[test]
fn the_pages_of_a_change_join_to_the_whole_whether_it_is_open_or_closed() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    publish_offers(&demo, 6);
    let mut put: Vec<_> = (0..7).rev().map(bygone).collect();
    put.push(offer(0, &["USD", "EUR", "GBP"]));
    let remove = ["offer/o003", "offer/o001", "offer/o002"];
    let change = demo.approved(DEV, &json!({ "title": "Many", "put": put, "remove": remove }));
    let (whole, pages) = assert_pages_join(&editor, &change, &["put", "remove", "diff"]);
    let earlier: Vec<_> = pages.iter().map(|page| page["totals"]["earlier"].clone()).collect();
    assert_eq!(earlier, [0, 4, 8]);
    for page in &pages {
        assert_eq!([&page["totals"]["put"], &page["totals"]["remove"]], [8, 3]);
        assert_eq!(page["digest"], whole["digest"]);
    }

    editor.post(&format!("{change}/withdraw"), &json!({})).expect(200);
    let (closed, _) = assert_pages_join(&editor, &change, &["put", "remove", "diff"]);
    assert_eq!(closed["diff"], whole["diff"]);
}

#[test]
fn every_page_has_every_error_and_risk_and_each_warning_comes_once() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    publish_offers(&demo, 2);
    let mut broken = offer(9, &["USD"]);
    broken["spec"]["items"][0]["item"] = "nothing".into();
    let put: Vec<_> = (0..10).map(bygone).chain([offer(0, &["USD"]), broken]).collect();
    let change = open(&demo, &json!({ "title": "Many", "put": put }));
    let (whole, pages) = assert_pages_join(&editor, &change, &["put"]);
    let [errors, risks, warnings] =
        ["error", "risk", "warning"].map(|severity| findings(&whole, severity));
    assert!(!errors.is_empty() && !risks.is_empty() && warnings.len() >= 10, "{whole}");
    let searched = editor.get(&format!("{change}?q=E003")).expect(200).json();
    assert_eq!(searched["put"], json!([bygone(3)]));
    for page in pages.iter().chain([&searched]) {
        assert_eq!(findings(page, "error"), errors);
        assert_eq!(findings(page, "risk"), risks);
    }
    let paged: Vec<_> = pages.iter().flat_map(|page| findings(page, "warning")).collect();
    assert_eq!(paged.len(), warnings.len());
    assert!(warnings.iter().all(|warning| paged.contains(warning)));

    let bare = editor.get(&format!("{change}?limit=0&kind=offer")).expect(200).json();
    let totals = json!({
        "put": 2, "remove": 0, "earlier": 0, "overtaken": 0,
        "errors": errors.len(), "risks": risks.len(), "warnings": warnings.len(),
    });
    assert_eq!(bare["totals"], totals);
    assert_eq!(bare["next"], Value::Null);
    assert_eq!([&bare["put"], &bare["diff"], &bare["findings"]], [&json!([]); 3]);

    let trial = json!({ "put": [bygone(20)], "change": whole["id"] });
    let brief = editor.post(&format!("{DEV}/checks?others=1"), &trial).expect(200).json();
    let about: Vec<_> =
        items(&brief, "items").iter().map(|finding| finding["ref"].clone()).collect();
    assert_eq!(about, ["offer/o009", "event/e020"]);
}

#[test]
fn a_cursor_is_refused_once_a_colleague_has_saved_or_published() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    publish_offers(&demo, 3);
    let change = open(&demo, &json!({ "title": "Two", "put": [event("a"), event("b")] }));
    let second_pages =
        [format!("{change}?limit=1"), format!("{DEV}/compare?baseRelease=0&limit=1")].map(
            |first| {
                format!("{first}&cursor={}", pages(&editor, &first)[0]["next"].as_str().unwrap())
            },
        );
    editor.post(&format!("{change}/comments"), &json!({ "text": "No edit" })).expect(201);
    for path in &second_pages {
        editor.get(path).expect(200);
    }

    editor.put(&change, &json!({ "title": "Two", "put": [event("c"), event("b")] })).expect(200);
    demo.publish(DEV, &[event("d")]);
    for path in &second_pages {
        assert_eq!(editor.get(path).problem(409)["type"], "urn:almanac:problem:stale-cursor");
    }
    for query in ["cursor=nonsense", "limit=1001", "limit=-1", "kind=nonsense"] {
        editor.get(&format!("{change}?{query}")).problem(422);
    }
}

#[test]
fn a_comparison_of_any_two_releases_pages_and_its_export_is_whole() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    publish_offers(&demo, 6);
    let put: Vec<_> = (0..5).map(bygone).chain([offer(0, &["USD", "EUR", "GBP"])]).collect();
    let change =
        demo.approved(DEV, &json!({ "title": "Second", "put": put, "remove": ["offer/o001"] }));
    let second = editor.post(&format!("{change}/publish"), &json!({})).expect(200).json();
    // This brings back what the second release removed, and writes again what it wrote.
    demo.publish(DEV, &[offer(1, &["USD"]), offer(0, &["USD", "EUR", "GBP", "CHF"])]);

    let path = format!("{DEV}/compare?baseRelease=1&release=2");
    let (whole, pages) = assert_pages_join(&editor, &path, &["put", "remove", "diff"]);
    assert_eq!(whole["diff"], second["diff"]);
    assert_eq!(pages[1]["totals"], json!({ "put": 6, "remove": 1, "earlier": 4 }));
    assert_pages_join(&editor, &format!("{PROD}/compare?base=dev"), &["put", "remove", "diff"]);
    let export = |query: &str| editor.get(&format!("{path}&format=csv{query}")).expect(200).text;
    assert_eq!(export("&limit=1"), export(""));
    assert!(export("").contains("offer/o001"));
}

#[test]
fn what_differs_since_a_review_pages() {
    let demo = Almanac::demo();
    let change = demo.approved(PROD, &json!({ "title": "One", "put": [event("z")] }));
    let put: Vec<_> = (0..6).map(bygone).collect();
    demo.api("editor").put(&change, &json!({ "title": "Six others", "put": put })).expect(200);
    let since = format!("{change}/since-review");
    let (_, pages) = assert_pages_join(&demo.api("approver"), &since, &["diff"]);
    assert_eq!(joined(&pages, "put"), put);
    assert_eq!(pages[0]["totals"], json!({ "put": 6, "remove": 1, "earlier": 0 }));
}

#[test]
fn summaries_list_what_the_manifests_list_does() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    for query in ["limit=7", "sort=status&descending=true&limit=7", "status=live&kind=season,mode"]
    {
        let full = editor.list(&format!("{PROD}/manifests?{query}"));
        let brief = editor.list(&format!("{PROD}/manifest-summaries?{query}"));
        assert!(!full.is_empty() && full.len() == brief.len(), "{query}");
        for (full, brief) in full.iter().zip(&brief) {
            assert_eq!(brief["name"], full["manifest"]["name"]);
            for field in ["ref", "status", "window"] {
                assert_eq!(brief[field], full[field]);
            }
        }
    }
}

#[test]
fn a_removal_is_found_by_its_published_name_and_can_be_asked_for_alone() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let mut doomed = event("x");
    doomed["name"] = "Winter Gala".into();
    demo.publish(DEV, &[doomed]);
    let change = json!({ "title": "Swap", "put": [event("a")], "remove": ["event/x"] });
    let change = demo.approved(DEV, &change);
    let assert_narrows = |path: &str| {
        let entries = |query: &str| {
            let page = editor.get(&format!("{path}{query}")).expect(200).json();
            json!([page["put"], page["remove"]])
        };
        assert_eq!(entries("q=winter"), json!([[], ["event/x"]]));
        assert_eq!(entries("only=remove"), json!([[], ["event/x"]]));
        assert_eq!(entries("only=put"), json!([[event("a")], []]));
        editor.get(&format!("{path}only=nonsense")).problem(422);
    };
    assert_narrows(&format!("{change}?"));
    editor.post(&format!("{change}/publish"), &json!({})).expect(200);
    assert_narrows(&format!("{change}?"));
    assert_narrows(&format!("{DEV}/compare?baseRelease=1&"));
}

#[test]
fn a_reason_that_accepts_many_risks_is_told_once_in_the_activity() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    publish_offers(&demo, 3);
    let put: Vec<_> = (0..3).map(|number| offer(number, &["USD"])).collect();
    let change = demo.approved(DEV, &json!({ "title": "Dollars only", "put": put }));
    let accept =
        |risk: &Value| json!({ "code": risk["code"], "ref": risk["ref"], "reason": "No euros" });
    let accept: Vec<_> = findings(&editor.get(&change).json(), "risk").iter().map(accept).collect();
    assert_eq!(accept.len(), 3);
    let publication = json!({ "accept": accept, "at": "2080-01-01T00:00:00Z" });
    editor.post(&format!("{change}/publish"), &publication).expect(200);
    assert_eq!(editor.list(&format!("{change}/activity")).pop().unwrap()["comment"], "No euros");
}

/// Series that together have more windows in two years than one timeline may hold.
pub fn crowd() -> Vec<Value> {
    let hourly = json!({ "type": "cron", "zone": "UTC", "cron": "0 * * * *", "duration": "PT30M" });
    let series = |number| {
        let mut series = event(&format!("hourly-{number}"));
        series["schedule"] = hourly.clone();
        series
    };
    (0..7).map(series).collect()
}

#[test]
fn only_the_windows_that_match_count_towards_a_timelines_limit() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let named = |name: &str| {
        let mut manifest = event("x");
        manifest["name"] = name.into();
        manifest
    };
    demo.publish(DEV, &[crowd(), vec![named("Gala")]].concat());
    open(&demo, &json!({ "title": "Rename", "put": [named("Fair")] }));
    let path = format!("{DEV}/timeline?from=2089-01-01T00:00Z&to=2091-01-01T00:00Z&change=open");
    assert!(editor.get(&path).problem(422).to_string().contains("filter by kind or by name"));
    assert!(editor.list(&format!("{path}&kind=season")).is_empty());
    for name in ["Gala", "Fair"] {
        let found = editor.list(&format!("{path}&q={name}"));
        assert!(found.len() == 1 && found[0]["name"] == name, "{found:?}");
        // A new name moves no window.
        assert!(found[0]["replacedIn"].as_array().is_none_or(Vec::is_empty), "{found:?}");
    }
}
