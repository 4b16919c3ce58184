//! Where a command finds its data.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use nix::unistd::{Uid, User};
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;
use tokio::runtime::Handle;

use crate::log::copy::COPIES;
use crate::postgres::{self, Private};

#[derive(Args)]
pub struct Storage {
    /// The folder for the keys, this node's copy of the log and the private Postgres [default: your platform's data folder, or
    /// /var/lib/almanac as root. The demo has its own beside it]
    #[arg(long, env = "ALMANAC_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder of the signing keys, which all nodes share [default: keys in the data folder]
    #[arg(long, env = "ALMANAC_KEYS", value_name = "DIR")]
    keys: Option<PathBuf>,
    /// Your own Postgres. Without it, Almanac runs a private one in the data folder
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The folder of `postgres` and `initdb` for the private Postgres, if it is not found
    #[arg(long, env = "ALMANAC_POSTGRES_BIN", value_name = "DIR")]
    postgres_bin: Option<PathBuf>,
}

impl Storage {
    pub fn folder(&self, is_demo: bool) -> Result<PathBuf> {
        let name = if is_demo { "almanac-demo" } else { "almanac" };
        let usual = || match postgres::is_root() {
            true => Some(Path::new("/var/lib").join(name)),
            false => Some(directories::BaseDirs::new()?.data_local_dir().join(name)),
        };
        let folder = self.data.clone().or_else(usual);
        let folder = folder.context("there is no home folder; name one with --data")?;
        if postgres::is_root() {
            require_that_root_runs_it(&folder)?;
        }
        Ok(folder)
    }

    pub fn keys(&self, is_demo: bool) -> Result<PathBuf> {
        self.keys.clone().map_or_else(|| Ok(self.folder(is_demo)?.join("keys")), Ok)
    }

    /// How to reach Postgres, with the private one if that is what it is.
    pub async fn open(&self, folder: &Path) -> Result<(PgConnectOptions, Option<Private>)> {
        if let Some(url) = self.url() {
            return Ok((postgres::options_of(url)?, None));
        }
        let private = Private::start(folder, self.postgres_bin.as_deref()).await?;
        Ok((private.options(), Some(private)))
    }

    /// A database that must exist, beside a running server or without one.
    pub async fn open_existing(&self) -> Result<(PgPool, Closer)> {
        let folder = self.folder(false)?;
        let exists = self.url().is_some() || folder.join("postgres").exists();
        ensure!(
            exists,
            "{} holds no database; name it with --data or DATABASE_URL",
            folder.display()
        );
        let (options, private) = match postgres::running_in(&folder) {
            Some(options) if self.url().is_none() => (options, None),
            _ => self.open(&folder).await?,
        };
        connect(options, private).await
    }

    fn url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }
}

pub async fn connect(
    options: PgConnectOptions,
    private: Option<Private>,
) -> Result<(PgPool, Closer)> {
    let pool = postgres::connect(options, 2).await?;
    Ok((pool.clone(), Closer { pool, _private: private }))
}

/// Closes a command's connections before its private Postgres stops, or they would log an error.
pub struct Closer {
    pool: PgPool,
    _private: Option<Private>,
}

impl Drop for Closer {
    fn drop(&mut self) {
        let closing = tokio::time::timeout(Duration::from_secs(2), self.pool.close());
        let _ = tokio::task::block_in_place(|| Handle::current().block_on(closing));
    }
}

/// A node could not read the keys or the database that `sudo almanac` would leave in its folder.
fn require_that_root_runs_it(folder: &Path) -> Result<()> {
    let runner = folder.join(COPIES).metadata().map(|metadata| Uid::from_raw(metadata.uid()));
    let Some(runner) = runner.ok().filter(|uid| !uid.is_root()) else { return Ok(()) };
    let name = User::from_uid(runner).ok().flatten().map_or(runner.to_string(), |user| user.name);
    bail!(
        "the user {name} runs Almanac in {}, and could not read what root writes there; run this as that user",
        folder.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn root_is_kept_out_of_a_folder_once_another_user_has_run_a_node_there() {
        let folder = tempfile::tempdir().unwrap();
        require_that_root_runs_it(folder.path()).unwrap();
        let copies = folder.path().join(COPIES);
        std::fs::create_dir(&copies).unwrap();
        std::os::unix::fs::chown(copies, postgres::is_root().then_some(1), None).unwrap();
        let refusal = require_that_root_runs_it(folder.path()).unwrap_err().to_string();
        assert!(refusal.ends_with("run this as that user"), "{refusal}");
    }
}
