//! Keeps the last good snapshot in a file.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::Signed;

/// Replaces a file so that a reader, or a crash, finds all of the old or all of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        let why = format!("there is no folder {}", folder.display());
        return Err(io::Error::new(ErrorKind::NotFound, why));
    }
    let mut draft = tempfile::Builder::new();
    // The permissions of any new file, so that a game server that runs as another user can read it.
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = draft.tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// The snapshot that was saved at `path`, or None if there is no such file.
pub fn load(path: &Path) -> io::Result<Option<Signed>> {
    match std::fs::read(path) {
        Ok(saved) => Ok(Some(Signed::from_saved(&saved))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
