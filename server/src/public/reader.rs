//! Which language a visitor reads.

use std::cmp::Reverse;
use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use manifests::{Catalogue, Language};

use super::words::{TRANSLATED_INTO, Words};
use crate::http::operation::Describe;

/// No browser sends more languages.
const MOST_WISHES: usize = 32;

/// The languages that a request asks for, best first: that of `?language=`, and then those of
/// `Accept-Language`. One that cannot be read is passed over, so a link never fails for it.
pub struct Reader(Vec<Language>);

impl<S: Sync> FromRequestParts<S> for Reader {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let accepted = parts.headers.get(header::ACCEPT_LANGUAGE).and_then(|own| own.to_str().ok());
        Ok(Self::new(parts.uri.query().unwrap_or_default(), accepted.unwrap_or_default()))
    }
}

impl Describe for Reader {}

impl Reader {
    fn new(query: &str, accepted: &str) -> Self {
        let named = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "language");
        let named = named.map(|(_, tag)| tag);
        let mut weighted: Vec<_> =
            accepted.split(',').take(MOST_WISHES).filter_map(weighed).collect();
        weighted.sort_by_key(|(_, weight)| Reverse(*weight));
        let tags = named.as_deref().into_iter().chain(weighted.iter().map(|(tag, _)| *tag));
        Self(tags.filter_map(|tag| tag.replace('_', "-").parse().ok()).collect())
    }

    /// The best of an environment's languages, or else its source language.
    pub fn words(&self, catalogue: &Catalogue) -> Words {
        self.among(catalogue.source_language(), catalogue.target_languages())
    }

    /// For a page that belongs to no environment, or must not show that it does.
    pub fn plain_words(&self) -> Words {
        let others = TRANSLATED_INTO.iter().filter_map(|tag| tag.parse().ok()).collect();
        self.among(Language::english(), others)
    }

    fn among(&self, source: Language, others: Vec<Language>) -> Words {
        let offered: Vec<_> = std::iter::once(source.clone()).chain(others).collect();
        let language = self.0.iter().find_map(|wish| closest(wish, &offered)).cloned();
        Words { language: language.unwrap_or(source), offered }
    }
}

/// A range of `Accept-Language` with its weight in thousandths. None if it is refused, as `q=0` does.
fn weighed(range: &str) -> Option<(&str, u16)> {
    let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
    let weight: f32 = weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok()?;
    (weight > 0.0 && weight <= 1.0).then_some((tag.trim(), (weight * 1000.0) as u16))
}

/// The language that is nearest to `wish`, even if it is another region of it: `pt-BR` does for `pt`.
fn closest<'a>(wish: &Language, offered: &'a [Language]) -> Option<&'a Language> {
    let wish = wish.in_full();
    let nearness = |own: &Language| {
        let own = own.in_full();
        let subtags = wish.as_str().split('-').zip(own.as_str().split('-'));
        let shared = subtags.take_while(|(wished, given)| wished == given).count();
        (shared, wish.is_served_by(own.as_str()))
    };
    offered.iter().filter(|own| nearness(own).0 > 0).min_by_key(|own| Reverse(nearness(own)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_comes_first_then_the_weights_then_the_source() {
        for (query, accepted, chosen) in [
            ("", "", "en"),
            ("", "fi, de;q=0.5, pt;q=0.8", "pt-BR"),
            ("", "de-AT,en;q=0.9", "de"),
            ("", "de;q=0, *;q=0.1", "en"),
            ("", "de;q=NaN, zh-TW;q=0.2", "zh-Hant"),
            ("", "zh-Hant-HK", "zh-Hant"),
            ("", "zh", "zh-Hans"),
            ("", "es-MX", "es-419"),
            ("", "es-ES", "es"),
            ("utm=1&language=PT_br", "de", "pt-BR"),
            ("language=%3Cb%3E", "de", "de"),
        ] {
            let others = ["de", "es", "es-419", "pt-BR", "zh-Hant", "zh-Hans"]
                .map(|tag| tag.parse().unwrap());
            let words = Reader::new(query, accepted).among(Language::english(), others.into());
            assert_eq!(words.language.as_str(), chosen, "{query} {accepted}");
        }
    }
}
