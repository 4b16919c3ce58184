//! News, and every text in six languages.

use serde_json::{Value, json};

use super::producer::{DEV, Producer};
use crate::console::tie_ins::GIF;

const LANGUAGES: [(&str, &str); 6] = [
    ("de", "German"),
    ("fr", "French"),
    ("es", "Spanish"),
    ("ja", "Japanese"),
    ("ko", "Korean"),
    ("pt-BR", "Portuguese (Brazil)"),
];

pub fn announce_the_season_with_a_picture(producer: &Producer) {
    let browser = &producer.browser;
    producer.begin("News and goals", "New news item", "Season 1 is here");
    browser.fill("Body", "Set sail today.");
    producer.attach("Choose a picture", "banner.gif", GIF);
    browser.text_at("//fieldset[legend = 'Picture'][.//img]");
    producer.save();
    producer.publish_the_draft();

    let news = &producer.ask("news-feed")["news"][0];
    assert_eq!(news["headline"], "Season 1 is here");
    let picture = format!("{DEV}/pictures/{}", news["picture"].as_str().unwrap());
    assert_eq!(producer.game_server.get(&picture).expect(200).bytes, GIF);
}

pub fn send_six_languages_out_and_back(producer: &Producer) {
    let browser = &producer.browser;
    browser.go_to_page("Languages");
    for (tag, language) in LANGUAGES {
        browser.click("Add a language");
        browser.choose("Language to add", language);
        browser.click("Add");
        browser.text_at(&format!("//tr[td/a = '{language}']"));

        browser.click("Export for translators");
        browser.choose("Translate into", language);
        let download =
            "return (await fetch(document.querySelector('dialog a[download]').href)).text()";
        let sent = browser.evaluate(download, &Value::Null);
        browser.click("Close");

        browser.click("Import translations");
        let returned = translated(sent.as_str().unwrap(), tag);
        producer.attach("File of translations", &format!("{tag}.xlf"), returned);
        browser.click("Add to my draft");
        browser.text_at(&format!("//tr[td/a = '{language}'][contains(., '100%')]"));
    }
    producer.publish_the_draft();

    for (tag, _) in LANGUAGES {
        let player = json!({ "player": { "language": tag } });
        let answer =
            producer.game_server.post(&format!("{DEV}/resolve"), &player).expect(200).json();
        let manifests = &answer["manifests"];
        assert_eq!(manifests["offer/gem-pack-200"]["name"], format!("Gem Pack 200 ({tag})"));
        assert_eq!(
            manifests["news/season-1-is-here"]["spec"]["body"],
            format!("Set sail today. ({tag})")
        );
    }
}

/// The XLIFF file as a translator might return it. Each text is its source, with the language's tag.
fn translated(xliff: &str, tag: &str) -> String {
    let mut source = "";
    let lines = xliff.lines().map(|line| {
        let line = line.trim();
        if let Some(text) = line.strip_prefix("<source>") {
            source = text.trim_end_matches("</source>");
        }
        if line.starts_with("<target") {
            return format!("<target state=\"translated\">{source} ({tag})</target>\n");
        }
        format!("{line}\n")
    });
    lines.collect()
}
