use super::browser::Browser;
use crate::support::{Almanac, Receiver};

#[test]
fn an_administrator_adds_a_webhook_tests_it_sends_a_failed_message_again_and_resumes_it() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    receiver.answer_with(500);
    let browser = Browser::open(&format!("{}/g/vanguard/prod/webhooks", demo.url));
    browser.click("Admin");
    browser.click("Add a webhook");
    browser.fill("Name", "<b>Chat</b>");
    browser.fill("Address", &receiver.url);
    browser.choose("Format", "Slack");
    browser.click("Add");
    browser.see("whsec_");
    browser.click("Done");
    browser.click("Send a test");
    browser.see("this is a test of the webhook “<b>Chat</b>”");
    browser.see("answered 500");
    receiver.answer_with(200);
    browser.click("Send again");
    browser.see("answered 200");
    receiver.answer_with(410);
    browser.click("Send again");
    browser.see("Its receiver answered 410 Gone");
    receiver.answer_with(204);
    browser.click("Resume");
    browser.see("answered 204");
    browser.click("Remove");
    browser.click("Remove webhook");
    browser.see("No webhook yet");
}
