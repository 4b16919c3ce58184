use super::browser::Browser;
use crate::drives::MARKUP;
use crate::support::Almanac;

#[test]
fn the_fleet_page_follows_servers_as_they_lag_and_catch_up() {
    let demo = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/prod/fleet", demo.url));
    browser.click("Editor");
    browser.see("No game server has named itself");
    let mut server = demo.client(&demo.url).with_name(MARKUP);
    server.poll().and_then(|_| server.poll()).unwrap();
    browser.see(MARKUP);
    browser.see("Release 11, current");
    demo.place_a_stop("dlc/blacksite");
    browser.see("Release 11, lagging");
    browser.choose("State", "Lagging");
    server.poll().and_then(|_| server.poll()).unwrap();
    browser.see("Nothing matches");
    assert_eq!(browser.count("//img"), 0);
}
