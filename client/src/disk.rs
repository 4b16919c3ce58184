//! The last good snapshot, as a file: its signatures on one line, its ETag on the next, and its bytes.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::Held;

/// Replaces a file so that a reader, or a crash, finds all of the old or all of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        let why = format!("there is no folder {}", folder.display());
        return Err(io::Error::new(ErrorKind::NotFound, why));
    }
    let mut draft = tempfile::Builder::new();
    // As any new file's, so that a game server that runs as another user can read it.
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = draft.tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

pub fn save(path: &Path, held: &Held) -> io::Result<()> {
    write_atomically(
        path,
        &[format!("{}\n{}\n", held.signatures, held.etag).as_bytes(), &held.bytes].concat(),
    )
}

/// Its signatures, its ETag and its bytes, none of them to be trusted yet.
pub fn load(path: &Path) -> io::Result<Option<[String; 3]>> {
    let text = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read?,
    };
    let mut parts = text.splitn(3, '\n');
    Ok(Some(std::array::from_fn(|_| parts.next().unwrap_or_default().into())))
}
