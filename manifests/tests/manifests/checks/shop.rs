use super::*;

/// An offer at 4.99 USD, with `regional` prices written as `br 14.90 BRL`.
fn priced(id: &str, regional: &[&str]) -> Manifest {
    let price = |text: &&str| {
        let parts: Vec<_> = text.split(' ').collect();
        json!({ "region": parts[0], "amount": parts[1], "currency": parts[2] })
    };
    let regional: Vec<_> = regional.iter().map(price).collect();
    let fields = json!({ "items": [{ "item": "hat" }], "prices": [usd("4.99")], "regionalPrices": regional });
    spec(&format!("offer/{id}"), &fields)
}

fn dlc(more: &Value) -> Manifest {
    let mut fields = more.clone();
    fields["type"] = "mission".into();
    spec("dlc/d", &fields)
}

#[test]
fn a_cheap_region_is_normal_and_a_slipped_point_is_not() {
    let first = |price: &str| found("outlier", &[priced("a", &[price])]);
    for usual in ["br 7.90 BRL", "br 27.90 BRL", "jp 610 JPY", "latam 1.49 USD", "ar 4500 ARS"] {
        assert_eq!(first(usual), NONE, "{usual}");
    }
    for slipped in ["br 1.49 BRL", "br 149 BRL", "jp 61 JPY", "latam 24.90 USD"] {
        assert_eq!(first(slipped), ["offer/a"], "{slipped}");
    }
    let published = ["a", "b", "c"].map(|id| priced(id, &["ar 4500 ARS"]));
    let next = |id, price: &str| found_by("outlier", &published, &[priced(id, &[price])], &[]);
    assert_eq!(next("d", "ar 6000 ARS"), NONE);
    assert_eq!(next("d", "ar 450 ARS"), ["offer/d"]);
    assert_eq!(next("a", "ar 45000 ARS"), ["offer/a"]);
}

#[test]
fn a_regional_price_has_one_finding_which_says_what_it_goes_by() {
    let messages = |before: &[Manifest], prices: &[&str]| {
        let found = all_found_by(before, &[priced("a", prices)], &[]).into_iter();
        let outliers = found.filter(|finding| finding.code == "outlier");
        outliers.map(|finding| finding.message).collect::<Vec<_>>()
    };
    let [first] = &messages(&[], &["br 1.49 BRL"])[..] else { panic!("expected one") };
    assert!(first.contains("suggests about 17, going by a rough estimate"), "{first}");
    let before = [priced("a", &["mena 0.49 USD", "na 4.99 USD"])];
    assert_eq!(messages(&before, &["na 4.99 USD", "mena 0.49 USD"]), NONE);
    let [edit] = &messages(&before, &["mena 4.90 USD"])[..] else { panic!("expected one") };
    assert!(edit.contains("about 0.49, going by its published prices"), "{edit}");
}

#[test]
fn with_no_plain_price_the_first_regional_one_is_the_measure() {
    let flagged = |price: &str| {
        found(
            "outlier",
            &[amended(&priced("a", &["us 4.99 USD", price]), "/spec/prices", json!([]))],
        )
    };
    assert_eq!(flagged("br 14.90 BRL"), NONE);
    assert_eq!(flagged("br 1.49 BRL"), ["offer/a"]);
}

#[test]
fn an_offer_with_only_regional_prices_is_pointed_out_once() {
    let regional = [amended(&priced("a", &["br 14.90 BRL"]), "/spec/prices", json!([]))];
    assert_eq!(found("no-plain-price", &regional), ["offer/a"]);
    let renamed = [amended(&regional[0], "/name", "Pile")];
    assert_eq!(found_by("no-plain-price", &regional, &renamed, &[]), NONE);
}

#[test]
fn a_patch_does_not_get_a_regional_price_past_the_checks() {
    let published = [cosmetic("hat"), priced("a", &["br 14.90 BRL"])];
    let patched = |code, amount: &str| {
        let prices = json!([{ "region": "br", "amount": amount, "currency": "BRL" }]);
        let patch = json!({ "spec": { "regionalPrices": prices } });
        let alteration = json!({ "targets": ["offer/a"], "patch": patch });
        found_by(code, &published, &[spec("override/o", &alteration)], &[])
    };
    assert_eq!(patched("outlier", "12.90"), NONE);
    assert_eq!(patched("outlier", "1.29"), ["override/o"]);
    assert_eq!(patched("fractional-price", "12.901"), ["override/o"]);
}

#[test]
fn a_regional_price_may_go_if_its_players_keep_their_currency() {
    let removed = |price: &str| {
        found_by("currency-dropped", &[priced("a", &[price])], &[priced("a", &[])], &[])
    };
    assert_eq!(removed("br 14.90 BRL"), ["offer/a"]);
    assert_eq!(removed("latam 2.49 USD"), NONE);
}

