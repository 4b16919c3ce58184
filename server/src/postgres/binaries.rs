//! Finds Postgres's programs on this machine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::account::Account;
use super::fetch;

/// The oldest major version that Almanac's SQL runs on.
const OLDEST: u32 = 14;

/// A folder that holds `postgres` and `initdb`.
#[derive(Clone)]
pub struct Binaries {
    folder: PathBuf,
    major: u32,
    account: Account,
}

impl Binaries {
    /// Looks in `named` if the user gave it, and otherwise wherever Postgres gets installed, and
    /// last of all fetches one. Data that exists can only be opened by its own `major` version.
    pub fn find(named: Option<&Path>, major: Option<u32>, account: &Account) -> Result<Self> {
        let wanted = major.map_or(format!("{OLDEST} or later"), |major| major.to_string());
        let best = |folders: Vec<PathBuf>| {
            let found = folders.iter().filter_map(|folder| Self::at(folder, account));
            let fits = |it: &Self| major.map_or(it.major >= OLDEST, |major| it.major == major);
            found.filter(fits).max_by_key(|it| it.major)
        };
        if let Some(named) = named {
            return best(vec![named.into(), named.join("bin")]).with_context(|| {
                format!(
                    "{} holds no working postgres and initdb of version {wanted}",
                    named.display()
                )
            });
        }
        let found = best(installed()).or_else(|| best(fetch::fetched())).or_else(|| {
            fetch::fetch(major);
            best(fetch::fetched())
        });
        found.with_context(|| {
            format!(
                "Almanac needs Postgres {wanted}, and found none. Install it (`apt-get install \
                 postgresql`, `dnf install postgresql-server` or `brew install postgresql@17`), \
                 name its folder with --postgres-bin, or set DATABASE_URL"
            )
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.account.command(self.folder.join(program));
        if let Some(libraries) = fetch::libraries_of(&self.folder) {
            command.env("LD_LIBRARY_PATH", libraries);
        }
        command
    }

    /// Asks as the account that will run it, which may not reach a folder that we can.
    fn at(folder: &Path, account: &Account) -> Option<Self> {
        let folder = folder.join("postgres").canonicalize().ok()?.parent()?.to_owned();
        let unasked = Self { folder, major: 0, account: account.clone() };
        let said =
            String::from_utf8(unasked.command("initdb").arg("--version").output().ok()?.stdout);
        // "initdb (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)"
        let said = said.ok()?;
        let mut numbers = said.split(|c: char| !c.is_ascii_digit());
        Some(Self { major: numbers.find_map(|number| number.parse().ok())?, ..unasked })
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

/// The `bin` of each folder in `parent` whose name starts with `prefix`.
pub(super) fn bins_in(parent: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    named.map(|entry| entry.path().join("bin")).collect()
}
