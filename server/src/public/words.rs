//! The public pages' own words, in the reader's language.
//!
//! A template writes them in English, as in `{{ words.say("On now") }}`, and `words.txt` has the
//! translations. Whatever it lacks is shown in English.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime};
use manifests::time::Instant;
use manifests::{Language, Manifest};

/// Each phrase's translations, by language. In the file, a phrase is followed by indented lines of a
/// tag, a space and a translation.
static PHRASES: LazyLock<HashMap<&str, Vec<(&str, &str)>>> = LazyLock::new(|| {
    let mut phrases = HashMap::<_, Vec<_>>::new();
    let mut english = "";
    for line in include_str!("../../templates/public/words.txt").lines() {
        match line.strip_prefix("  ").and_then(|line| line.split_once(' ')) {
            Some(translation) => phrases.entry(english).or_default().push(translation),
            None => english = line,
        }
    }
    phrases
});

/// The languages of `words.txt`, in the order in which it has them.
pub const TRANSLATED_INTO: [&str; 10] =
    ["de", "es", "fr", "it", "ja", "ko", "pt", "ru", "zh", "zh-Hant"];

/// What languages call themselves. Any other goes by its tag.
const OWN_NAMES: &str = "ar العربية,cs Čeština,da Dansk,de Deutsch,el Ελληνικά,en English,es Español,\
    fi Suomi,fr Français,he עברית,hi हिन्दी,hu Magyar,id Bahasa Indonesia,it Italiano,ja 日本語,ko 한국어,\
    nb Norsk,nl Nederlands,pl Polski,pt Português,ro Română,ru Русский,sv Svenska,th ไทย,tr Türkçe,\
    uk Українська,vi Tiếng Việt,zh 中文,zh-Hans 简体中文,zh-Hant 繁體中文";

const RIGHT_TO_LEFT: [&str; 8] = ["ar", "ckb", "dv", "fa", "he", "ps", "ur", "yi"];

/// What a page says, in the language of its reader.
#[derive(Clone)]
pub struct Words {
    pub language: Language,
    /// The languages that the reader may switch to, with this one.
    pub offered: Vec<Language>,
}

pub struct Choice {
    pub tag: String,
    pub name: String,
    pub is_current: bool,
}

impl Words {
    pub fn say<'a>(&self, english: &'a str) -> &'a str {
        let translations = PHRASES.get(english).into_iter().flatten();
        let language = self.language.in_full();
        let serving = translations.filter(|(tag, _)| language.is_served_by(tag));
        serving.max_by_key(|(tag, _)| tag.len()).map_or(english, |&(_, phrase)| phrase)
    }

    /// A phrase with `value` in place of its `{0}`.
    pub fn with(&self, english: &str, value: impl Display) -> String {
        self.fill(english, &[&value])
    }

    /// A phrase with values in place of its `{0}` and `{1}`.
    pub fn with_both(&self, english: &str, first: impl Display, second: impl Display) -> String {
        self.fill(english, &[&first, &second])
    }

    /// A phrase with `values` in place of its `{0}`, `{1}` and so on. Braces in a value stay as they are.
    pub fn fill(&self, english: &str, values: &[&dyn Display]) -> String {
        let mut pieces = self.say(english).split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for (place, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let value = place.parse().ok().and_then(|place: usize| values.get(place));
            filled.extend(value.map(ToString::to_string));
            filled.push_str(rest);
        }
        filled
    }

    /// The manifest with its texts in the reader's language. What a `Sight` gives already has them.
    pub fn of(&self, manifest: &Manifest) -> Manifest {
        manifest.in_language(&self.language)
    }

    pub fn is_english(&self) -> bool {
        self.language.is_served_by("en")
    }

    /// "12 Mar 2027" in English. Other languages get "2027-03-12", which nobody reads the wrong way round.
    pub fn day(&self, day: NaiveDate) -> String {
        day.format(if self.is_english() { "%-d %b %Y" } else { "%Y-%m-%d" }).to_string()
    }

    pub fn time(&self, time: NaiveDateTime) -> String {
        format!("{}, {}", self.day(time.date()), time.format("%H:%M"))
    }

    /// The day and the time in UTC, without naming the zone.
    pub fn instant(&self, at: impl std::borrow::Borrow<Instant>) -> String {
        self.time(at.borrow().naive_utc())
    }

    /// The links of the switcher.
    pub fn choices(&self) -> Vec<Choice> {
        let choice = |language: &Language| {
            let tag = language.as_str();
            let names = OWN_NAMES.split(',').filter_map(|entry| entry.split_once(' '));
            let serving = names.filter(|(own, _)| language.is_served_by(own));
            let name = match serving.max_by_key(|(own, _)| own.len()) {
                Some((own, name)) if own.len() == tag.len() => name.into(),
                Some((own, name)) => format!("{name} ({})", &tag[own.len() + 1..]),
                None => tag.into(),
            };
            Choice { tag: tag.into(), name, is_current: *language == self.language }
        };
        self.offered.iter().map(choice).collect()
    }

    /// The value of HTML's `dir`.
    pub fn direction(&self) -> &'static str {
        let is_reversed = RIGHT_TO_LEFT.iter().any(|tag| self.language.is_served_by(tag));
        if is_reversed { "rtl" } else { "ltr" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(tag: &str) -> Words {
        Words { language: tag.parse().unwrap(), offered: Vec::new() }
    }

    #[test]
    fn every_phrase_is_in_every_language_with_its_blanks() {
        for (english, translations) in PHRASES.iter() {
            let tags: Vec<_> = translations.iter().map(|(tag, _)| *tag).collect();
            assert_eq!(tags, TRANSLATED_INTO, "{english}");
            for (tag, phrase) in translations {
                for blank in ["{0}", "{1}", "{2}"] {
                    assert_eq!(english.contains(blank), phrase.contains(blank), "{tag}: {english}");
                }
            }
        }
    }

    #[test]
    fn the_table_has_every_phrase_of_the_templates() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/public");
        for file in std::fs::read_dir(folder).unwrap() {
            let template = std::fs::read_to_string(file.unwrap().path()).unwrap();
            for call in ["words.say(\"", "words.with(\"", "words.with_both(\""] {
                for rest in template.split(call).skip(1) {
                    let english = rest.split('"').next().unwrap();
                    assert!(PHRASES.contains_key(english), "words.txt lacks {english:?}");
                }
            }
        }
    }

    #[test]
    fn a_region_falls_back_to_its_language_and_then_to_english() {
        assert_eq!(words("pt-BR").say("Calendar"), "Calendário");
        assert_eq!(["zh-CN", "zh-TW"].map(|tag| words(tag).say("Odds")), ["概率", "機率"]);
        assert_eq!(words("fi").with_both("{0} to {1}", "{1}", 2), "{1} to 2");
        assert_eq!([words("ar-EG").direction(), words("arn").direction()], ["rtl", "ltr"]);
    }
}
