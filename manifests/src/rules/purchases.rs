use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Award, Question, RuleError, Shelf};
use crate::kinds::{BattlePass, Dlc, LimitPeriod, Market, OfKind, Offer, Pricing, Reward};
use crate::time::Instant;
use crate::{Currency, Id, Invalid, Kind, Money, Ref};

/// `purchase`: whether a player may buy an offer, a pass or a DLC, and on what terms.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Purchase {
    /// Give exactly one of `offer`, `pass` and `dlc`.
    pub offer: Option<Id>,
    /// A battle pass, for its premium track.
    pub pass: Option<Id>,
    pub dlc: Option<Id>,
    /// Where the player pays, such as `steam`. Without it, there is no SKU and no store's own price.
    pub store: Option<String>,
    /// What the player pays in. Without it, the price is the most specific in any currency.
    pub currency: Option<Currency>,
    /// How many the game has counted for the player under the answer's `key`.
    #[serde(default)]
    pub bought: u32,
    /// The refs of the passes and DLC that the player has, with commas between them.
    pub owns: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Quote {
    pub allowed: bool,
    /// Null if it is allowed.
    pub reason: Option<PurchaseRefusal>,
    /// In money, for the player's region and store, and after any sale.
    pub price: Option<Money>,
    /// The store's id under which to charge `price`.
    pub sku: Option<String>,
    /// In the game's own currency. With a `price` too, the player pays one or the other.
    pub cost: Option<Award>,
    /// The items that one purchase gives, with the contents of its DLC.
    pub rewards: Vec<Award>,
    /// The passes whose premium track it gives.
    pub passes: Vec<Id>,
    pub dlc: Vec<Id>,
    /// How many more the player may buy, this one included. Null with no limit.
    pub remaining: Option<u32>,
    /// What the game counts this player's purchases under. With a limit for each window, it is
    /// another for each window, and null outside them.
    pub key: Option<String>,
    /// The end of the window that `key` stands for.
    pub key_until: Option<Instant>,
}

/// Why a player may not buy. If several hold, the first of these is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PurchaseRefusal {
    Stopped,
    OffTheAir,
    ContentsUnavailable,
    AlreadyOwned,
    LimitReached,
    NoPrice,
}

/// What is bought, be it an offer, a pass or a DLC.
struct Product<'a> {
    reference: &'a Ref,
    pricing: Pricing<'a>,
    cost: Option<&'a Reward>,
    items: &'a [Reward],
    /// The passes and DLC that it gives.
    unlocks: Vec<Ref>,
    limit: Option<u32>,
    is_limited_by_window: bool,
}

impl Question for Purchase {
    type Answer = Quote;

    fn answer(&self, shelf: &impl Shelf) -> Result<Quote, RuleError> {
        let reference = &self.subject()?;
        let owned = self.owned()?;
        if shelf.availability(reference) == Availability::Stopped {
            return Ok(Quote { reason: Some(PurchaseRefusal::Stopped), ..Quote::default() });
        }
        let quote = |product: Product| self.quote(&product, &owned, shelf);
        match reference.kind {
            Kind::BattlePass => {
                let pass = shelf.spec::<BattlePass>(&reference.id)?;
                quote(Product::by_itself(reference, Pricing::of_pass(&pass)))
            }
            Kind::Dlc => {
                let dlc = shelf.spec::<Dlc>(&reference.id)?;
                quote(Product::by_itself(reference, Pricing::of_dlc(&dlc)))
            }
            _ => {
                let offer = shelf.spec::<Offer>(&reference.id)?;
                quote(Product::of_offer(reference, &offer))
            }
        }
    }
}

impl Purchase {
    fn subject(&self) -> Result<Ref, RuleError> {
        match (&self.offer, &self.pass, &self.dlc) {
            (Some(id), None, None) => Ok(Offer::reference(id)),
            (None, Some(id), None) => Ok(BattlePass::reference(id)),
            (None, None, Some(id)) => Ok(Dlc::reference(id)),
            _ => Err(RuleError::BadParameter {
                parameter: "offer",
                why: Invalid("give exactly one of offer, pass and dlc".into()),
            }),
        }
    }

    fn owned(&self) -> Result<Vec<Ref>, RuleError> {
        let listed = self.owns.as_deref().unwrap_or_default().split(',').map(str::trim);
        let refs = listed.filter(|text| !text.is_empty()).map(str::parse::<Ref>);
        let refs: Result<Vec<Ref>, Invalid> = refs.collect();
        refs.map_err(|why| RuleError::BadParameter { parameter: "owns", why })
    }

