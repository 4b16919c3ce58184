//! A column's heading, understood whole. In `Price (USD, cents)`, the words say what the column
//! holds, and each qualifier says how its cells are read.

use std::sync::LazyLock;

use api::{DayOrder, Ends};
use iso_currency::Currency;
use regex::Regex;

use super::{key, languages, numbers, zones};

/// Brackets, including the full-width ones that Chinese and Japanese keyboards type.
const OPENING: [char; 4] = ['(', '[', '（', '【'];
const CLOSING: [char; 4] = [')', ']', '）', '】'];

/// The most bytes of a heading that are read. A longer heading is not understood.
const LONGEST: usize = 200;

/// Hints to whoever fills the sheet in, which change no cell's meaning.
const HINTS: &str = "in of as optional required mandatory yn yesno truefalse text string int integer \
                     number float bool boolean date time datetime iso iso8601 commaseparated list \
                     id ids name names pertier 24h";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Heading {
    /// The words without the qualifiers, as `key` normalises them.
    pub words: String,
    /// The heading's text outside the brackets.
    pub label: String,
    pub currency: Option<Currency>,
    /// `$` or `¥`, which several currencies share.
    pub sign: Option<String>,
    pub scale: Option<Scale>,
    /// The zone as it is written. `zones::zone` refuses one such as CST, which several regions
    /// have.
    pub zone: Option<String>,
    pub day_order: Option<DayOrder>,
    pub ends: Option<Ends>,
    /// A unit of time: `seconds`, `minutes`, `hours`, `days` or `weeks`.
    pub unit: Option<&'static str>,
    pub is_percent: bool,
    pub is_cumulative: bool,
    /// A tag such as `pt-BR`.
    pub language: Option<String>,
    /// The qualifiers that mean nothing here, such as `old`.
    pub unknown: Vec<String>,
    /// The qualifiers that are understood, each with all that it can mean: `PT` is a zone or a
    /// language.
    known: Vec<(String, Vec<Aspect>)>,
}

/// What a qualifier can say about a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Currency,
    Scale,
    Zone,
    DayOrder,
    Ends,
    Unit,
    Percent,
    Cumulative,
    Language,
}

/// What the numbers of a column count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Hundredths.
    Cents,
    /// The currency's smallest unit, which for yen is the whole.
    MinorUnits,
    /// Millionths, as Google writes prices.
    Micros,
    Thousands,
}

impl Scale {
    /// The power of ten that a number is multiplied by.
    pub fn power(self, currency: Option<Currency>) -> i32 {
        match self {
            Self::Cents => -2,
            Self::MinorUnits => -i32::from(currency.and_then(Currency::exponent).unwrap_or(0)),
            Self::Micros => -6,
            Self::Thousands => 3,
        }
    }
}

impl Heading {
    /// Parses a heading whose first and last words may be qualifiers too, as in `price_usd` and
    /// `Start PT`.
    pub fn read(text: &str) -> Self {
        let mut heading = Self::bracketed(text);
        let label = heading.label.clone();
        let mut words = words_of(&label);
        while let [_, .., last] = words[..]
            && heading.qualify(last)
        {
            words.pop();
        }
        // A language or a zone that stood first would more likely be a word, as in "No of items".
        let may_lead = |word: &str| {
            let alone = Self::qualified_by(word);
            alone.currency.is_some() || alone.is_cumulative || alone.is_percent
        };
        if let [first, _, ..] = words[..]
            && (may_lead(first) || languages::named(first).is_some())
            && heading.qualify(first)
        {
            words.remove(0);
        }
        Self { words: key(&words.concat()), ..heading }
    }

    /// Parses a heading whose only qualifiers are in brackets, so that `Tier No` is not in
    /// Norwegian.
    pub fn bracketed(text: &str) -> Self {
        let (heading, label) = Self::without_brackets(text);
        Self { words: key(&label), label: label.trim().into(), ..heading }
    }

