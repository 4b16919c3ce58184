use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Award, Payout, Question, RuleError, Shelf};
use crate::kinds::{Gift, OfKind};
use crate::payouts::Step;
use crate::time::Instant;
use crate::{Id, Kind, Ref};

/// `gift-claim`: whether a player may claim a gift now, and what that pays.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct GiftClaim {
    /// Without one, the answer lists all that the player can claim without a code.
    pub gift: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum GiftClaims {
    One(Claim),
    /// In the order of their ids.
    All {
        gifts: Vec<Claim>,
    },
}

/// Where one player stands with one gift. Only the game knows whether it has paid them already.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub gift: Id,
    pub claimable: bool,
    /// Why not. Null if it is claimable.
    pub reason: Option<Unclaimable>,
    /// The end of the running window. Null if it has none, or is not claimable.
    pub until: Option<Instant>,
    /// Empty unless it is claimable.
    pub payouts: Vec<Payout>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Unclaimable {
    /// The player is not known to be in its audience, it is under embargo, or there is no such gift.
    NotEligible,
    /// It has not begun, or it is over.
    NotRunning,
    NeedsCode,
    /// The gift is stopped, or all of its items are.
    Stopped,
    /// This version of Almanac cannot read it.
    Unreadable,
}

impl Question for GiftClaim {
    type Answer = GiftClaims;

    fn answer(&self, shelf: &impl Shelf) -> Result<GiftClaims, RuleError> {
        Ok(match &self.gift {
            Some(gift) => GiftClaims::One(Claim::of(gift, shelf)),
            None => GiftClaims::All { gifts: Claim::all(shelf) },
        })
    }
}

impl Claim {
    /// The `detail` of the refusal of a wrong code. Released clients compare it, so it cannot change.
    pub const NONE_FOR_THE_CODE: &str = "this code opens no gift for this player";

    pub fn of(gift: &Id, shelf: &impl Shelf) -> Self {
        let reference = Gift::reference(gift);
        if shelf.available(Kind::Gift).contains(&reference) {
            Self::of_available(&reference, shelf)
        } else {
            Self::refused(gift, why_unavailable(&reference, shelf))
        }
    }

    /// All that is claimable, in the order of the ids.
    pub fn all(shelf: &impl Shelf) -> Vec<Self> {
        let available = shelf.available(Kind::Gift);
        let claims = available.iter().map(|reference| Self::of_available(reference, shelf));
        claims.filter(|claim| claim.claimable).collect()
    }

    fn of_available(reference: &Ref, shelf: &impl Shelf) -> Self {
        let (Ok(gift), Ok((plain, history))) =
            (shelf.spec::<Gift>(&reference.id), shelf.plain::<Gift>(&reference.id))
        else {
            return Self::refused(&reference.id, Unclaimable::Unreadable);
        };
        let window = shelf.window(reference);
        let occasion = match window.filter(|_| gift.recurs()) {
            Some(window) => format!("{reference}@{}", window.key),
            None => reference.to_string(),
        };
        let awards = gift.rewards.iter().filter_map(|reward| Award::of(reward, 1, shelf));
        let mut payouts = Vec::new();
        for Award { item, quantity } in awards {
            let usual = plain.rewards.iter().find(|reward| reward.item.id == item);
            let usual = usual.map_or(0, |reward| reward.quantity.into());
            for Step { from, quantity } in history.steps(item.as_str(), usual, quantity) {
                let raise = if from == 0 { String::new() } else { format!("/{from}") };
                payouts.push(Payout::new(
                    format!("{occasion}/{item}{raise}"),
                    item.clone(),
                    quantity,
                ));
            }
        }
        if payouts.is_empty() {
            return Self::refused(&reference.id, Unclaimable::Stopped);
        }
        let until = window.and_then(|window| window.end);
        Self { gift: reference.id.clone(), claimable: true, reason: None, until, payouts }
    }

    fn refused(gift: &Id, reason: Unclaimable) -> Self {
        let gift = gift.clone();
        Self { gift, claimable: false, reason: Some(reason), until: None, payouts: Vec::new() }
    }
}

fn why_unavailable(reference: &Ref, shelf: &impl Shelf) -> Unclaimable {
    let has_codes = || shelf.spec::<Gift>(&reference.id).is_ok_and(|gift| !gift.codes.is_empty());
    match shelf.availability(reference) {
        // It is on the air for some, and the question leaves open whether the player is among them.
        Availability::Available | Availability::Unknown => Unclaimable::NotEligible,
        Availability::OutsideItsWindows if has_codes() => Unclaimable::NeedsCode,
        Availability::OutsideItsWindows => Unclaimable::NotRunning,
        Availability::Stopped => Unclaimable::Stopped,
        Availability::Unreadable => Unclaimable::Unreadable,
    }
}
