use super::browser::Browser;
use crate::drives::{MARKUP, STEAM, publish_well};
use crate::ledgers::{misread_with_its_file, publish_pier, shop};
use crate::support::{Almanac, DEV, scratch};

#[test]
fn finance_keeps_a_ledger_and_an_auditor_follows_a_figure_to_its_file_and_signs_off() {
    let demo = Almanac::demo();
    let folder = scratch();
    publish_well(&demo, "EUR");
    let file = folder.path().join("march.csv");
    std::fs::write(&file, STEAM).unwrap();
    let address = format!("{}/g/vanguard/dev/drives", demo.url);
    let browser = Browser::open(&address);
    browser.click("Finance");
    browser.click("Well");
    browser.see("Steam has no report for 1 Mar to 10 Mar 2026.");

    browser.click("Import store report");
    browser.attach("File", &file);
    browser.see("What percent does it keep?");
    browser.see_disabled("Record this report");
    browser.click("30%");
    browser.see("Left out: 1 row of other SKUs");
    browser.click("Record this report");
    browser.see("Owed so far");
    browser.see("There is no rate from USD to EUR.");

    browser.click("Record rate");
    browser.fill("Rate", "0.8");
    browser.fill("Source", "A slip");
    browser.click("Record it");
    browser.see("560.00 EUR is not yet remitted");
    browser.click_at("//section[@id='rates']//button[. = 'Reverse']");
    browser.fill("Reason", "The wrong day's");
    browser.click("Reverse it");
    browser.see("There is no rate from USD to EUR.");
    browser.click("Record rate");
    browser.fill("Rate", "0.9");
    browser.fill("Source", MARKUP);
    browser.click("Record it");
    browser.see("630.00 EUR is not yet remitted");

    browser.click("Record remittance");
    browser.fill("Amount", "630,00 €");
    browser.fill("The bank’s reference", "TX-1");
    browser.attach("Receipt", &file);
    browser.click("Record it");
    browser.see("Nothing is outstanding.");
    browser.see_disabled("Sign off");
    assert_eq!(browser.count("//img"), 0);

    let browser = Browser::open(&format!("{address}/well"));
    browser.click("Auditor");
    browser.click_at("//div[@class='takings']//tr[th = 'Steam']/td[last()]/a");
    browser.see("march.csv, row 5");
    browser.see("1 USD = 0.9 EUR");
    browser.text_at("//a[. = 'Source file'][contains(@href, '/drives/well/files/')]");
    browser.click("Well");
    browser.click("Sign off");
    browser.click("Sign this statement off");
    browser.see("A later entry reopens it.");
}

#[test]
fn finance_adds_corrections_to_a_month_and_reads_a_misread_file_again() {
    let demo = Almanac::demo();
    let folder = scratch();
    let finance = demo.api("finance");
    let drive = publish_pier(&demo);
    let month = shop(&[(2, 4000), (20, 2000)]).replace("EUR", "USD");
    finance
        .send("POST", &format!("{drive}/reports?filename=month.csv"), month.as_bytes())
        .expect(201);
    let file = folder.path().join("fixes.csv");
    std::fs::write(&file, shop(&[(2, 4)]).replace("EUR", "USD")).unwrap();
    let address = format!("{}/g/vanguard/dev/drives", demo.url);
    let browser = Browser::open(&format!("{address}/pier/import"));
    browser.click("Finance");
    browser.attach("File", &file);
    browser.see("If it adds to month.csv, as corrections do, 6,004.00 USD is owed.");
    browser.see_disabled("Record this report");
    browser.click("It supersedes what is recorded");
    browser.see("what is the last day that it replaces?");
    browser.click("It adds to what is recorded");
    browser.see("What is owed goes from 6,000.00 to 6,004.00 USD.");
    browser.click("Record this report");
    browser.see("It adds up with month.csv.");

    misread_with_its_file(&demo, &publish_well(&demo, "USD"));
    browser.go(&format!("{address}/well"));
    browser.click("Read it again");
    browser.see("What is owed goes from 630.00 to 700.00 USD.");
    browser.fill("The store’s share, in percent", "25%");
    browser.see("What is owed goes from 630.00 to 750.00 USD.");
    browser.click("Record this report");
    browser.see("No decision is open.");
}

#[test]
fn the_editor_offers_the_stores_and_takes_a_minimum_as_pages_show_it() {
    let demo = Almanac::demo();
    publish_pier(&demo);
    let browser = Browser::open(&format!("{}/g/vanguard/dev/edit/charityDrive/pier", demo.url));
    browser.click("Editor");
    browser.click("+ Google Play");
    browser.fill("Amount", "$6,000.00");
    browser.click("Save");
    browser.see("Everything is saved.");

    let editor = demo.api("editor");
    let change = editor.list(&format!("{DEV}/changes?open=true"))[0]["id"].clone();
    let path = format!("{DEV}/manifests/charityDrive/pier?change={}", change.as_str().unwrap());
    let spec = editor.get(&path).expect(200).json()["manifest"]["spec"].take();
    assert_eq!(spec["minimum"]["amount"], "6000.00");
    assert!(spec["skus"]["googlePlay"].is_array(), "{spec}");
}