    /// Splits `text` into words and qualifiers, keeping as many words as `are_known` accepts.
    pub fn with_words(text: &str, are_known: impl Fn(&str) -> bool) -> Option<Self> {
        let bracketed = Self::bracketed(text);
        // In `SKU (Steam)`, the brackets hold one of the words.
        let all_words = bracketed.words.clone() + &key(&bracketed.unknown.concat());
        if are_known(&all_words) {
            let marks = bracketed.unknown.iter().filter(|aside| key(aside).is_empty());
            return Some(Self { words: all_words, unknown: marks.cloned().collect(), ..bracketed });
        }
        if are_known(&bracketed.words) {
            return Some(bracketed);
        }
        // In `PRICEUSD` and `startutc`, nothing separates the word from its qualifier.
        let glued = |length: usize| {
            let (words, last) =
                bracketed.words.split_at(bracketed.words.len().checked_sub(length)?);
            let mut heading =
                are_known(words).then(|| Self { words: words.into(), ..bracketed.clone() })?;
            heading.qualify(last).then_some(heading)
        };
        Some(Self::read(text))
            .filter(|heading| are_known(&heading.words))
            .or_else(|| (3..=10).find_map(glued))
    }

    pub fn is_qualified(&self) -> bool {
        !self.known.is_empty()
    }

    /// The qualifiers that a reader of these aspects would pass over.
    pub fn beyond(&self, aspects: &[Aspect]) -> Vec<&str> {
        let unread = self
            .known
            .iter()
            .filter(|(_, means)| !means.iter().any(|aspect| aspects.contains(aspect)));
        self.unknown.iter().chain(unread.map(|(text, _)| text)).map(String::as_str).collect()
    }

    fn qualified_by(word: &str) -> Self {
        let mut heading = Self::default();
        heading.qualify(word);
        heading
    }

    /// Returns the qualifiers in brackets as a heading, and the text outside them.
    fn without_brackets(text: &str) -> (Self, String) {
        let (mut rest, excess) = text.split_at(text.floor_char_boundary(LONGEST));
        let mut heading = Self::default();
        heading.unknown.extend((!excess.is_empty()).then(|| "…".into()));
        let mut label = String::new();
        while let Some((before, after)) = rest.split_once(OPENING) {
            let (inside, after) = after.split_once(CLOSING).unwrap_or((after, ""));
            // "Reward(s)" is one word.
            if inside != "s" || before.ends_with(' ') {
                heading.read_aside(inside.trim());
            }
            label = label + before + " ";
            rest = after;
        }
        label += rest;
        // `key` would drop these marks, and their meaning with them.
        for mark in ["%", "€", "£", "$", "¥"] {
            let is_apart = mark == "%" || label.split_whitespace().any(|word| word == mark);
            if is_apart && label.contains(mark) && !key(&label.replace(mark, "")).is_empty() {
                heading.qualify(mark);
                label = label.replace(mark, " ");
            }
        }
        (heading, label)
    }

    fn read_aside(&mut self, aside: &str) {
        let word = key(aside);
        if aside.is_empty() || self.qualify(aside) || HINTS.split(' ').any(|hint| hint == word) {
            return;
        }
        let parts: Vec<_> = match aside.contains([',', ';']) {
            true => aside.split([',', ';']).collect(),
            false => aside.split_whitespace().collect(),
        };
        match parts[..] {
            [_] => self.unknown.push(aside.into()),
            _ => {
                let before = self.unknown.len();
                parts.iter().for_each(|part| self.read_aside(part.trim()));
                // "Northern Hemisphere" is one thing that is not understood.
                if self.unknown.len() - before >= parts.len() {
                    self.unknown.truncate(before);
                    self.unknown.push(aside.into());
                }
            }
        }
    }

