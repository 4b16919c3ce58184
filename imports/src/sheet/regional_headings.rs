//! Headings that name a region or a store, such as `Price BRL (Brazil)` and `Steam price EUR`.
//!
//! Such a column fills no one path of a manifest, but the entries of `regionalPrices` that are for its
//! market. Its slot's path holds that market, so that two columns for one market are rivals.

use manifests::Id;
use manifests::kinds::{store_key, store_name};
use serde_json::Value;

use super::outline::Slot;
use super::schema::Form;
use crate::path::{Path, Step};
use crate::values::{key, places};

pub const REGIONAL_PRICES: &str = "spec.regionalPrices";

/// Words that join a heading's parts, and mean nothing.
const JOINING: [&str; 9] = ["-", "–", ":", "in", "for", "on", "regional", "region", "store"];

/// The most words in the name of a region or a store, and the most bytes in a heading.
const LONGEST_NAME: usize = 4;
const LONGEST: usize = 200;

/// The region and the store that a column is for. At least one of them is given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Market {
    pub store: Option<String>,
    pub region: Option<String>,
}

/// What a column holds for its market.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holding {
    Price,
    Sku,
}

struct Word<'a> {
    text: &'a str,
    is_bracketed: bool,
}

impl Market {
    /// The market that `title` names, and the rest of the title. `region br` and `store itch` name any
    /// at all. Other words count only if they are known, so that `Price (old)` is still asked about.
    pub fn in_heading(title: &str, declared: &[Id]) -> Option<(Self, String)> {
        let mut words = words_of(Some(title).filter(|title| title.len() <= LONGEST)?);
        let spelled = |text: String| {
            let own = declared.iter().find(|id| id.as_str().eq_ignore_ascii_case(&text));
            own.map_or(text, Id::to_string)
        };
        let labelled = take_after(&mut words, "region").map(spelled);
        let known = take_name(&mut words, |name, _| places::store(name).map(String::from));
        let store = known.or_else(|| take_after(&mut words, "store"));
        // "IN" is India only in brackets.
        words.retain(|word| word.is_bracketed || !word.text.eq_ignore_ascii_case("in"));
        let region = labelled.or_else(|| {
            take_name(&mut words, |name, is_bracketed| {
                places::region(name, declared, is_bracketed && name == name.to_uppercase())
            })
        });
        words.retain(|word| !JOINING.contains(&word.text.to_lowercase().as_str()));
        let [outside, inside] = [false, true].map(|is_bracketed| {
            let own = words.iter().filter(|word| word.is_bracketed == is_bracketed);
            own.map(|word| word.text).collect::<Vec<_>>().join(" ")
        });
        let rest = match (outside.is_empty(), inside.is_empty()) {
            (_, true) => outside,
            (true, false) => inside,
            (false, false) => format!("{outside} ({inside})"),
        };
        (store.is_some() || region.is_some()).then_some((Self { store, region }, rest))
    }

    /// The market of an entry in `regionalPrices`.
    pub fn of_price(price: &Value) -> Self {
        Self {
            store: price["store"].as_str().map(|store| store_key(store).into()),
            region: price["region"].as_str().map(String::from),
        }
    }

    /// None for a slot that [`Self::slot`] did not make.
    pub fn of_slot(slot: &Slot) -> Option<(Self, Holding)> {
        let [Step::Key(store), Step::Key(region), Step::Key(field)] =
            slot.path.below(REGIONAL_PRICES)?
        else {
            return None;
        };
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let holding = if field == "sku" { Holding::Sku } else { Holding::Price };
        Some((Self { store: given(store), region: given(region) }, holding))
    }

    pub fn slot(&self, holding: Holding) -> Slot {
        let (field, form, noun) = match holding {
            Holding::Price => ("amount", Form::Prices, "Price"),
            Holding::Sku => ("sku", Form::Text, "SKU"),
        };
        let (store, region) = (self.store.as_deref(), self.region.as_deref());
        let steps = [store.unwrap_or_default(), region.unwrap_or_default(), field];
        let path = steps
            .into_iter()
            .fold(Path::of(REGIONAL_PRICES), |path, step| path.and(Step::Key(step.into())));
        let place: Vec<_> = store.map(store_name).into_iter().chain(region).collect();
        let title = Some(format!("{noun} ({})", place.join(", ")));
        Slot { path, form, is_required: false, title }
    }

    /// A heading that names this market whatever the settings declare.
    pub fn heading(&self, holding: Holding, currency: Option<&str>) -> String {
        let store = self.store.iter().map(|store| format!("store {store}"));
        let region = self.region.iter().map(|region| format!("region {region}"));
        let parts: Vec<_> =
            currency.map(String::from).into_iter().chain(store).chain(region).collect();
        let noun = if holding == Holding::Sku { "SKU" } else { "price" };
        format!("regional {noun} ({})", parts.join(", "))
    }

    /// Whether an entry in `regionalPrices` is for exactly this market.
    pub fn has(&self, price: &Value) -> bool {
        let other = Self::of_price(price);
        let lower = |store: &Option<String>| store.as_deref().map(str::to_lowercase);
        self.region == other.region && lower(&self.store) == lower(&other.store)
    }
}

fn words_of(title: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut is_bracketed = false;
    for part in title.split_inclusive(['(', ')', '[', ']']) {
        let texts =
            part.split(|letter: char| letter.is_whitespace() || "()[],;_/".contains(letter));
        words.extend(texts.filter(|text| !text.is_empty()).map(|text| Word { text, is_bracketed }));
        is_bracketed = part.ends_with(['(', '[']);
    }
    words
}

/// Takes out the word `label` and the one after it, if they are in brackets, and gives the second.
fn take_after(words: &mut Vec<Word>, label: &str) -> Option<String> {
    let place = words.windows(2).position(|pair| {
        pair.iter().all(|word| word.is_bracketed) && pair[0].text.eq_ignore_ascii_case(label)
    })?;
    words.drain(place..place + 2).next_back().map(|word| word.text.into())
}

/// Takes out the longest run of words that `read` knows. It is told whether they are in brackets.
fn take_name(words: &mut Vec<Word>, read: impl Fn(&str, bool) -> Option<String>) -> Option<String> {
    let (place, length, name) = (1..=LONGEST_NAME).rev().find_map(|length| {
        words.windows(length).enumerate().find_map(|(place, run)| {
            let texts: Vec<_> = run.iter().map(|word| word.text).collect();
            // "US$" is a currency, and no country.
            let is_a_word =
                |text: &&str| !key(text).is_empty() && !text.contains(['$', '€', '£', '¥']);
            let are_words = texts.iter().all(is_a_word);
            let name = read(&texts.join(" "), run[0].is_bracketed).filter(|_| are_words)?;
            Some((place, length, name))
        })
    })?;
    words.drain(place..place + length);
    Some(name)
}
