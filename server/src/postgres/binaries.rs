//! Finds Postgres's programs on this machine.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::account::Account;
use super::fetch::{self, Cache};
use super::programs::{bins_in, output};
use super::saved_copy;

/// The oldest major version that Almanac's SQL runs on.
const OLDEST: u32 = 14;

/// No Postgres of the version that is needed can be found or fetched.
#[derive(Debug, thiserror::Error)]
pub enum NoPrograms {
    #[error(
        "Almanac needs Postgres {OLDEST} or later, and found none. Install it (`apt-get install \
         postgresql`, `dnf install postgresql-server` or `brew install postgresql@17`), name its \
         folder with --postgres-bin, or set DATABASE_URL"
    )]
    ForNewData,
    #[error(
        "the data was made by Postgres {0}, which no other major version can open, and none was \
         found. The data is unharmed. Install Postgres {0} beside the one that you have. If it is in \
         an unusual place, name its folder with --postgres-bin"
    )]
    ForDataOf(u32),
    #[error("{} holds no working postgres and initdb of version {wanted}", folder.display())]
    InNamedFolder { folder: PathBuf, wanted: String },
}

/// A folder that holds `postgres`, and for new data, `initdb`.
#[derive(Clone)]
pub struct Binaries {
    folder: PathBuf,
    /// `LD_LIBRARY_PATH`, for a fetched or saved Postgres whose libraries the system does not have.
    library_path: Option<OsString>,
    account: Account,
}

impl Binaries {
    /// Looks in `named` if the user gave it, and otherwise wherever Postgres gets installed. Data that
    /// exists can only be opened by its own `major` version, so the copy that is saved in `data` comes
    /// next. If there is none of those, it fetches Postgres.
    pub fn find(
        named: Option<&Path>,
        major: Option<u32>,
        data: &Path,
        account: &Account,
    ) -> Result<Self, NoPrograms> {
        let program = if major.is_some() { "postgres" } else { "initdb" };
        let best = |candidates: Vec<Self>| {
            let versions =
                candidates.into_iter().filter_map(|found| Some((found.major(program)?, found)));
            let fitting = versions
                .filter(|(found, _)| major.map_or(*found >= OLDEST, |major| *found == major));
            fitting.max_by_key(|(major, _)| *major).map(|(_, binaries)| binaries)
        };
        let best_in = |folders: Vec<PathBuf>| {
            best(folders.iter().filter_map(|folder| Self::at(folder, account)).collect())
        };
        let saved = || {
            let (folder, libraries) = saved_copy::find(data)?;
            best(vec![Self {
                folder,
                library_path: Some(libraries.into()),
                account: account.clone(),
            }])
        };
        if let Some(named) = named {
            let wanted = major.map_or(format!("{OLDEST} or later"), |major| major.to_string());
            let found = best_in(vec![named.into(), named.join("bin")]).or_else(saved);
            return found.ok_or(NoPrograms::InNamedFolder { folder: named.into(), wanted });
        }
        let cache = Cache::of(data);
        let found = best_in(installed())
            .or_else(|| best_in(cache.programs()))
            .or_else(saved)
            .or_else(|| {
                cache.fetch(major);
                best_in(cache.programs())
            });
        found.ok_or(major.map_or(NoPrograms::ForNewData, NoPrograms::ForDataOf))
    }

    pub fn path_of(&self, program: &str) -> PathBuf {
        self.folder.join(program)
    }

    /// A command that runs one of Postgres's programs.
    pub fn command(&self, program: &str) -> Command {
        self.command_as_postgres(self.path_of(program))
    }

    /// A command that runs any program under Postgres's account, and with its libraries.
    pub fn command_as_postgres(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.account.command(program);
        command.envs(self.library_path.iter().map(|path| ("LD_LIBRARY_PATH", path)));
        command
    }

    fn at(folder: &Path, account: &Account) -> Option<Self> {
        let folder = folder.join("postgres").canonicalize().ok()?.parent()?.to_owned();
        Some(Self { library_path: fetch::libraries_of(&folder), folder, account: account.clone() })
    }

    /// The major version of `program`. It is run under Postgres's account, which may be unable to enter
    /// a folder that this process can.
    fn major(&self, program: &str) -> Option<u32> {
        // "initdb (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)"
        let said = output(self.command(program).arg("--version")).ok()?;
        said.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
    }
}

/// PATH, and the folders of Debian, Red Hat and Homebrew.
fn installed() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let versioned = [
        ("/usr/lib/postgresql", ""),
        ("/usr", "pgsql-"),
        ("/opt/homebrew/opt", "postgresql"),
        ("/usr/local/opt", "postgresql"),
    ];
    let versioned =
        versioned.into_iter().flat_map(|(parent, prefix)| bins_in(parent.as_ref(), prefix));
    env::split_paths(&path).chain(versioned).collect()
}