    /// Records `text` as a qualifier, and returns whether it is one. A qualifier that contradicts
    /// an earlier one does not count.
    fn qualify(&mut self, text: &str) -> bool {
        fn fill<T: PartialEq>(slot: &mut Option<T>, value: Option<T>) -> bool {
            let fits = value.is_some() && (slot.is_none() || *slot == value);
            if fits {
                *slot = value;
            }
            fits
        }
        let word = key(text);
        let is_percent = text == "%" || ["percent", "percentage", "pct"].contains(&&*word);
        let is_cumulative = matches!(
            &*word,
            "cumulative" | "cumul" | "cumulated" | "accumulated" | "runningtotal" | "kumuliert"
        );
        self.is_percent |= is_percent;
        self.is_cumulative |= is_cumulative;
        let zone = zones::is_written_in(text).then(|| text.into());
        let sign = ["$", "¥", "￥"].contains(&text).then(|| text.into());
        let meanings = [
            (Aspect::Currency, fill(&mut self.sign, sign)),
            (Aspect::Currency, fill(&mut self.currency, currency(text))),
            (Aspect::Scale, fill(&mut self.scale, scale(&word))),
            (Aspect::Zone, fill(&mut self.zone, zone)),
            (Aspect::DayOrder, fill(&mut self.day_order, day_order(&word)) || is_pattern(text)),
            (Aspect::Ends, fill(&mut self.ends, ends(&word))),
            (Aspect::Unit, fill(&mut self.unit, unit(&word))),
            (Aspect::Percent, is_percent),
            (Aspect::Cumulative, is_cumulative),
            (Aspect::Language, fill(&mut self.language, languages::tag(text))),
        ];
        let means: Vec<_> = meanings
            .into_iter()
            .filter_map(|(aspect, applies)| applies.then_some(aspect))
            .collect();
        let is_known = !means.is_empty();
        self.known.extend(is_known.then(|| (text.into(), means)));
        is_known
    }
}

/// Splits a label at spaces, underscores and capitals: `priceUSD` has two words.
fn words_of(label: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let whole = r"[A-Z][a-z]+/\S+|[a-z]{2}[-_](?:[A-Z]{2}|Han[st])\b";
        Regex::new(&format!(r"{whole}|[A-Z]*[^\sA-Z_.,]+|[A-Z]+")).expect("a pattern")
    });
    WORD.find_iter(label).map(|word| word.as_str()).filter(|word| !key(word).is_empty()).collect()
}

/// The currency that `text` names. A code that is also an English word counts only in capitals.
fn currency(text: &str) -> Option<Currency> {
    let is_word = ["all", "top", "try", "cup", "pen", "mad", "gel", "sos", "bob", "mop", "rub"]
        .contains(&&*text.to_lowercase());
    numbers::currency(text).filter(|_| !is_word || text == text.to_uppercase())
}

fn scale(word: &str) -> Option<Scale> {
    match word {
        "cents" | "cent" | "pence" | "centimes" | "centavos" => Some(Scale::Cents),
        "minor" | "minorunits" | "minorunit" => Some(Scale::MinorUnits),
        "micros" => Some(Scale::Micros),
        "thousands" | "000" | "000s" => Some(Scale::Thousands),
        _ => None,
    }
}

fn day_order(word: &str) -> Option<DayOrder> {
    let is_only_a_pattern = word.chars().all(|letter| "dmyhsjta".contains(letter));
    match word.get(..4).filter(|_| is_only_a_pattern)? {
        "ddmm" | "ttmm" | "jjmm" => Some(DayOrder::DayFirst),
        "mmdd" => Some(DayOrder::MonthFirst),
        _ => None,
    }
}

/// Whether `text` is a pattern such as `YYYY-MM-DD` or `HH:MM`, whose order is never in doubt.
fn is_pattern(text: &str) -> bool {
    let word = key(text);
    (word.starts_with("yyyymm") || word.starts_with("hhmm"))
        && word.chars().all(|letter| "dmyhst".contains(letter))
}

fn ends(word: &str) -> Option<Ends> {
    match word {
        "inclusive" | "included" | "incl" => Some(Ends::Included),
        "exclusive" | "excluded" | "excl" => Some(Ends::Excluded),
        _ => None,
    }
}

/// The unit of time that `word` names. `word` must be normalised by `key`.
pub fn unit(word: &str) -> Option<&'static str> {
    match word {
        "s" | "sec" | "secs" | "seconds" | "sekunden" => Some("seconds"),
        "min" | "mins" | "minutes" | "minuten" => Some("minutes"),
        "h" | "hr" | "hrs" | "hours" | "std" | "stunden" | "heures" | "horas" => Some("hours"),
        "d" | "days" | "tage" | "jours" | "dias" => Some("days"),
        "wk" | "wks" | "weeks" | "wochen" | "semaines" | "semanas" => Some("weeks"),
        _ => None,
    }
}
