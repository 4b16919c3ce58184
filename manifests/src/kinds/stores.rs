//! The stores that Almanac knows, however people spell them.

use std::collections::BTreeMap;

/// Each store's ids for a product, by store: `apple`, `googlePlay`, `steam`, `stripe` or any other.
pub type Skus = BTreeMap<String, Vec<String>>;

pub struct KnownStore {
    /// The store's key in `skus` and in reports.
    pub key: &'static str,
    pub name: &'static str,
    /// The ways that people write the name, in lower case, with only letters and digits.
    spellings: &'static [&'static str],
}

pub const STORES: [KnownStore; 4] = [
    KnownStore {
        key: "apple",
        name: "App Store",
        spellings: &["apple", "appstore", "appleappstore", "appstoreconnect", "iosappstore", "ios"],
    },
    KnownStore {
        key: "googlePlay",
        name: "Google Play",
        spellings: &["googleplay", "googleplaystore", "playstore", "google", "play"],
    },
    KnownStore { key: "steam", name: "Steam", spellings: &["steam", "steamstore", "steamworks"] },
    KnownStore { key: "stripe", name: "Stripe", spellings: &["stripe"] },
];

/// The key of a known store, such as `googlePlay` for `Google Play`. Any other store keeps its
/// spelling.
pub fn store_key(written: &str) -> &str {
    let is_spelled = |spelling: &&str| letters(written).eq(spelling.chars());
    let known = STORES.iter().find(|store| store.spellings.iter().any(is_spelled));
    known.map_or(written, |store| store.key)
}

/// What people call a store, such as `Google Play` for `googlePlay`.
pub fn store_name(written: &str) -> &str {
    let key = store_key(written);
    STORES.iter().find(|store| store.key == key).map_or(written, |store| store.name)
}

/// A text that is the same for all the spellings of one store, be it known or not.
pub(super) fn store_identity(written: &str) -> String {
    letters(store_key(written)).collect()
}

pub(super) fn is_same_store(one: &str, other: &str) -> bool {
    one == other || letters(store_key(one)).eq(letters(store_key(other)))
}

/// The key in `skus` of a store that someone names, whatever its case and spaces.
pub fn store_among<'a>(written: &'a str, skus: &'a Skus) -> &'a str {
    let key = store_key(written);
    let alike = skus.keys().find(|store| letters(store).eq(letters(key)));
    alike.filter(|_| !skus.contains_key(key)).map_or(key, |store| store_key(store))
}

/// `skus` with each store under its key. If a store is spelled in several ways, its lists are
/// joined.
pub fn by_store_key(skus: &Skus) -> Skus {
    let mut joined = Skus::new();
    for (store, own) in skus {
        let all = joined.entry(store_key(store).into()).or_default();
        let more: Vec<_> = own.iter().filter(|sku| !all.contains(sku)).cloned().collect();
        all.extend(more);
    }
    joined
}

/// The SKUs of `wanted` that `among` lacks, as `store:sku`.
pub fn skus_lacking<'a>(wanted: &'a Skus, among: &Skus) -> impl Iterator<Item = String> + use<'a> {
    let among = by_store_key(among);
    let all = wanted.iter().flat_map(|(store, skus)| skus.iter().map(move |sku| (store, sku)));
    all.filter(move |(store, sku)| {
        among.get(store_key(store)).is_none_or(|held| !held.contains(sku))
    })
    .map(|(store, sku)| format!("{store}:{sku}"))
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respelling_a_store_drops_no_sku() {
        let skus = |store: &str| Skus::from([(store.into(), vec!["hat".into()])]);
        let lacking = |old, new| skus_lacking(&skus(old), &skus(new)).collect::<Vec<_>>();
        assert!(lacking("Google Play", "googlePlay").is_empty());
        assert!(lacking("steam", "STEAM").is_empty());
        assert_eq!(lacking("Steam", "stripe"), ["Steam:hat"]);
        assert_eq!(store_among("web shop", &skus("WebShop")), "WebShop");
        assert_eq!(store_among("steam", &skus("Steam")), "steam");
    }
}
