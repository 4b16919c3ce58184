//! The answer of `gift-claim` in words.

use manifests::rules::{Claim, GiftClaims, Payout, Unclaimable};
use manifests::{Catalogue, Kind, Ref, counted, listed};

use crate::time::date_and_time;

/// The verdict and its details.
pub fn in_words(claims: GiftClaims, catalogue: &Catalogue) -> (String, Vec<String>) {
    match claims {
        GiftClaims::One(Claim { reason: Some(reason), .. }) => {
            ("Not claimable".into(), vec![why(reason).into()])
        }
        GiftClaims::One(claim) => ("Claimable".into(), vec![what_it_pays(&claim, catalogue)]),
        GiftClaims::All { gifts } => (
            format!("{} to claim without a code", counted(gifts.len(), "gift")),
            gifts.iter().map(|claim| what_it_pays(claim, catalogue)).collect(),
        ),
    }
}

fn why(reason: Unclaimable) -> &'static str {
    match reason {
        Unclaimable::NotEligible => {
            "The player is not known to be eligible, or it is under embargo."
        }
        Unclaimable::NotRunning => "It is outside its windows.",
        Unclaimable::NeedsCode => "The player must enter one of its codes.",
        Unclaimable::Stopped => "It is stopped, or all of its items are.",
        Unclaimable::Unreadable => "This version of Almanac cannot read it.",
    }
}

fn what_it_pays(claim: &Claim, catalogue: &Catalogue) -> String {
    let one = |payout: &Payout| {
        let item = catalogue.name_of(&Ref { kind: Kind::Item, id: payout.item.clone() });
        format!("{} × {item}", payout.quantity)
    };
    let gift = catalogue.name_of(&Ref { kind: Kind::Gift, id: claim.gift.clone() });
    let until = claim.until.map(|end| format!(", until {} UTC", date_and_time(end.naive_utc())));
    let payouts = listed(claim.payouts.iter().map(one), "and");
    format!("{gift} pays {payouts}{}.", until.unwrap_or_default())
}
