//! One language on its way out to translators and back, as XLIFF or as a table.

use api::TranslationOptions;
use manifests::{Catalogue, Language, listed};

use crate::Unreadable;
use crate::import::excerpt;

mod merge;
mod standing;
mod table;
mod xliff;

pub use merge::{Merged, merge};
pub use standing::{coverage, listing};
pub use table::table_of;
pub use xliff::xliff_of;

/// The texts that one file may have.
pub const MOST_UNITS: usize = crate::limits::ROWS;

/// What came back from a translator.
#[derive(Debug, Default)]
pub struct Returned {
    /// The languages that the file says it is in, as it spells them.
    pub languages: Vec<String>,
    pub units: Vec<Unit>,
}

/// One text of a file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Unit {
    /// Where it is in the file, in words.
    pub place: String,
    /// The ref, `#` and the key.
    pub id: String,
    /// The source that was translated, if the file has it.
    pub source: Option<String>,
    pub target: String,
    pub progress: Progress,
    /// Whether line breaks in the target may be only the layout of the file.
    pub may_be_wrapped: bool,
    /// Why the target cannot be read.
    pub fault: Option<&'static str>,
}

/// What a file says of the work on a text, in the order of how far it has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    NotStarted,
    #[default]
    Unsure,
    Done,
}

impl Progress {
    /// Reads a state of XLIFF 1.2 or 2.0, of a tool's own, or of our tables.
    fn of(state: &str) -> Self {
        match &*state.trim().to_lowercase() {
            "new" | "needs-translation" | "initial" | "notstarted" | "missing" => Self::NotStarted,
            "translated"
            | "reviewed"
            | "final"
            | "signed-off"
            | "confirmed"
            | "ok"
            | "approvedtranslation"
            | "approvedsignoff" => Self::Done,
            _ => Self::Unsure,
        }
    }
}

/// Reads XLIFF or a table, and tells which by the content. `source` is the game's source language.
pub fn read(
    file: &[u8],
    options: &TranslationOptions,
    source: &Language,
) -> Result<Returned, Unreadable> {
    let returned =
        if xliff::is_xml(file) { xliff::read(file)? } else { table::read(file, options, source)? };
    if returned.units.is_empty() { Err("this file holds no texts".into()) } else { Ok(returned) }
}

impl Returned {
    /// The language to merge into: the one that is `asked` for, or else the game's own that the file names.
    pub fn language(
        &self,
        asked: Option<&Language>,
        catalogue: &Catalogue,
    ) -> Result<Language, Unreadable> {
        let declared = catalogue.target_languages();
        let language = match (asked, self.languages.first()) {
            (Some(asked), _) => spelt_as_declared(asked, catalogue),
            (None, None) => return Err("this file does not say its language; choose one".into()),
            (None, Some(named)) => {
                let fitting = declared.iter().filter(|own| fits(named, own, &declared));
                match fitting.collect::<Vec<_>>()[..] {
                    [only] => only.clone(),
                    [] => {
                        let named = excerpt(named);
                        let why =
                            format!("this file is in {named}, which the settings do not list");
                        return Err(format!("{why}; add it, or choose a language").into());
                    }
                    ref several => {
                        let choices = listed(several, "or");
                        return Err(format!("this file may be in {choices}; choose one").into());
                    }
                }
            }
        };
        if language.as_str().eq_ignore_ascii_case(catalogue.source_language().as_str()) {
            return Err(format!("{language} is the source language; choose another").into());
        }
        match self.languages.iter().find(|named| !fits(named, &language, &declared)) {
            Some(other) => {
                Err(format!("this file is in {}, and not in {language}", excerpt(other)).into())
            }
            None => Ok(language),
        }
    }
}

/// `language` in the case that the settings have it in, if they have it.
pub fn spelt_as_declared(language: &Language, catalogue: &Catalogue) -> Language {
    let mut declared = catalogue.target_languages().into_iter();
    let same = declared.find(|own| own.as_str().eq_ignore_ascii_case(language.as_str()));
    same.unwrap_or_else(|| language.clone())
}

/// Whether a file in `named` can be meant for `language`. Tools make `de-DE` of `de`, but a file in
/// `pt-BR` is not for `pt` in a game that has both.
fn fits(named: &str, language: &Language, declared: &[Language]) -> bool {
    let Ok(named) = named.parse().map(|named: Language| named.in_full()) else { return false };
    let own = language.in_full();
    if declared.iter().any(|other| other.in_full() == named) {
        return own == named;
    }
    named.is_served_by(own.as_str()) || own.is_served_by(named.as_str())
}

/// What a translator is told of a text.
fn context(text: &api::TextView) -> String {
    let kind = text.reference.kind.label();
    let about = text.about.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{kind} “{}”: {}. {about}", text.name, text.label).trim_end().into()
}