    fn quote(
        &self,
        product: &Product,
        owned: &[Ref],
        shelf: &impl Shelf,
    ) -> Result<Quote, RuleError> {
        let Product { reference, pricing, .. } = *product;
        let market = Market { region: shelf.region(), store: self.store.as_deref() };
        let price = pricing.price_in(market, self.currency.as_ref());
        let skus = pricing.skus_in(market, self.currency.as_ref());
        // With no price in Almanac at all, the store's own price for the SKU holds.
        let sku = skus.first().filter(|_| price.is_some() || !pricing.has_a_price()).cloned();
        let can_pay = price.is_some() || sku.is_some() || product.cost.is_some();
        let (rewards, is_whole) = product.contents(shelf)?;
        let remaining = product.limit.map(|limit| limit.saturating_sub(self.bought));
        let refusals = [
            (!is_on_air(reference, shelf)?, PurchaseRefusal::OffTheAir),
            (!is_whole, PurchaseRefusal::ContentsUnavailable),
            (product.unlocks.iter().any(|own| owned.contains(own)), PurchaseRefusal::AlreadyOwned),
            (remaining == Some(0), PurchaseRefusal::LimitReached),
            (!can_pay && !product.is_free(), PurchaseRefusal::NoPrice),
        ];
        let reason = refusals.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
        let (key, key_until) = product.counter(shelf);
        Ok(Quote {
            allowed: reason.is_none(),
            reason,
            price,
            sku,
            cost: product.cost.map(in_full),
            rewards,
            passes: product.unlocked(Kind::BattlePass),
            dlc: product.unlocked(Kind::Dlc),
            remaining,
            key,
            key_until,
        })
    }
}

impl<'a> Product<'a> {
    fn of_offer(reference: &'a Ref, offer: &'a Offer) -> Self {
        let unlocks: Vec<_> = offer.unlocks().map(|(_, unlock)| unlock).collect();
        Self {
            reference,
            pricing: Pricing::of_offer(offer),
            cost: offer.cost.as_ref(),
            items: &offer.items,
            // Nobody has a use for a second pass or DLC.
            limit: offer.limit.or((!unlocks.is_empty()).then_some(1)),
            unlocks,
            is_limited_by_window: offer.limit_per == Some(LimitPeriod::Window),
        }
    }

    /// A pass or a DLC, bought at its own price.
    fn by_itself(reference: &'a Ref, pricing: Pricing<'a>) -> Self {
        Self {
            reference,
            pricing,
            cost: None,
            items: &[],
            unlocks: vec![reference.clone()],
            limit: Some(1),
            is_limited_by_window: false,
        }
    }

    /// An offer that asks for nothing is free. A pass or a DLC that does is sold only by offers.
    fn is_free(&self) -> bool {
        self.reference.kind == Kind::Offer
            && !self.pricing.has_a_price()
            && self.pricing.skus.values().all(Vec::is_empty)
    }

    fn unlocked(&self, kind: Kind) -> Vec<Id> {
        let of_kind = self.unlocks.iter().filter(|unlock| unlock.kind == kind);
        of_kind.map(|unlock| unlock.id.clone()).collect()
    }

    /// The items that it gives, and whether the player can have all that they would pay for.
    fn contents(&self, shelf: &impl Shelf) -> Result<(Vec<Award>, bool), RuleError> {
        let mut promised = self.items.to_vec();
        let mut is_whole = true;
        for unlock in &self.unlocks {
            if !is_on_air(unlock, shelf)? {
                is_whole = false;
            } else if unlock.kind == Kind::Dlc {
                promised.extend_from_slice(&shelf.spec::<Dlc>(&unlock.id)?.contents);
            }
        }
        let rewards: Vec<_> =
            promised.iter().filter_map(|reward| Award::of(reward, 1, shelf)).collect();
        is_whole &= rewards.len() == promised.len();
        Ok((rewards, is_whole))
    }

    /// The key that purchases are counted under, and when that ends. With no schedule, the offer's
    /// whole life is its one window.
    fn counter(&self, shelf: &impl Shelf) -> (Option<String>, Option<Instant>) {
        if !self.is_limited_by_window || !shelf.is_scheduled(self.reference) {
            return (Some(self.reference.to_string()), None);
        }
        let Some(window) = shelf.window(self.reference) else { return (None, None) };
        (Some(format!("{}@{}", self.reference, window.key)), window.end)
    }
}

/// Money is at stake, so a window in local time is not taken on trust.
fn is_on_air(reference: &Ref, shelf: &impl Shelf) -> Result<bool, RuleError> {
    let is_available = shelf.availability(reference) == Availability::Available;
    if is_available && shelf.is_scheduled(reference) && shelf.window(reference).is_none() {
        let why = Invalid(format!("{reference} is in local time; give the player's utcOffset"));
        return Err(RuleError::BadParameter { parameter: "player", why });
    }
    Ok(is_available)
}

fn in_full(reward: &Reward) -> Award {
    Award { item: reward.item.id.clone(), quantity: reward.quantity.into() }
}
