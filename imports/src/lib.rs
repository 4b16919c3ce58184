//! Bytes in, manifests or ledger lines out, and back. Nothing is misread in silence: what is ambiguous is asked,
//! what cannot be read is listed with its place in the file, and the rest goes on.

use api::ImportOptions;
use manifests::Catalogue;

mod archive;
pub mod calendar;
mod codes;
pub mod files;
mod ids;
mod import;
pub mod limits;
mod notes;
pub mod outcomes;
mod path;
mod players;
pub mod plugins;
mod precedents;
mod preview;
pub mod reports;
pub mod sheet;
pub mod table;
mod text;
pub mod translations;
mod values;

pub use import::{Import, Taken, are_all_among};
pub use precedents::{Layout, Precedents, Sources};

/// Why nothing can be taken from a file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Malformed(String),
    /// The file exceeds one of the [`limits`].
    #[error("{0}; split it")]
    TooLarge(String),
}

impl<T: Into<String>> From<T> for Unreadable {
    fn from(why: T) -> Self {
        Self::Malformed(why.into())
    }
}

/// Reads a file, with no memory of earlier imports.
pub fn read(
    file: &[u8],
    options: &ImportOptions,
    published: &Catalogue,
) -> Result<Import, Unreadable> {
    read_after(&Precedents::default(), file, options, published)
}

/// Reads a file with what earlier imports left in `precedents`. A manifest that is imported again
/// keeps those fields of its `published` version that the file does not mention.
pub fn read_after(
    precedents: &Precedents,
    file: &[u8],
    options: &ImportOptions,
    published: &Catalogue,
) -> Result<Import, Unreadable> {
    let mut import = by_format(precedents, file, options, published)?;
    let refs = import.refs();
    let sources =
        precedents.sources.get(&import.family).filter(|_| import.family != players::FAMILY);
    let dropped = sources.map(|sources| sources.dropped_from(&refs));
    let is_unread = |text: &str| import.unread.contains(&text.to_lowercase());
    let gone = dropped.into_iter().flatten().filter_map(|reference| published.get(reference));
    let gone = gone.filter(|manifest| {
        !is_unread(&manifest.name) && !is_unread(manifest.reference.id.as_str())
    });
    import.gone = gone.cloned().collect();
    Ok(import)
}

/// Detects a file's format from its content, and reads it.
fn by_format(
    precedents: &Precedents,
    file: &[u8],
    options: &ImportOptions,
    published: &Catalogue,
) -> Result<Import, Unreadable> {
    if let Some(tree) = plugins::Tree::uploaded(file, options.filename.as_deref())? {
        return tree.read(published);
    }
    if calendar::is_calendar(file, options) {
        return calendar::read(file, options, published)?.unless_too_large();
    }
    if let Some(import) = players::read_json(file, options, published)? {
        return import.unless_too_large();
    }
    let table = table::read(file, options)?;
    let import = match files::in_table(&table, file, published) {
        Some(import) => import,
        None if players::are_in(&table, options) => players::read(&table, options, published)?,
        None => sheet::read(&table, options, published, precedents)?,
    };
    import.unless_too_large()
}
