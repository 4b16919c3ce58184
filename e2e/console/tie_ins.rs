use std::fs;

use super::browser::Browser;
use crate::support::{Almanac, PROD, scratch};

/// A GIF of one pixel.
pub(super) const GIF: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

#[test]
fn a_tie_in_is_signed_off_three_times_edited_signed_off_again_published_stopped_and_rolled_back() {
    let demo = Almanac::demo();
    let folder = scratch();
    let snapshot = || demo.api("server").get(&format!("{PROD}/snapshot")).expect(200).json();
    let name = "Vanguard × Night Market Radio";
    let reference = "tieIn/night-market-radio";
    let browser = Browser::open(&format!("{}/g/vanguard/prod/tie-ins", demo.url));
    let turn_of = |who: &str| {
        browser.sign_out();
        browser.click(who);
    };
    let sign_off = || {
        for (count, who) in (1..).zip(["Legal", "Brand", "Platform"]) {
            turn_of(who);
            browser.click(&format!("Sign off for {}", who.to_lowercase()));
            browser.see(&format!("Approvals: {count} of 3"));
        }
    };
    browser.click("Editor");
    browser.click(name);
    browser.see("A sign-off for legalFrom Legal.");
    browser.see_disabled("Approve");
    sign_off();

    turn_of("Editor");
    browser.click_at(&format!("//header[.//code = '{reference}']//a[. = 'Edit']"));
    fs::write(folder.path().join("new.gif"), GIF).unwrap();
    browser.attach("Add a picture", &folder.path().join("new.gif"));
    browser.text_at("//ul[count(li//img) = 2]");
    browser.click("Save and review");
    browser.see("Approvals: 0 of 3");
    let since_review = "section[.//h2 = 'Since the last review']";
    browser.text_at(&format!("//{since_review}[count(.//td//img) = 1]"));
    assert_eq!(browser.count(&format!("//td//img[not(ancestor::{since_review})]")), 2);
    browser.click("Submit");
    browser.see("Editor submitted");
    browser.see_disabled("Publish");
    sign_off();
    browser.click("Publish");
    browser.click("Publish to prod");
    browser.see("Game servers have it");
    assert_eq!(snapshot()["manifests"][reference]["name"], name);

    turn_of("Editor");
    browser.click(name);
    browser.click("Stop");
    browser.see("This also takes down the item “Lantern Charm” and the offer “Lantern Charm”.");
    browser.fill("Why?", "The partner asked");
    browser.click("Stop it now");
    browser.see("Lift the stop");
    browser.text_at(
        "//main//p[contains(., 'Editor stopped it on')][contains(., 'The partner asked')]",
    );
    assert!(snapshot()["stopped"].as_array().unwrap().contains(&"item/lantern-charm".into()));

    browser.go_to_page("Releases");
    browser.click("Roll back to this");
    browser.see("Roll back to release 11");
    browser.see_disabled("Publish");
    sign_off();
    browser.click("Publish");
    browser.click("Publish to prod");
    browser.see("This is release 13.");
    demo.api("editor").get(&format!("{PROD}/manifests/{reference}")).problem(404);
}