#[test]
fn the_settings_bind_regional_prices() {
    let bounds = json!({ "mission": { "min": usd("3"), "max": usd("9") } });
    let settings = [spec("settings/s", &json!({ "regions": ["br"], "priceBounds": bounds }))];
    let undeclared = |price| found_by("undeclared", &settings, &[priced("a", &[price])], &[]);
    assert_eq!(undeclared("br 14.90 BRL"), NONE);
    assert_eq!(undeclared("brazil 14.90 BRL"), ["offer/a"]);
    let bounded = |field: &str, name: &str, amount: &str| {
        let prices = json!([{ field: name, "amount": amount, "currency": "USD" }]);
        let put = [dlc(&json!({ "regionalPrices": prices }))];
        found_by("price-out-of-bounds", &settings, &put, &[])
    };
    assert_eq!(bounded("region", "br", "2"), NONE);
    assert_eq!(bounded("region", "br", "10"), ["dlc/d"]);
    assert_eq!(bounded("store", "steam", "2"), ["dlc/d"]);
}

#[test]
fn a_sku_has_one_price_in_each_region_whatever_is_sold_under_it() {
    let skus = json!({ "steam": ["7"] });
    let published = [dlc(&json!({ "price": usd("4.99"), "skus": skus }))];
    let beside = |regional: Value| {
        let offer = amended(&priced("a", &[]), "/spec/skus", skus.clone());
        let put = [amended(&offer, "/spec/regionalPrices", regional)];
        found_by("sku-at-two-prices", &published, &put, &[])
    };
    let mut cheaper = json!({ "region": "br", "store": "steam", "amount": "2", "currency": "USD" });
    assert_eq!(beside(json!([])), NONE);
    assert_eq!(beside(json!([cheaper])), ["offer/a"]);
    cheaper["sku"] = "8".into();
    assert_eq!(beside(json!([cheaper])), NONE);
}

#[test]
fn an_offer_is_on_the_air_only_with_the_pass_that_it_sells() {
    let season = |length| timed("season/s", "2027-03-01T00:00", length, &json!({}));
    let pass = spec("battlePass/p", &json!({ "season": "s", "tiers": [{ "xp": 1 }] }));
    let offer = timed("offer/a", "2027-03-01T00:00", "P30D", &json!({ "passes": ["p"] }));
    let published = [season("P30D"), pass, offer];
    assert_eq!(found("sold-off-the-air", &published), NONE);
    assert_eq!(found_by("sold-off-the-air", &published, &[season("P29D")], &[]), ["offer/a"]);
    let endless = spec("offer/b", &json!({ "passes": ["p"] }));
    assert_eq!(found_by("sold-off-the-air", &published, std::slice::from_ref(&endless), &[]), NONE);
    let over = [timed("season/s", "2027-01-01T00:00", "P9D", &json!({})), published[1].clone()];
    assert_eq!(found_by("sold-off-the-air", &over, &[endless], &[]), ["offer/b"]);
}

#[test]
fn an_offer_on_the_air_does_not_leave_simple_servers_unnoticed() {
    let plain = priced("a", &["br 14.90 BRL"]);
    let hidden = |before: &Manifest, after: &Manifest| {
        let [before, after] = [before, after].map(std::slice::from_ref);
        found_by("hidden-from-simple-servers", before, after, &[])
    };
    let bundle = amended(&plain, "/spec/dlc", json!(["d"]));
    assert_eq!(hidden(&plain, &bundle), ["offer/a"]);
    assert_eq!(hidden(&plain, &amended(&plain, "/spec/prices", json!([]))), ["offer/a"]);
    assert_eq!(hidden(&bundle, &amended(&bundle, "/name", "Bundle")), NONE);
    assert_eq!(hidden(&cosmetic("hat"), &bundle), NONE);
}

#[test]
fn a_limit_for_each_window_needs_windows() {
    let fields = json!({ "items": [{ "item": "hat" }], "limit": 1, "limitPer": "window" });
    assert_eq!(found("limit-never-renews", &[spec("offer/a", &fields)]), ["offer/a"]);
    let scheduled = timed("offer/a", "2027-03-01T00:00", "P1D", &fields);
    assert_eq!(found("limit-never-renews", &[scheduled]), NONE);
}

#[test]
fn promises_about_an_item_hold_through_a_dlcs_contents() {
    let holder = [dlc(&json!({ "contents": [{ "item": "hat" }], "skus": { "steam": ["1"] } }))];
    let exclusive = [amended(&cosmetic("hat"), "/spec/passExclusive", true)];
    assert_eq!(found_by("exclusive-on-sale", &exclusive, &holder, &[]), ["dlc/d"]);

    let pledge = json!({
        "beneficiaries": [{ "name": "A cause", "share": "100" }], "skus": { "steam": ["1"] },
        "basis": "gross", "currency": "USD",
    });
    let published = [
        cosmetic("hat"),
        timed("charityDrive/c", "2027-03-01T00:00", "P7D", &pledge),
        spec(
            "tieIn/t",
            &json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "drive": "c" }),
        ),
        holder[0].clone(),
    ];
    assert_eq!(found("cause-not-full", &published), NONE);
    let bundle = spec("offer/a", &json!({ "dlc": ["d"], "skus": { "steam": ["2"] } }));
    assert_eq!(found_by("cause-not-full", &published, &[bundle], &[]), ["tieIn/t"]);
}
