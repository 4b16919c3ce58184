//! Takes a percentage off a manifest's prices.

use rust_decimal::Decimal;
use serde_json::{Map, Value};

use crate::Amount;

/// The fields of a spec that a discount lowers.
pub const DISCOUNTED: [&str; 4] = ["prices", "price", "regionalPrices", "cost"];

/// An [`Amount`] has up to six places, so the arithmetic is exact in millionths.
const PLACES: u32 = 6;

/// Lowers the prices in `spec`, and notes them as they were in its field `was`.
pub(super) fn lower(spec: &mut Map<String, Value>, percent_off: Amount) {
    let mut was = Map::new();
    for field in DISCOUNTED {
        let Some(value) = spec.get_mut(field).filter(|value| !value.is_null()) else { continue };
        was.insert(field.into(), value.clone());
        match value {
            Value::Array(prices) => {
                prices.iter_mut().for_each(|price| lower_money(price, percent_off));
            }
            cost if field == "cost" => lower_cost(cost, percent_off),
            price => lower_money(price, percent_off),
        }
    }
    if !was.is_empty() {
        spec.insert("was".into(), was.into());
    }
}

fn lower_cost(cost: &mut Value, percent_off: Amount) {
    if let Some(quantity) = cost["quantity"].as_u64() {
        let left = what_is_left(quantity.into(), percent_off).max(1);
        cost["quantity"] = u64::try_from(left).unwrap_or(quantity).into();
    }
}

fn lower_money(money: &mut Value, percent_off: Amount) {
    let amount = money["amount"].as_str().and_then(|amount| amount.parse().ok());
    let (Some(amount), Some(currency)) = (amount, money["currency"].as_str()) else { return };
    let places = decimal_places(currency);
    let units = what_is_left(millionths(amount), percent_off) / 10_i128.pow(PLACES - places);
    let lowered = Decimal::from_i128_with_scale(units.max(1), places);
    // What is free, or costs less than one unit, does not become dearer.
    if lowered < amount.0 {
        money["amount"] = lowered.to_string().into();
    }
}

/// `whole` less the percentage, rounded down.
fn what_is_left(whole: i128, percent_off: Amount) -> i128 {
    let hundred = 100 * 10_i128.pow(PLACES);
    whole * (hundred - millionths(percent_off)).max(0) / hundred
}

fn millionths(Amount(amount): Amount) -> i128 {
    amount.mantissa() * 10_i128.pow(PLACES.saturating_sub(amount.scale()))
}

/// The places of a currency's smallest unit, from ISO 4217. They are written out here and never
/// change, since the same log must give the same sale price in every version.
pub fn decimal_places(currency: &str) -> u32 {
    match currency {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX"
        | "UYI" | "VND" | "VUV" | "XAF" | "XOF" | "XPF" => 0,
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        "CLF" | "UYW" => 4,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lowered(mut spec: Value, percent_off: &str) -> Value {
        lower(spec.as_object_mut().unwrap(), percent_off.parse().unwrap());
        spec
    }

    #[test]
    fn a_price_rounds_down_to_its_smallest_unit_but_never_below_one() {
        let cases = [
            ("9.99", "USD", "20", "7.99"),
            ("5", "USD", "15", "4.25"),
            ("10", "EUR", "20", "8.00"),
            ("1499", "JPY", "12.5", "1311"),
            ("1.999", "KWD", "50", "0.999"),
            ("0.02", "USD", "99", "0.01"),
            ("0", "USD", "50", "0"),
            ("999999999999999.999999", "USD", "0.000001", "999999989999999.99"),
        ];
        for (amount, currency, off, expected) in cases {
            let price = json!({ "amount": amount, "currency": currency });
            let spec = lowered(json!({ "price": price }), off);
            assert_eq!(spec["price"]["amount"], expected, "{amount} {currency} less {off}%");
            assert_eq!(spec["was"], json!({ "price": price }));
        }
    }

    #[test]
    fn a_cost_rounds_down_to_a_whole_number_but_never_below_one() {
        let cost = |quantity: u32| json!({ "cost": { "item": "gems", "quantity": quantity } });
        assert_eq!(lowered(cost(999), "20")["cost"]["quantity"], 799);
        assert_eq!(lowered(cost(2), "90")["cost"]["quantity"], 1);
        assert_eq!(lowered(json!({ "xp": 5 }), "20"), json!({ "xp": 5 }));
    }

    #[cfg(feature = "authoring")]
    #[test]
    fn every_currency_has_the_places_that_iso_4217_gives_it() {
        let letters = || 'A'..='Z';
        let codes = letters().flat_map(|a| {
            letters().flat_map(move |b| letters().map(move |c| String::from_iter([a, b, c])))
        });
        for code in codes {
            let currency = iso_currency::Currency::from_code(&code);
            if let Some(places) = currency.and_then(|currency| currency.exponent()) {
                assert_eq!(decimal_places(&code), u32::from(places), "{code}");
            }
        }
    }
}
