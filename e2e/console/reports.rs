use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use super::browser::Browser;
use crate::reports::drive_at;
use crate::support::{Almanac, scratch};

/// Overwrites a file, with a modification time that a browser cannot mistake for the previous one.
fn overwrite(file: &Path, text: &str) {
    let later = fs::metadata(file).unwrap().modified().unwrap() + Duration::from_secs(60);
    fs::write(file, text).unwrap();
    File::options().write(true).open(file).unwrap().set_modified(later).unwrap();
}

#[test]
fn a_reports_questions_are_answered_and_a_corrected_file_is_read_again() {
    let demo = Almanac::demo();
    let folder = scratch();
    drive_at(&demo, "shop");
    let file = folder.path().join("shop.csv");
    let report = |net: u8| {
        format!(
            "Date,SKU,Net (USD),Status,Rebate\n2026-03-09,hat,{net},Paid,2\n2026-03-10,hat,50,Refunded,0\n"
        )
    };
    fs::write(&file, report(10)).unwrap();
    let browser = Browser::open(&format!("{}/g/vanguard/dev/drives/well", demo.url));
    browser.click("Finance");
    browser.click("Import store report");
    browser.attach("File", &file);
    browser.see("Column E (Rebate), with cells such as “2”, is not understood");
    browser.see_disabled("Record this report");
    browser.click("Leave it out");
    browser.click("Nothing was earned: leave them out");
    browser.see("from 0.00 to 10.00 USD");

    overwrite(&file, &report(17));
    browser.click("Record this report");
    browser.see("has been changed or moved since you chose it");
    browser.attach("File", &file);
    browser.see("Column E (Rebate)");
    browser.choose("Column E holds", "Left out");
    browser.click("Nothing was earned: leave them out");
    browser.see("from 0.00 to 17.00 USD");
    assert_eq!(browser.count("//*[contains(text(), 'changed or moved')]"), 0);
    browser.click("Record this report");
    browser.see("Owed so far");
}

#[test]
fn a_corrected_sheet_of_manifests_is_read_again() {
    let demo = Almanac::demo();
    let folder = scratch();
    let file = folder.path().join("plan.csv");
    let sheet = |name: &str| {
        format!("Name,Start (UTC),End (UTC)\n{name},2040-03-07 10:00,2040-03-08 10:00\n")
    };
    fs::write(&file, sheet("Lantern Walk")).unwrap();
    let browser = Browser::open(&demo.url);
    browser.click("Editor");
    browser.choose("Environment", "dev");
    browser.see("Nothing published yet");
    browser.click("Import");
    browser.attach("File", &file);
    browser.see("Lantern Walk");

    overwrite(&file, &sheet("Lantern Run"));
    browser.attach("File", &file);
    browser.see("Lantern Run");
    browser.click("Import 1 manifest");
    browser.see("holds 1 manifest");
}
