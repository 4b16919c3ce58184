//! A language, and which translations serve it.

use std::fmt;
use std::str::FromStr;

use serde_json::{Map, Value};

use crate::{Catalogue, Invalid, text_type};

/// A BCP 47 language tag. Its form is checked on the way in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(String);

impl Language {
    pub fn english() -> Self {
        Self("en".into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a translation for `tag` serves this language: `pt-BR` is served by `pt-BR` and `pt`.
    pub fn is_served_by(&self, tag: &str) -> bool {
        self.0.split_at_checked(tag.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(tag) && (rest.is_empty() || rest.starts_with('-'))
        })
    }

    /// The tag in lower case, with the wider groups that browsers and tools leave unsaid: `zh-TW` is
    /// `zh-hant-tw`, and `es-MX` is `es-419-mx`. It is for telling how near two languages are.
    #[must_use]
    pub fn in_full(&self) -> Self {
        let tag = self.0.replace('_', "-").to_ascii_lowercase();
        let (language, rest) = tag.split_at(tag.find('-').unwrap_or(tag.len()));
        let start = match (language, rest) {
            ("zh", "-tw" | "-hk" | "-mo") => "zh-hant",
            ("zh", "" | "-cn" | "-sg") => "zh-hans",
            ("es", region) if region.len() == 3 && region != "-es" => "es-419",
            ("no", _) => "nb",
            _ => language,
        };
        Self(format!("{start}{rest}"))
    }

    /// The text of `field` in the closest of a manifest's `translations` that has it.
    pub(crate) fn closest_in<'a>(
        &self,
        translations: &'a Map<String, Value>,
        field: &str,
    ) -> Option<&'a Value> {
        let serving = translations.iter().filter(|(tag, _)| self.is_served_by(tag));
        let giving = serving.filter(|(_, translation)| translation[field].is_string());
        giving.max_by_key(|(tag, _)| tag.len()).map(|(_, translation)| &translation[field])
    }
}

impl FromStr for Language {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Ok(Self(text.into()))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

text_type!(Language, "language");

impl Catalogue {
    /// The language in which manifests are written.
    pub fn source_language(&self) -> Language {
        let named = self.settings().and_then(|(_, settings)| settings.source_language.clone());
        named.unwrap_or_else(Language::english)
    }

    /// The settings' languages, but for the source language.
    pub fn target_languages(&self) -> Vec<Language> {
        let source = self.source_language();
        let declared = self.settings().into_iter().flat_map(|(_, settings)| &settings.languages);
        let mut targets = Vec::new();
        for language in declared {
            if *language != source && !targets.contains(language) {
                targets.push(language.clone());
            }
        }
        targets
    }
}
