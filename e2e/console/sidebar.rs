use serde_json::Value;

use super::browser::Browser;
use crate::support::Almanac;

#[test]
fn the_sidebar_fits_a_laptop_and_leads_to_every_page_in_the_bundled_typeface() {
    let demo = Almanac::demo();
    let browser = Browser::open(&demo.url);
    browser.click("Admin");
    browser.see("Live now");
    let overflow = "document.querySelector('.sidebar').style.height = '650px';
        const pages = document.querySelector('.sidebar nav');
        return pages.scrollHeight - pages.clientHeight";
    assert_eq!(browser.evaluate(overflow, &Value::Null), 0);
    let fonts = "return (await document.fonts.load('14px Inter')).length";
    assert_eq!(browser.evaluate(fonts, &Value::Null), 1);

    let titles = "return [...document.querySelectorAll('.sidebar nav > * > a')]
        .flatMap(entry => entry.title.split(', '))";
    let pages: Vec<String> =
        serde_json::from_value(browser.evaluate(titles, &Value::Null)).unwrap();
    assert!(pages.iter().any(|page| page == "Webhooks"));
    for page in pages {
        browser.go_to_page(&page);
        browser.text_at("//main//h1");
        browser.text_at(&format!("//aside//a[@aria-current][contains(@title, '{page}')]"));
    }
}
