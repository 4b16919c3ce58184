use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{KindSpec, Skus, repeats};
use crate::time::Instant;
use crate::{Amount, Currency, Finding, Manifest, Money};

/// A promise that part of what players pay, during one window, reaches charities.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CharityDrive {
    #[schemars(length(min = 1))]
    pub beneficiaries: Vec<Beneficiary>,
    /// The products whose sales count, by store.
    pub skus: Skus,
    pub basis: Basis,
    /// What the donation is stated in.
    pub currency: Currency,
    /// Of the basis. 100 by default.
    pub percent: Option<Amount>,
    /// For each unit sold, when that is the basis.
    pub per_unit: Option<Money>,
    /// Given whatever the sales are.
    pub minimum: Option<Money>,
    /// The most that is given.
    pub cap: Option<Money>,
    /// Until when a refund of a sale in the window still counts against it.
    pub refunds_until: Option<Instant>,
    /// The promise as players read it.
    #[schemars(extend("x-almanac-text" = true))]
    pub public_wording: Option<String>,
    /// Whether anyone may see its running total.
    #[serde(default)]
    pub public_page: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Beneficiary {
    #[schemars(length(min = 1))]
    pub name: String,
    /// In percent. The shares add up to 100.
    pub share: Amount,
    /// Its number in a register of charities.
    pub registration: Option<String>,
}

/// What "proceeds" means. Of the first three, each is less than the one before.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Basis {
    Gross,
    NetOfTax,
    NetReceipts,
    PerUnit,
}

impl CharityDrive {
    pub fn percent(&self) -> Decimal {
        self.percent.map_or(Decimal::ONE_HUNDRED, |percent| percent.0)
    }
}

impl KindSpec for CharityDrive {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        let mut faults = super::one_window(manifest);
        let names = self.beneficiaries.iter().map(|beneficiary| &beneficiary.name);
        faults.extend(repeats("/spec/beneficiaries", "name", names));
        let mut require = |holds: bool, field: &str, message: &str| {
            faults.extend((!holds).then(|| Finding::invalid(format!("/spec/{field}"), message)));
        };
        let shares: Decimal =
            self.beneficiaries.iter().map(|beneficiary| beneficiary.share.0).sum();
        let message = format!("the shares must add up to 100, and add up to {shares}");
        require(shares == Decimal::ONE_HUNDRED, "beneficiaries", &message);
        require(self.skus.values().any(|skus| !skus.is_empty()), "skus", "name at least one SKU");
        let is_percent = !self.percent().is_zero() && self.percent() <= Decimal::ONE_HUNDRED;
        require(is_percent, "percent", "expected more than 0, and 100 at most");
        let is_per_unit = self.basis == Basis::PerUnit;
        let message = "give perUnit when the basis is perUnit, and not otherwise";
        require(is_per_unit == self.per_unit.is_some(), "perUnit", message);
        require(
            !is_per_unit || self.percent.is_none(),
            "percent",
            "a perUnit drive has no percent",
        );
        for (field, money) in
            [("perUnit", &self.per_unit), ("minimum", &self.minimum), ("cap", &self.cap)]
        {
            let message = format!("expected the drive's currency, {}", self.currency);
            let agrees = money.as_ref().is_none_or(|money| money.currency == self.currency);
            require(agrees, &format!("{field}/currency"), &message);
        }
        let bounds = self.minimum.as_ref().zip(self.cap.as_ref());
        let is_ordered = bounds.is_none_or(|(minimum, cap)| minimum.amount <= cap.amount);
        require(is_ordered, "cap", "the cap cannot be below the minimum");
        faults
    }
}
