//! The form of the rule `purchase`, and its answer in words.

use manifests::rules::{Award, PurchaseRefusal, Quote};
use manifests::{Catalogue, Id, Kind, Ref, listed};

use super::{Control, Parameter};

const STORES: &[(&str, &str)] = &[
    ("", "Not known"),
    ("apple", "App Store"),
    ("googlePlay", "Google Play"),
    ("steam", "Steam"),
    ("stripe", "Stripe"),
];

const CURRENCIES: &[(&str, &str)] = &[
    ("", "Any"),
    ("USD", "USD"),
    ("EUR", "EUR"),
    ("GBP", "GBP"),
    ("BRL", "BRL"),
    ("CAD", "CAD"),
    ("AUD", "AUD"),
    ("CNY", "CNY"),
    ("INR", "INR"),
    ("JPY", "JPY"),
    ("KRW", "KRW"),
];

pub(super) fn parameters() -> Vec<Parameter> {
    vec![
        Parameter { name: "offer", label: "Offer", control: Control::Manifest(Kind::Offer) },
        Parameter { name: "store", label: "Store", control: Control::OneOf(STORES) },
        Parameter { name: "currency", label: "Currency", control: Control::OneOf(CURRENCIES) },
        Parameter { name: "bought", label: "Already bought", control: Control::Number("0") },
    ]
}

/// The verdict and its details.
pub(super) fn in_words(quote: &Quote, catalogue: &Catalogue) -> (String, Vec<String>) {
    let name = |kind: Kind, id: &Id| {
        let manifest = catalogue.get(&Ref { kind, id: id.clone() });
        manifest.map_or_else(|| id.to_string(), |manifest| manifest.name.clone())
    };
    let counted = |award: &Award| format!("{} × {}", award.quantity, name(Kind::Item, &award.item));
    let mut details = Vec::from_iter(quote.reason.map(|reason| why_not(reason).to_string()));
    let price = quote.price.iter().map(ToString::to_string);
    let ways: Vec<_> = price.chain(quote.cost.iter().map(counted)).collect();
    if !ways.is_empty() {
        details.push(format!("It costs {}.", listed(ways, "or")));
    }
    details.extend(quote.sku.as_ref().map(|sku| format!("The store sells it as {sku}.")));
    let passes = quote.passes.iter().map(|id| name(Kind::BattlePass, id));
    let dlc = quote.dlc.iter().map(|id| name(Kind::Dlc, id));
    let goods: Vec<_> = passes.chain(dlc).chain(quote.rewards.iter().map(counted)).collect();
    if !goods.is_empty() {
        details.push(format!("It gives {}.", listed(goods, "and")));
    }
    let period = if quote.key_until.is_some() { " in this window" } else { "" };
    let remaining = quote.remaining.filter(|_| quote.allowed);
    details.extend(remaining.map(|count| format!("They may buy {count} more{period}.")));
    details.extend(quote.key.as_ref().map(|key| format!("The game counts purchases under {key}.")));
    (if quote.allowed { "They may buy it" } else { "They may not buy it" }.into(), details)
}

fn why_not(reason: PurchaseRefusal) -> &'static str {
    match reason {
        PurchaseRefusal::Stopped => "It is stopped, or something that it sells or costs is.",
        PurchaseRefusal::OffTheAir => "It is outside its windows.",
        PurchaseRefusal::ContentsUnavailable => {
            "They cannot have all that it sells at that moment."
        }
        PurchaseRefusal::AlreadyOwned => "They already have a pass or a DLC that it sells.",
        PurchaseRefusal::LimitReached => "They have bought as many as its limit allows.",
        PurchaseRefusal::NoPrice => "It has no price for their region, store and currency.",
    }
}
