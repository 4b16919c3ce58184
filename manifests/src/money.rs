//! Exact amounts of money.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Invalid, text_type};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Money {
    pub amount: Amount,
    pub currency: Currency,
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.amount, self.currency)
    }
}

/// A decimal that is not negative, written as a string so that no reader rounds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount(pub Decimal);

impl FromStr for Amount {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        plain_decimal(text, 6)
            .map(Self)
            .ok_or_else(|| Invalid::expected("a decimal such as \"4.99\"", text))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

text_type!(Amount, "decimal");

/// A decimal of either sign, with enough places for an exchange rate or a store's share of a price.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Figure(pub Decimal);

impl FromStr for Figure {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let decimal = match text.strip_prefix('-') {
            Some(digits) => plain_decimal(digits, 12).map(|magnitude| -magnitude),
            None => plain_decimal(text, 12),
        };
        decimal.map(Self).ok_or_else(|| Invalid::expected("a decimal such as \"1.0825\"", text))
    }
}

/// Writes no trailing zeros, so that equal figures have equal bytes.
impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.normalize().fmt(f)
    }
}

text_type!(Figure, "signed-decimal");

/// Parses digits with at most `places` decimals. The bounds leave room to add up any number of
/// these without overflow.
fn plain_decimal(text: &str, places: usize) -> Option<Decimal> {
    let digits = |part: &str, most: usize| {
        (1..=most).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    Decimal::from_str_exact(text).ok().filter(|_| digits(whole, 15) && digits(fraction, places))
}

/// An ISO 4217 code. Whether the code is assigned is checked only when a manifest is written, since
/// the list changes and old manifests must still read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Currency(String);

impl Currency {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Currency {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let valid = text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        valid
            .then(|| Self(text.into()))
            .ok_or_else(|| Invalid::expected("an ISO 4217 currency such as \"USD\"", text))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

text_type!(Currency, "currency");
