//! One producer takes an empty installation through a quarter, as `docs/quarter.md` tells it. Each
//! step is done in the console alone, and then checked against what a game server gets.

mod gifts;
mod producer;
mod season;
mod shop;
mod texts;

use self::producer::Producer;
use crate::support::Almanac;

#[test]
fn a_new_producer_takes_an_empty_installation_through_a_quarter() {
    let server = Almanac::serve();
    let producer = &Producer::setting_up(&server);
    season::list_the_regions(producer);
    season::import_the_items(producer);
    season::add_a_season_and_import_its_pass(producer);
    shop::import_200_offers_with_regional_prices(producer);
    shop::put_an_offer_on_sale(producer);
    shop::sell_a_limited_starter_pack(producer);
    shop::sell_a_loot_box(producer);
    gifts::compensate_for_an_outage(producer);
    gifts::give_out_a_promo_code(producer);
    texts::announce_the_season_with_a_picture(producer);
    texts::send_six_languages_out_and_back(producer);
    shop::reprice_200_offers(producer);
}
