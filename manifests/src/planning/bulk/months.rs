//! Finds the names of months in a copy's texts, in the language that the game is written in.

use chrono::{Datelike, NaiveDate};

use crate::Language;

/// Languages that decline a month's name are left out, since one form cannot stand for another.
const NAMES: [(&str, &str); 10] = [
    ("en", "January February March April May June July August September October November December"),
    ("de", "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"),
    (
        "es",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    ),
    ("fr", "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
    (
        "it",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    ),
    (
        "nl",
        "januari februari maart april mei juni juli augustus september oktober november december",
    ),
    (
        "pt",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    ),
    ("ja", "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月"),
    ("ko", "1월 2월 3월 4월 5월 6월 7월 8월 9월 10월 11월 12월"),
    ("zh", "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月"),
];

/// After these, "May" or "March" at the start of a sentence is no month: "May the best win".
const AFTER_A_VERB: [&str; 7] = ["the", "you", "your", "of", "on", "to", "into"];

/// The twelve names, or none for a language that has no table.
pub struct MonthNames(Vec<&'static str>);

impl MonthNames {
    pub fn of(language: &Language) -> Self {
        let names = NAMES.iter().find(|(tag, _)| language.is_served_by(tag));
        Self(names.map(|(_, names)| names.split(' ').collect()).unwrap_or_default())
    }

    /// `text` with the month and year of `new` for those of `old`. A date stays as it is, since the
    /// same day of another month would look right and be wrong.
    pub fn moved(&self, text: &str, old: NaiveDate, new: NaiveDate) -> String {
        let name = |date: NaiveDate| self.0.get(date.month0() as usize).map(|name| spellings(name));
        let mut moved = text.to_owned();
        let mut is_mentioned = false;
        for (old, new) in name(old).into_iter().flatten().zip(name(new).into_iter().flatten()) {
            moved = replace_word(&moved, &old, &new, |before, after| {
                let is_the_month = !is_a_date(before, after) && !is_a_verb(&old, before, after);
                is_mentioned |= is_the_month;
                is_the_month
            });
        }
        let [old, new] = [old, new].map(|date| date.year().to_string());
        replace_word(&moved, &old, &new, |_, _| is_mentioned)
    }

    /// Whether `text` has a day of a month, such as "8 January".
    pub fn has_a_date(&self, text: &str) -> bool {
        let mut names = self.0.iter().flat_map(|name| spellings(name));
        names.any(|name| mentions(text, &name).any(|(before, after)| is_a_date(before, after)))
    }
}

/// A name as it is in a sentence, at the start of one, and in capitals.
fn spellings(name: &str) -> [String; 3] {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    [name.into(), first.chain(letters).collect(), name.to_uppercase()]
}

/// What is before and after each mention of `word` that is no part of a longer word or number.
fn mentions<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    // Scripts with no capitals may put no space between words.
    let joins =
        |letter: char| letter.is_lowercase() || letter.is_uppercase() || letter.is_numeric();
    let around =
        text.match_indices(word).map(move |(at, _)| (&text[..at], &text[at + word.len()..]));
    around.filter(move |(before, after)| {
        let is_joined_before = before.ends_with(joins) && word.starts_with(joins);
        let is_joined_after = after.starts_with(joins) && word.ends_with(joins);
        !is_joined_before && !is_joined_after
    })
}

/// `text` with `new` for each mention of `old` that is `wanted`, given what is before and after it.
pub fn replace_word(
    text: &str,
    old: &str,
    new: &str,
    mut wanted: impl FnMut(&str, &str) -> bool,
) -> String {
    let mut replaced = String::new();
    let mut copied = 0;
    for (before, _) in mentions(text, old).filter(|(before, after)| wanted(before, after)) {
        replaced.extend([&text[copied..before.len()], new]);
        copied = before.len() + old.len();
    }
    replaced + &text[copied..]
}

fn is_a_date(before: &str, after: &str) -> bool {
    let is_a_day = |word: &str| {
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        (1..=2).contains(&digits) && !word.contains('%')
    };
    let earlier = before.split_whitespace().rfind(|word| !["of", "de"].contains(word));
    earlier.into_iter().chain(after.split_whitespace().next()).any(is_a_day)
}

fn is_a_verb(word: &str, before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let next = after.split_whitespace().next().unwrap_or_default().to_lowercase();
    ["may", "march"].contains(&word.to_lowercase().as_str())
        && (before.is_empty() || before.ends_with(['.', '!', '?', ':']))
        && AFTER_A_VERB.contains(&next.as_str())
}
