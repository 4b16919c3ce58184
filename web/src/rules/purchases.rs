//! The form of the rule `purchase`, and its answer in words.

use manifests::kinds::{Offer, Pricing, STORES, store_key, store_name};
use manifests::rules::{Award, PurchaseRefusal, Quote};
use manifests::{Catalogue, Id, Kind, Manifest, Money, Ref, listed};

use super::{Control, FormValues, Parameter};

/// The kinds that can be bought, each with the rule's parameter for it.
pub(super) const SOLD: [(Kind, &str); 3] =
    [(Kind::Offer, "offer"), (Kind::BattlePass, "pass"), (Kind::Dlc, "dlc")];

/// A field of the form. All but the first offer what suits the chosen product.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {
    Product,
    Store,
    Currency,
    Owned,
}

const fn field(name: &'static str, label: &'static str, field: Field) -> Parameter {
    Parameter { name, label, control: Control::OfAPurchase(field) }
}

const PRODUCT: Parameter = field("product", "Offer, pass or DLC", Field::Product);

pub(super) fn parameters() -> Vec<Parameter> {
    vec![
        PRODUCT,
        field("store", "Store", Field::Store),
        field("currency", "Currency", Field::Currency),
        Parameter { name: "bought", label: "Already bought", control: Control::Number("0") },
        field("owns", "Already owns", Field::Owned),
    ]
}

/// The rule's parameter and its value, for the ref of a product.
pub(super) fn asking_about(product: &str) -> Option<(&'static str, String)> {
    let Ref { kind, id } = product.parse().ok()?;
    let (_, parameter) = SOLD.into_iter().find(|(own, _)| *own == kind)?;
    Some((parameter, id.to_string()))
}

/// The values to pick from, with their labels.
pub(super) fn options(field: Field, form: &FormValues) -> Vec<(String, String)> {
    let product = || form.catalogue.get(&form.value(PRODUCT).parse().ok()?);
    let pricing = || product().and_then(Pricing::of);
    let (blank, choices) = match field {
        Field::Product => return products(form),
        Field::Store => ("Not known", stores(pricing())),
        Field::Currency => ("Any", currencies(pricing())),
        Field::Owned => ("Nothing", unlocks(product(), form.catalogue)),
    };
    let mut options = vec![(String::new(), blank.to_string())];
    for choice in choices {
        if !options.contains(&choice) {
            options.push(choice);
        }
    }
    options
}

fn products(form: &FormValues) -> Vec<(String, String)> {
    let of_kind = |(kind, _): (Kind, &str)| {
        let suffix =
            if kind == Kind::Offer { String::new() } else { format!(" ({})", kind.noun()) };
        let own = form.manifests(kind).into_iter();
        own.map(move |(id, name)| (format!("{kind}/{id}"), format!("{name}{suffix}")))
    };
    SOLD.into_iter().flat_map(of_kind).collect()
}

fn stores(pricing: Option<Pricing>) -> Vec<(String, String)> {
    let mut written: Vec<&str> = STORES.iter().map(|store| store.key).collect();
    if let Some(Pricing { skus, regional, .. }) = pricing {
        written.extend(skus.keys().map(String::as_str));
        written.extend(regional.iter().filter_map(|price| price.store.as_deref()));
    }
    written.into_iter().map(|store| (store_key(store).into(), store_name(store).into())).collect()
}

fn currencies(pricing: Option<Pricing>) -> Vec<(String, String)> {
    let Some(Pricing { plain, regional, .. }) = pricing else { return Vec::new() };
    let plain = plain.iter().map(|price| &price.currency);
    let all = plain.chain(regional.iter().map(|price| &price.currency));
    all.map(|currency| (currency.to_string(), currency.to_string())).collect()
}

/// The passes and DLC that buying `product` gives.
fn unlocks(product: Option<&Manifest>, catalogue: &Catalogue) -> Vec<(String, String)> {
    let Some(product) = product else { return Vec::new() };
    let refs: Vec<Ref> = match product.spec_as::<Offer>() {
        Some(offer) => offer.unlocks().map(|(_, unlock)| unlock).collect(),
        None => vec![product.reference.clone()],
    };
    let sold = refs.iter().filter_map(|unlock| catalogue.get(unlock));
    sold.map(|sold| (sold.reference.to_string(), sold.name.clone())).collect()
}

/// The verdict and its details.
pub(super) fn in_words(quote: &Quote, catalogue: &Catalogue) -> (String, Vec<String>) {
    let name = |kind: Kind, id: &Id| {
        let manifest = catalogue.get(&Ref { kind, id: id.clone() });
        manifest.map_or_else(|| id.to_string(), |manifest| manifest.name.clone())
    };
    let counted = |award: &Award| format!("{} × {}", award.quantity, name(Kind::Item, &award.item));
    let mut details = Vec::from_iter(quote.reason.map(|reason| why_not(reason).to_string()));
    let ways = |price: &Option<Money>, cost: &Option<Award>| {
        let price = price.iter().map(ToString::to_string);
        listed(price.chain(cost.iter().map(counted)).collect::<Vec<_>>(), "or")
    };
    if quote.price.is_some() || quote.cost.is_some() {
        details.push(format!("It costs {}.", ways(&quote.price, &quote.cost)));
    }
    if let Some(was) = &quote.was {
        details.push(format!("It is on sale, down from {}.", ways(&was.price, &was.cost)));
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
