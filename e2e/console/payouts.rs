use super::browser::Browser;
use crate::payouts::recipe;
use crate::support::{Almanac, DEV};

#[test]
fn a_passs_page_says_until_when_it_can_be_claimed() {
    let server = Almanac::demo();
    server.publish(DEV, &recipe());
    let browser = Browser::open(&server.url);
    browser.click("Admin");
    browser.choose("Environment", "dev");
    browser.go(&format!("{}/g/vanguard/dev/catalogue/battlePass/spring", server.url));
    browser.see("the rewards of Spring pass for 14 days after Spring, which is the default");
}
