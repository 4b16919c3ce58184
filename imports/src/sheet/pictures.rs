//! Reads a cell that names an uploaded picture.

use manifests::Digest;

use super::columns::Found;

/// The hash in the cell, be it alone or at the end of the address that the console shows it at.
pub fn hash(found: Found) -> Result<String, String> {
    let text = found.text();
    let written = text.rsplit_once("/artwork/").map_or(text, |(_, hash)| hash);
    written.parse::<Digest>().map(|_| written.to_owned()).map_err(|_| {
        format!(
            "{found} is not a picture's hash, and an import fetches no files; leave this column out \
             and choose the picture in the form, or upload it and give its SHA-256 here"
        )
    })
}
