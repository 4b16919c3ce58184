use schemars::JsonSchema;
use serde::Deserialize;

use super::quotes::{FullPrice, PurchaseRefusal, Quote, in_full};
use super::{Availability, Award, Question, RuleError, Shelf};
use crate::kinds::{BattlePass, Dlc, Item, LimitPeriod, Market, OfKind, Offer, Pricing, Reward};
use crate::loot::Drops;
use crate::time::Instant;
use crate::{Currency, Id, Invalid, Kind, Ref};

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
        let refs = listed.filter(|text| !text.is_empty()).map(|text| {
            let own: Ref = text.parse()?;
            match own.kind {
                Kind::BattlePass | Kind::Dlc => Ok(own),
                _ => Err(Invalid(format!("{own} is neither a battlePass nor a dlc"))),
            }
        });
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
        let is_theirs =
            |unlock: &Ref| owned.contains(unlock) || comes_with_a_pass(unlock, owned, shelf);
        let refusals = [
            (!is_on_air(reference, shelf)?, PurchaseRefusal::OffTheAir),
            (!is_whole, PurchaseRefusal::ContentsUnavailable),
            (product.unlocks.iter().any(is_theirs), PurchaseRefusal::AlreadyOwned),
            (remaining == Some(0), PurchaseRefusal::LimitReached),
            (!can_pay && !product.is_free(), PurchaseRefusal::NoPrice),
        ];
        let reason = refusals.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
        let (key, key_until) = product.counter(shelf);
        let cost = product.cost.map(in_full);
        let was = shelf.before_a_discount(reference);
        let was = was.and_then(|was| FullPrice::of(&was, market, self.currency.as_ref()));
        Ok(Quote {
            was: was.filter(|was| was.price != price || was.cost != cost),
            allowed: reason.is_none(),
            reason,
            price,
            sku,
            cost,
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
        is_whole &= !rewards.iter().any(|reward| is_an_empty_box(&reward.item, shelf));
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

/// Whether `unlock` is a DLC that is free with one of the `owned` passes that is on the air.
fn comes_with_a_pass(unlock: &Ref, owned: &[Ref], shelf: &impl Shelf) -> bool {
    let dlc = (unlock.kind == Kind::Dlc).then(|| shelf.spec::<Dlc>(&unlock.id).ok()).flatten();
    let Some(dlc) = dlc.filter(|dlc| dlc.free_with_premium_pass) else { return false };
    let mut running = owned.iter().filter(|own| {
        own.kind == Kind::BattlePass && shelf.availability(own) == Availability::Available
    });
    running.any(|own| {
        let pass = shelf.spec::<BattlePass>(&own.id);
        pass.is_ok_and(|pass| dlc.season.as_ref().is_none_or(|season| season.id == pass.season.id))
    })
}

/// Whether `item` is a loot box whose table cannot be rolled for this player.
fn is_an_empty_box(item: &Id, shelf: &impl Shelf) -> bool {
    let Ok(item) = shelf.spec::<Item>(item) else { return false };
    item.opens.as_ref().is_some_and(|table| Drops::of(&table.id, shelf).is_err())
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
