//! Fractions, so that nothing is rounded before it is stated. Even a third of a cent stays whole.

use events::charity::statement::Sum;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};
use rust_decimal::Decimal;

pub type Exact = BigRational;

/// The most places that a figure which is not rounded is shown to.
pub const FINEST: u8 = 8;

pub fn exact(decimal: Decimal) -> Exact {
    Exact::new(decimal.mantissa().into(), BigInt::from(10).pow(decimal.scale()))
}

pub fn whole(number: i64) -> Exact {
    BigInt::from(number).into()
}

pub fn percent(decimal: Decimal) -> Exact {
    exact(decimal) / whole(100)
}

/// The smallest amount that has `places` decimal places: a cent, for two.
pub fn step(places: u8) -> Exact {
    Exact::new(1.into(), BigInt::from(10).pow(places.into()))
}

pub fn at_least_zero(value: Exact) -> Exact {
    value.max(Exact::zero())
}

/// `value` as a decimal, rounded to `places`.
pub fn stated(value: &Exact, places: u8) -> Sum {
    let steps = (value / step(places)).round().to_integer();
    let places = usize::from(places);
    let digits = format!("{:0>width$}", steps.abs().to_string(), width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let sign = if steps.is_negative() { "-" } else { "" };
    let point = if places > 0 { "." } else { "" };
    Sum(format!("{sign}{whole}{point}{fraction}"))
}

/// `value` as a decimal with at least `places` places, and up to `FINEST` if it needs them.
pub fn in_full(value: &Exact, places: u8) -> Sum {
    let enough = (places..FINEST).find(|places| (value / step(*places)).is_integer());
    stated(value, enough.unwrap_or(FINEST))
}

/// Divides `total`, a whole number of steps, by shares that add up to 1. The steps that are left
/// over go to the largest remainders, and among equals to the first.
pub fn apportioned(total: &Exact, shares: &[Exact], places: u8) -> Vec<Exact> {
    let steps = total / step(places);
    let ideal: Vec<_> = shares.iter().map(|share| &steps * share).collect();
    let mut parts: Vec<_> = ideal.iter().map(Exact::floor).collect();
    let mut order: Vec<_> = (0..parts.len()).collect();
    order.sort_by_key(|index| std::cmp::Reverse(ideal[*index].fract()));
    let mut left = steps - parts.iter().sum::<Exact>();
    for index in order {
        if left.is_positive() {
            parts[index] += whole(1);
            left -= whole(1);
        }
    }
    parts.into_iter().map(|part| part * step(places)).collect()
}
