//! What is sold, and for how much.

use super::*;

#[test]
fn cosmetic_affects_gameplay() {
    let item = |kind| [spec("item/hat", &json!({ "type": kind, "gameplayStatsAffected": true }))];
    assert_eq!(found("cosmetic-affects-gameplay", &item("cosmetic")), ["item/hat"]);
    assert_eq!(found("cosmetic-affects-gameplay", &item("boost")), NONE);
}

#[test]
fn a_tie_in_is_cosmetic_through_and_through() {
    let code = "cosmetic-affects-gameplay";
    let tie_in =
        spec("tieIn/a", &json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T" }));
    let affecting = amended(&tie_in, "/spec/gameplayStatsAffected", true);
    assert_eq!(found(code, &[affecting, cosmetic("hat")]), ["tieIn/a"]);
    assert_eq!(
        found(code, &[tie_in.clone(), spec("item/hat", &json!({ "type": "boost" }))]),
        ["tieIn/a"]
    );
    assert_eq!(found(code, &[tie_in, cosmetic("hat")]), NONE);
}

#[test]
fn exclusive_on_sale() {
    let code = "exclusive-on-sale";
    let exclusive = [amended(&cosmetic("hat"), "/spec/passExclusive", true)];
    let shop = [spec("offer/a", &json!({ "items": [{ "item": "hat" }] })), cosmetic("hat")];
    assert_eq!(found_by(code, &exclusive, &shop[..1], &[]), ["offer/a"]);
    assert_eq!(found_by(code, &shop, &exclusive, &[]), ["offer/a"]);
    let paid_with_it =
        spec("offer/a", &json!({ "items": [{ "item": "cap" }], "cost": { "item": "hat" } }));
    assert_eq!(found_by(code, &exclusive, &[paid_with_it, cosmetic("cap")], &[]), NONE);
}

#[test]
fn price_out_of_bounds() {
    let bounds =
        json!({ "priceBounds": { "operator": { "min": usd("4.99"), "max": usd("9.99") } } });
    let priced = |kind: &str, price: Value| {
        let dlc = spec("dlc/a", &json!({ "type": kind, "plugin": "A", "price": price }));
        found("price-out-of-bounds", &[spec("settings/a", &bounds), dlc])
    };
    for wrong in [usd("4.98"), usd("10"), json!({ "amount": "5", "currency": "JPY" })] {
        assert_eq!(priced("operator", wrong), ["dlc/a"]);
    }
    assert_eq!(
        [
            priced("operator", usd("4.99")),
            priced("operator", usd("9.990")),
            priced("mission", usd("99"))
        ]
        .concat(),
        NONE
    );
}

fn logins(quantities: &[u32]) -> Manifest {
    let days = (1..).zip(quantities).map(|(day, quantity)| json!({ "day": day, "rewards": [{ "item": "gold", "quantity": quantity }] }));
    spec("event/logins", &json!({ "loginRewards": days.collect::<Vec<_>>() }))
}

#[test]
fn outlier_among_its_peers() {
    let flagged = |quantities: &[u32]| {
        let findings = all_found_by(&[cosmetic("gold")], &[logins(quantities)], &[]);
        findings
            .into_iter()
            .map(|finding| format!("{} {}", finding.code, finding.path))
            .collect::<Vec<_>>()
    };
    assert_eq!(flagged(&[100, 100_000, 100]), ["outlier /spec/loginRewards/1/rewards/0/quantity"]);
    assert_eq!(flagged(&[100, 10_000]), flagged(&[100, 100_000, 100]));
    assert_eq!(flagged(&[100, 100, 100, 1000]).len(), 1);
    assert_eq!(flagged(&[10, 100, 100, 100]).len(), 1);
    assert_eq!(
        [flagged(&[100, 100, 100, 999]), flagged(&[11, 100, 100]), flagged(&[100, 9_999])].concat(),
        NONE
    );
}

#[test]
fn outlier_with_no_peers_is_held_against_the_largest_of_its_unit() {
    let pack = |quantity: u32| {
        spec(
            &format!("offer/{quantity}"),
            &json!({ "items": [{ "item": "gold", "quantity": quantity }] }),
        )
    };
    let shop = [cosmetic("gold"), pack(500), pack(1000)];
    assert_eq!(found_by("outlier", &shop, &[logins(&[10_000])], &[]), ["event/logins"]);
    assert_eq!(found_by("outlier", &shop, &[logins(&[9_999])], &[]), NONE);
    assert_eq!(found_by("outlier", &shop, &[logins(&[5])], &[]), NONE);
}

#[test]
fn outlier_as_the_only_xp_multiplier() {
    let bonus = |times: u32| [spec("event/a", &json!({ "xpMultiplier": times }))];
    assert_eq!(found("outlier", &bonus(100)), ["event/a"]);
    assert_eq!(found("outlier", &bonus(99)), NONE);
}

#[test]
fn outlier_against_what_it_was() {
    let dlc = |amount| {
        [spec("dlc/a", &json!({ "type": "campaign", "plugin": "A", "price": usd(amount) }))]
    };
    let repriced = |amount| found_by("outlier", &dlc("19.90"), &dlc(amount), &[]);
    assert_eq!([repriced("199"), repriced("1.99"), repriced("0")].concat(), ["dlc/a"; 3]);
    assert_eq!([repriced("198.99"), repriced("2.00")].concat(), NONE);

    let accepted = logins(&[100, 100, 100_000]);
    let renamed = amended(&accepted, "/name", "Renamed");
    assert_eq!(found_by("outlier", &[accepted], &[renamed], &[]), NONE, "it is asked once");
}
