//! `almanac keys`: rotating the snapshot key.

use anyhow::{Result, ensure};
use clap::Subcommand;
use events::{Command, store};

use super::report::print;
use super::storage::Storage;
use crate::app::FeatureRows;
use crate::log::keys::{self, Keys};
use crate::log::{self, history};

#[derive(Subcommand)]
pub enum Rotation {
    /// Makes a key that signs beside the present ones.
    Add(Storage),
    /// Ends a key's signing. Game servers that trust only that one then refuse new snapshots.
    Retire {
        /// As in GET /v1/keys
        id: String,
        /// Say that every node has the file of another key, and that every game server trusts that key
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        storage: Storage,
    },
}

impl Rotation {
    #[tokio::main]
    pub async fn run(self) -> Result<()> {
        let (Self::Add(storage) | Self::Retire { storage, .. }) = &self;
        let (pool, _closer) = storage.open_existing().await?;
        let folder = storage.keys(false)?;
        let state = history::present(&pool).await?;
        ensure!(!store::head(&pool).await?.awaits_acceptance, log::AWAITS_ACCEPTANCE);
        // A new key in the wrong folder would reach no node.
        Keys::of_log(&state, &folder, true)?;
        let (command, said) = match self {
            Self::Add(_) => {
                let (key, file) = keys::generate(&folder)?;
                let said = format!(
                    "Added the snapshot key {}:{}\nCopy {} to the keys of every node, and have game servers trust it. Then retire the old one.",
                    key.id,
                    key.key,
                    file.display()
                );
                (Command::AddSnapshotKey(key), said)
            }
            Self::Retire { id, yes, .. } => {
                let ids: Vec<_> = state.snapshot_keys.iter().map(|key| &*key.id).collect();
                ensure!(
                    ids.contains(&&*id),
                    "no snapshot key {id:?} is in use; those in use are {}",
                    manifests::listed(&ids, "and")
                );
                ensure!(
                    yes || ids.len() == 1,
                    "a game server that trusts only {id} would get no more releases or stops. Once all trust another key, \
                     and every node has its file, run this again with --yes"
                );
                let said = format!("Retired the snapshot key {id}. Its file can be deleted.");
                (Command::RetireSnapshotKey { id }, said)
            }
        };
        log::execute_once(&pool, &FeatureRows, state, vec![command]).await?;
        Ok(print(said)?)
    }
}
