//! The two signing keys, which all nodes of an installation share through one folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ed25519_dalek::SigningKey;
use events::Hash;
use events::checkpoint::{SnapshotKey, VerifierKey};
use events::event::LogStarted;

use crate::secret::random_bytes;

const FILES: [&str; 2] = ["log.key", "snapshot.key"];

pub struct Keys {
    pub identity: Arc<LogStarted>,
    /// Signs checkpoints. A delivery node has none.
    pub log: Option<SigningKey>,
    /// Signs snapshots.
    pub snapshot: SigningKey,
}

impl Keys {
    /// The event that starts a log with the keys in `folder`. It makes those that are not there.
    pub fn create(folder: &Path, demo: bool) -> Result<LogStarted> {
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
        let [log, snapshot] = FILES.map(|name| read(&folder.join(name)));
        Ok(LogStarted {
            log_key: VerifierKey::of(&log?),
            snapshot_key: SnapshotKey::of(&snapshot?),
            demo,
        })
    }

    /// For a log that exists: reads the keys in `folder`, which must be the ones that it records.
    pub fn of_log(identity: Arc<LogStarted>, folder: &Path, with_log_key: bool) -> Result<Self> {
        let remedy = "Every node needs the keys that the log was started with: name their folder \
                      with --keys";
        let [log, snapshot] = FILES.map(|name| folder.join(name));
        let log = with_log_key.then(|| read(&log)).transpose().context(remedy)?;
        let snapshot = read(&snapshot).context(remedy)?;
        ensure!(
            SnapshotKey::of(&snapshot) == identity.snapshot_key
                && log.as_ref().is_none_or(|it| VerifierKey::of(it) == identity.log_key),
            "the keys in {} are not this log's, whose verifier key is {}. {remedy}",
            folder.display(),
            identity.log_key,
        );
        Ok(Self { identity, log, snapshot })
    }
}

fn read(file: &Path) -> Result<SigningKey> {
    let text =
        fs::read_to_string(file).with_context(|| format!("could not read {}", file.display()))?;
    // The parser's own message would quote the key.
    let seed = text.trim().parse::<Hash>().ok();
    let Hash(seed) =
        seed.with_context(|| format!("{} is not 32 bytes in base64", file.display()))?;
    Ok(SigningKey::from_bytes(&seed))
}
