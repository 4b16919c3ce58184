//! Repricing a selection, saved views, and next month's event from a template.

use super::editors::{drafted, open};
use crate::bulk::shop;
use crate::support::{Almanac, DEV, event};

#[test]
fn two_hundred_offers_are_repriced_once_though_the_answer_is_lost() {
    let server = Almanac::demo();
    server.publish(DEV, &shop(200));
    let browser = open(&server, "browse/shop?tag=spring&sort=price");
    browser.text_at("//tr[td/a = 'Pile 0'][td = '19.99 USD'][td//a = 'Hat']");
    browser.click("Save this view");
    browser.fill("Name", "Spring shop");
    browser.click("Save");
    browser.text_at("//nav[@aria-label = 'Saved views']/a[. = 'Spring shop']");

    browser.click("Select all that match");
    browser.see("200 selected");
    browser.click("Reprice");
    browser.text_at("//fieldset[legend = 'Only currencies']//label[. = 'USD']");
    browser.fill("Percent", "12");
    browser.fill("Round to end in", ".99");
    browser.text_at("//tr[td/span = 'Pile 0'][td[3][contains(., '17.99 USD')]]");
    browser.lose_the_answer_to("/bulk$");
    browser.click("Add to my draft");
    browser.see("this may or may not have been done");
    browser.click("Try again");
    browser.see("Reprice 200 offers");
    assert_eq!(drafted(&server, "offer/pile-7")["spec"]["prices"][0]["amount"], "17.99");
}

#[test]
fn an_event_is_kept_as_a_template_and_run_again() {
    let server = Almanac::demo();
    server.publish(DEV, &[event("harvest")]);
    let browser = open(&server, "catalogue/event/harvest");
    browser.click("Run again");
    browser.see("This is a copy of");
    browser.click("Keep as a template");
    browser.click("Save");
    browser.text_at("//body[not(.//dialog[@open])]");

    browser.go(&format!("{}/g/vanguard/dev/templates", server.url));
    browser.click("Use");
    browser.see("This is a copy of");
    browser.fill("Name", "Autumn fair");
    browser.text_at("//table[@aria-label = 'Before and after']//strong[. = 'Autumn fair']");
    browser.click("Add to my draft");
    browser.see("Plan Autumn fair");
}
