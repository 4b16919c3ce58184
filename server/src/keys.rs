//! The two signing keys, which all nodes of an installation share through one folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ed25519_dalek::SigningKey;
use events::Hash;
use events::checkpoint::{SnapshotKey, VerifierKey};
use events::event::LogStarted;

use crate::secret::random_bytes;

const FILES: [&str; 2] = ["log.key", "snapshot.key"];

pub struct Keys {
    /// Signs checkpoints.
    pub log: SigningKey,
    /// Signs snapshots.
    pub snapshot: SigningKey,
}

impl Keys {
    /// For a new log: reads the keys in `folder`, making those that it lacks.
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || -> std::io::Result<()> {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            for file in FILES.map(|name| folder.join(name)).iter().filter(|file| !file.exists()) {
                let mut draft = tempfile::NamedTempFile::new_in(folder)?;
                writeln!(draft, "{}", Hash(random_bytes()))?;
                draft.as_file().sync_all()?;
                match draft.persist_noclobber(file) {
                    // Another node is starting with the same folder, and was first.
                    Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => {}
                    other => drop(other?),
                }
                fs::File::open(folder)?.sync_all()?;
            }
            Ok(())
        };
        create().with_context(|| format!("could not create keys in {}", folder.display()))?;
        Self::read(folder)
    }

    /// For a log that exists: reads the keys in `folder`, which must be the ones that it records.
    pub fn of_log(log: &LogStarted, folder: &Path) -> Result<Self> {
        let remedy = "Every node needs the keys that the log was started with: name their folder \
                      with --keys";
        let keys = Self::read(folder).context(remedy)?;
        ensure!(
            keys.identity(log.demo) == *log,
            "the keys in {} are not this log's, whose verifier key is {}. {remedy}",
            folder.display(),
            log.log_key,
        );
        Ok(keys)
    }

    /// The event that starts a log with these keys.
    pub fn identity(&self, demo: bool) -> LogStarted {
        let log_key = VerifierKey::of(&self.log);
        LogStarted { log_key, snapshot_key: SnapshotKey::of(&self.snapshot), demo }
    }

    fn read(folder: &Path) -> Result<Self> {
        let [log, snapshot] = FILES.map(|name| {
            let file = folder.join(name);
            let text = fs::read_to_string(&file);
            let text = text.with_context(|| format!("could not read {}", file.display()))?;
            // The parser's own message would quote the key.
            let seed = text.trim().parse::<Hash>().ok();
            let seed =
                seed.with_context(|| format!("{} is not 32 bytes in base64", file.display()));
            seed.map(|Hash(seed)| SigningKey::from_bytes(&seed))
        });
        Ok(Self { log: log?, snapshot: snapshot? })
    }
}
