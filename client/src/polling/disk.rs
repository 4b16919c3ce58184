//! Keeps the last good snapshot in a file, and the stop messages that are ahead of it in another.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::core::stops::{Place, Stops, Verified};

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

/// The file's bytes, or None if there is no such file.
pub fn load(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(saved) => Ok(Some(saved)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// The stop messages that are ahead of the snapshot on disk. These can be more than the core's,
/// since the snapshot in memory can be newer. The file exists only while there are some.
pub struct StopsFile {
    path: PathBuf,
    stops: Stops,
    /// What the file holds, if that could be read and verified.
    written: Option<Vec<u8>>,
    /// A file that does not verify stays until its snapshot has been replaced, so that no start uses
    /// that snapshot without its stops.
    must_stay: bool,
}

impl StopsFile {
    pub fn path_beside(snapshot: &Path) -> PathBuf {
        snapshot.with_added_extension("stops")
    }

    pub fn new(path: PathBuf, stops: Stops, written: Option<Vec<u8>>) -> Self {
        Self { path, stops, must_stay: written.is_none(), written }
    }

    pub fn add(&mut self, message: Arc<Verified>) {
        // The core refuses a stale message too, and reports it.
        let _ = self.stops.add(message);
    }

    /// Notes that the snapshot on disk is now at `place`.
    pub fn catch_up(&mut self, place: Place) {
        self.stops.catch_up(place);
        self.must_stay = false;
    }

    /// Brings the file up to date, if it is not.
    pub fn save(&mut self) -> io::Result<()> {
        let wanted = self.stops.to_saved();
        if self.must_stay || self.written.as_ref() == Some(&wanted) {
            return Ok(());
        }
        if !wanted.is_empty() {
            write_atomically(&self.path, &wanted)?;
        } else if self.path.exists() {
            std::fs::remove_file(&self.path)?;
        }
        self.written = Some(wanted);
        Ok(())
    }
}
