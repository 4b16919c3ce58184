//! The texts that players read, and their translations.

use events::ChangeId;
use manifests::{Kind, Language, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The query of `GET E/languages`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverageQuery {
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

/// The answer of `GET E/languages`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// The language in which manifests are written.
    pub source: Language,
    /// The settings' languages in their order, and then any others that manifests have.
    pub languages: Vec<LanguageCoverage>,
    /// How many texts are under embargo. An export leaves them out unless it is asked for them.
    pub embargoed: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LanguageCoverage {
    pub language: Language,
    /// Whether the settings list it.
    pub declared: bool,
    pub total: TextCounts,
    /// The kinds that have any text.
    pub kinds: Vec<KindCoverage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KindCoverage {
    pub kind: Kind,
    pub counts: TextCounts,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TextCounts {
    pub translated: usize,
    pub stale: usize,
    pub missing: usize,
}

impl TextCounts {
    pub fn count(&mut self, state: TextState) {
        match state {
            TextState::Translated => self.translated += 1,
            TextState::Stale => self.stale += 1,
            TextState::Missing => self.missing += 1,
        }
    }

    pub fn all(self) -> usize {
        self.translated + self.stale + self.missing
    }
}

/// A translation is `stale` if its source has changed since it was made or confirmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TextState {
    Translated,
    Stale,
    Missing,
}

/// Which texts to list or export. `needed` is those that are stale or missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TextChoice {
    Translated,
    Stale,
    Missing,
    Needed,
}

impl TextChoice {
    pub fn includes(self, state: TextState) -> bool {
        match self {
            Self::Translated => state == TextState::Translated,
            Self::Stale => state == TextState::Stale,
            Self::Missing => state == TextState::Missing,
            Self::Needed => state != TextState::Translated,
        }
    }
}

/// Picks texts of one language, for `GET E/texts` and `GET E/translations`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TextFilter {
    #[schemars(length(max = 35))]
    pub language: Language,
    pub only: Option<TextChoice>,
    pub kind: Option<Kind>,
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// Text that the ref, the source or the translation has, in any case.
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

/// An item of `GET E/texts`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TextView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// The name of its manifest.
    pub name: String,
    /// Its path in the manifest, such as `name` or `spec/ranks/gold/name`.
    pub key: String,
    /// The key in words.
    pub label: String,
    /// What its schema says that it is. It may be empty.
    pub about: String,
    pub source: String,
    pub translation: Option<String>,
    pub state: TextState,
    /// The most characters that a translation may have.
    pub longest: Option<usize>,
    pub embargoed: bool,
}

/// `POST E/texts`: writes one translation. Sending a stale one unchanged confirms that it is still right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TextEdit {
    #[schemars(length(max = 35))]
    pub language: Language,
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub key: String,
    /// The source as the translator saw it. If it has changed since, the request is refused.
    pub source: String,
    #[schemars(length(min = 1))]
    pub translation: String,
    /// The open change to write to. Without one it is the caller's draft, which is opened if need be.
    pub change: Option<ChangeId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TranslationFormat {
    #[default]
    Xliff,
    Csv,
    Xlsx,
}

/// The query of `POST E/translations`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TranslationOptions {
    /// Without it, this is the one of the settings' languages that the file names.
    #[schemars(length(max = 35))]
    pub language: Option<Language>,
    /// Only says what the file would do.
    pub preview: Option<bool>,
    /// The open change to write to. Without one it is the caller's draft, which is opened if need be.
    pub change: Option<ChangeId>,
    /// Of a workbook.
    pub sheet: Option<String>,
    /// Of a table in text that is not Unicode, such as `shift_jis`.
    pub encoding: Option<String>,
}

/// What a file of translations, or one translation, does. Each of its texts is in one count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TranslationReport {
    pub language: Language,
    /// The change that holds the translations. Null for a preview, and if nothing had to be written.
    pub change: Option<ChangeId>,
    pub added: usize,
    pub changed: usize,
    /// Stale translations that the file says are still right.
    pub confirmed: usize,
    /// Those that come in stale, since their source changed while the file was away.
    pub stale: usize,
    pub unchanged: usize,
    /// Those that the file leaves untranslated. They delete nothing.
    pub empty: usize,
    pub refused: usize,
    /// The first 100 that are written.
    pub written: Vec<WrittenText>,
    /// The first 1,000 that are refused.
    pub problems: Vec<RefusedText>,
}

impl TranslationReport {
    /// How many texts are written.
    pub fn writes(&self) -> usize {
        self.added + self.changed + self.confirmed + self.stale
    }

    /// "3 new, 1 changed and 2 refused".
    pub fn in_words(&self) -> String {
        let counts = [
            (self.added, "new"),
            (self.changed, "changed"),
            (self.confirmed, "confirmed"),
            (self.stale, "stale on arrival"),
            (self.unchanged, "unchanged"),
            (self.empty, "left untranslated"),
            (self.refused, "refused"),
        ];
        let told = counts.into_iter().filter(|(count, _)| *count > 0);
        manifests::listed(told.map(|(count, word)| format!("{count} {word}")), "and")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WrittenText {
    /// The ref, `#` and the key.
    pub id: String,
    pub source: String,
    pub before: Option<String>,
    pub after: String,
    pub stale: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RefusedText {
    /// Where it is in the file, such as `row 7` or `unit 12`.
    pub place: String,
    pub id: String,
    pub message: String,
}
