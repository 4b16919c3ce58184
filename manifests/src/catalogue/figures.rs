//! The prices and quantities in a manifest, and which of them can be compared.

use rust_decimal::Decimal;
use smol_str::SmolStr;

use crate::kinds::Spec;
use crate::{Kind, Manifest, Money};

pub(crate) const MULTIPLIER: &str = "times the XP";

/// A price or a quantity.
pub(crate) struct Figure<'a> {
    pub path: String,
    /// An item's id, a currency or the name of a measure.
    pub unit: &'a str,
    pub value: Decimal,
}

impl Figure<'_> {
    /// Figures are peers when they stand in the same field of the same kind, in the same unit.
    pub fn role(&self, kind: Kind) -> Role {
        let field = self.path.chars().filter(|letter| !letter.is_ascii_digit()).collect();
        Role { unit: self.unit.into(), place: Some((kind, field)) }
    }
}

/// What makes figures comparable.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Role {
    unit: SmolStr,
    /// The kind and the field. With none, the role covers every figure in the unit.
    place: Option<(Kind, SmolStr)>,
}

impl Role {
    pub fn any_in(unit: &str) -> Self {
        Self { unit: unit.into(), place: None }
    }
}

/// A figure's value as it is written. `5` and `5.00` are kept apart, so that which of them a message
/// quotes does not depend on which was published first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value {
    pub amount: Decimal,
    places: u32,
}

impl Value {
    pub fn of(amount: Decimal) -> Self {
        Self { amount, places: amount.scale() }
    }
}

/// Regional prices are left out. They are judged by their ratio to the plain price, and not as figures.
pub(crate) fn figures(manifest: &Manifest) -> Vec<Figure<'_>> {
    fn price<'a>(path: &str, money: &'a Money) -> Figure<'a> {
        Figure {
            path: format!("{path}/amount"),
            unit: money.currency.as_str(),
            value: money.amount.0,
        }
    }
    // A patch's figures are those of its targets, where they are judged.
    if manifest.kind().is_of_targeting() {
        return Vec::new();
    }
    let measure = |field: &str, unit| {
        let value = manifest.json()["spec"][field].as_number()?.to_string().parse().ok()?;
        Some(Figure { path: format!("/spec/{field}"), unit, value })
    };
    let quantities = manifest.links().iter().filter_map(|link| {
        let path = format!("{}/quantity", link.path.strip_suffix("/item")?);
        let quantity =
            manifest.json().pointer(&path).and_then(|quantity| quantity.as_u64()).unwrap_or(1);
        Some(Figure { path, unit: link.target.id.as_str(), value: quantity.into() })
    });
    let mut figures: Vec<_> = quantities.collect();
    match manifest.spec() {
        Spec::BattlePass(pass) => {
            figures.extend(pass.price.as_ref().map(|money| price("/spec/price", money)));
            figures.extend(measure("xpPerTier", "XP a tier"));
        }
        Spec::Challenge(_) => figures.extend(measure("xp", "XP")),
        Spec::Dlc(dlc) => {
            figures.extend(dlc.price.as_ref().map(|money| price("/spec/price", money)));
        }
        Spec::Event(_) => figures.extend(measure("xpMultiplier", MULTIPLIER)),
        Spec::Offer(offer) => {
            let prices = offer.prices.iter().enumerate();
            figures.extend(
                prices.map(|(index, money)| price(&format!("/spec/prices/{index}"), money)),
            );
        }
        _ => {}
    }
    figures
}
