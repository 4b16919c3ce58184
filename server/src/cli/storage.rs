//! Where a command finds its data.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;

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
        self.data.clone().or_else(usual).context("there is no home folder; name one with --data")
    }

    pub fn keys(&self, is_demo: bool) -> Result<PathBuf> {
        self.keys.clone().map_or_else(|| Ok(self.folder(is_demo)?.join("keys")), Ok)
    }

    /// How to reach Postgres, with the private one if that is what it is.
    pub async fn open(&self, folder: &Path) -> Result<(PgConnectOptions, Option<Private>)> {
        if let Some(url) = self.url() {
            let example = "DATABASE_URL is not like postgres://user:password@host/database";
            ensure!(url.starts_with("postgres"), example);
            return Ok((url.parse().context(example)?, None));
        }
        let private = Private::start(folder, self.postgres_bin.as_deref()).await?;
        Ok((private.options(), Some(private)))
    }

    /// A database that must exist, beside a running server or without one.
    pub async fn open_existing(&self) -> Result<(PgPool, Option<Private>)> {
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
        Ok((postgres::connect(options, 2).await?, private))
    }

    fn url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }
}
