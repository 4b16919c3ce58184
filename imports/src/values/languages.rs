//! The languages that a heading may name. A path such as `translations.cy.name` reaches any other.

use super::key;

/// Language tags, each with its names as `key` normalises them.
const LANGUAGES: [(&str, &str); 34] = [
    ("ar", "arabic"),
    ("bg", "bulgarian"),
    ("cs", "czech"),
    ("da", "danish"),
    ("de", "german deutsch"),
    ("el", "greek"),
    ("en", "english"),
    ("es", "spanish espanol"),
    ("es-419", "spanishlatinamerica spanishlatam latinamericanspanish latamspanish"),
    ("fi", "finnish"),
    ("fr", "french francais"),
    ("he", "hebrew"),
    ("hi", "hindi"),
    ("hu", "hungarian"),
    ("id", "indonesian"),
    ("it", "italian italiano"),
    ("ja", "japanese jp jpn"),
    ("ko", "korean kr kor"),
    ("ms", "malay"),
    ("nb", "norwegian"),
    ("nl", "dutch"),
    ("pl", "polish"),
    ("pt", "portuguese portugues"),
    ("pt-BR", "portuguesebrazil portuguesebrazilian brazilianportuguese"),
    ("ro", "romanian"),
    ("ru", "russian"),
    ("sv", "swedish"),
    ("th", "thai"),
    ("tr", "turkish"),
    ("uk", "ukrainian"),
    ("vi", "vietnamese"),
    ("zh", "chinese cn"),
    ("zh-Hans", "chs simplifiedchinese chinesesimplified"),
    ("zh-Hant", "cht traditionalchinese chinesetraditional"),
];

/// The tag of a language's name, such as `French`.
pub fn named(text: &str) -> Option<&'static str> {
    let word = key(text);
    let found = LANGUAGES.into_iter().find(|(_, names)| names.split(' ').any(|name| name == word));
    found.map(|(tag, _)| tag)
}

/// The tag of `French`, `FR` or `pt_br`, in its usual case.
pub fn tag(text: &str) -> Option<String> {
    if let Some(tag) = named(text) {
        return Some(tag.into());
    }
    let lower = text.to_ascii_lowercase();
    let (language, variant) = lower.split_once(['-', '_']).unwrap_or((&lower, ""));
    // By themselves, these more often mean an id, a country and milliseconds.
    let is_misleading = ["id", "uk", "ms"].contains(&&*lower);
    let is_listed = LANGUAGES.iter().any(|(tag, _)| *tag == language) && !is_misleading;
    let variant = match variant {
        _ if !is_listed => return None,
        "" => return Some(language.into()),
        "hans" => "Hans".into(),
        "hant" => "Hant".into(),
        "419" => variant.into(),
        _ if variant.len() == 2 && variant.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            variant.to_ascii_uppercase()
        }
        _ => return None,
    };
    Some(format!("{language}-{variant}"))
}
