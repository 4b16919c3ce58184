//! The languages of a game: how far each is translated, its texts, and its files for translators.

use manifests::Language;

mod adding;
mod coverage;
mod files;
mod page;
mod texts;

pub use page::LanguagesPage;

/// The languages that are offered by name. Any other is typed as its tag.
const NAMES: &str = "ar Arabic,zh-Hans Chinese (Simplified),zh-Hant Chinese (Traditional),cs Czech,\
    da Danish,nl Dutch,en English,fi Finnish,fr French,de German,el Greek,he Hebrew,hi Hindi,\
    hu Hungarian,id Indonesian,it Italian,ja Japanese,ko Korean,nb Norwegian,pl Polish,pt Portuguese,\
    pt-BR Portuguese (Brazil),ro Romanian,ru Russian,es Spanish,es-419 Spanish (Latin America),\
    sv Swedish,th Thai,tr Turkish,uk Ukrainian,vi Vietnamese";

/// Each tag, with its language's name.
fn named_languages() -> impl Iterator<Item = (&'static str, &'static str)> {
    NAMES.split(',').filter_map(|entry| entry.split_once(' '))
}

/// "German" for `de`. A language with no name here goes by its tag.
pub fn language_name(language: &Language) -> String {
    let tag = language.as_str();
    named_languages().find(|(own, _)| *own == tag).map_or(tag, |(_, name)| name).into()
}
