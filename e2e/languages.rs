//! Translations over HTTP: out, back, to players and to the public.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, event};

fn settings() -> Value {
    let spec = json!({ "publicPage": true, "languages": ["de", "fr", "ar"] });
    json!({ "kind": "settings", "id": "game", "name": "Settings", "spec": spec })
}

#[test]
fn the_recipe_gives_what_its_table_says() {
    let demo = Almanac::demo();
    let page = include_str!("../docs/languages.md");
    let recipe = page.split("```").find_map(|block| block.strip_prefix("json\n")).unwrap();
    demo.publish(DEV, &serde_json::from_str::<Vec<Value>>(recipe).unwrap());
    for language in ["pt-BR", "pt", "fi"] {
        let asked = json!({ "player": { "language": language } });
        let answer = demo.api("editor").post(&format!("{DEV}/resolve"), &asked).expect(200).json();
        let hints = answer["manifests"]["config/hints"]["spec"]["value"].as_array().unwrap();
        let texts: Vec<_> = hints.iter().map(|hint| hint["text"].as_str().unwrap()).collect();
        assert!(page.contains(&format!("| `{language}` | {} |", texts.join(", "))), "{texts:?}");
    }
}

#[test]
fn files_add_up_in_a_draft_and_two_peoples_languages_do_not_clash() {
    let demo = Almanac::demo();
    let mut secret = event("secret");
    secret["revealAt"] = "2090-01-01T00:00:00Z".into();
    demo.publish(DEV, &[settings(), event("gala"), secret]);
    let [editor, admin] = ["editor", "admin"].map(|who| demo.api(who));
    let route = format!("{DEV}/translations");
    let export = |query: &str| editor.get(&format!("{route}?{query}")).expect(200).text;
    assert!(export("language=de&embargoed=true").contains("event/secret"));
    assert!(export("language=de&format=csv").contains("Translation (de)"));
    let file = |language: &str, name: &str| {
        let file = export(&format!("language={language}&only=needed&format=xliff"));
        assert!(!file.contains("secret"), "{file}");
        file.replace("></target>", &format!(">{name}</target>")).into_bytes()
    };

    let german = file("de", "Fest");
    let preview = editor.send("POST", &format!("{route}?preview=true"), &german).expect(200).json();
    assert!(preview["added"] == 1 && preview["change"].is_null(), "{preview}");
    let first = editor.send("POST", &route, &german).expect(200).json();
    let second = editor.send("POST", &route, &file("ar", "حفل")).expect(200).json();
    assert_eq!(first["change"], second["change"]);
    assert_eq!(editor.send("POST", &route, &german).expect(200).json()["unchanged"], 1);
    let theirs = admin.send("POST", &route, &file("fr", "Fête")).expect(200).json();

    let [mine, theirs] =
        [first, theirs].map(|report| format!("/v1/changes/{}", report["change"].as_str().unwrap()));
    let take =
        |change: &str, step: &str| admin.post(&format!("{change}/{step}"), &json!({})).expect(200);
    take(&mine, "submit");
    take(&mine, "publish");
    for step in ["update", "submit", "publish"] {
        take(&theirs, step);
    }
    let coverage = editor.get(&format!("{DEV}/languages")).expect(200).json();
    for language in 0..3 {
        let total = &coverage["languages"][language]["total"];
        assert_eq!(*total, json!({ "translated": 1, "stale": 0, "missing": 1 }));
    }
}

#[test]
fn the_public_page_is_in_its_readers_language() {
    let demo = Almanac::demo();
    let mut gala = event("gala");
    gala["schedule"] =
        json!({ "type": "cron", "zone": "UTC", "cron": "0 17 * * FRI", "duration": "P1D" });
    gala["translations"] = json!({ "de": { "name": "Sommerfest" } });
    demo.publish(DEV, &[settings(), gala]);
    let visitor = demo.anonymous().header("accept-language", "fi, fr;q=0.4, de-AT;q=0.8");
    let page = |query: &str| visitor.get(&format!("/public/vanguard/dev{query}")).expect(200);

    let german = page("");
    assert_eq!(
        [german.header("content-language"), german.header("vary")],
        ["de", "Accept-Language"]
    );
    assert!(
        german.text.contains("Sommerfest") && german.text.contains("Kalender"),
        "{}",
        german.text
    );
    assert!(!page("?language=en").text.contains("Sommerfest"));
    assert!(page("?language=ar").text.contains(r#"<html lang="ar" dir="rtl">"#));
    assert_eq!(page("?language=tlh").header("content-language"), "de");
}
