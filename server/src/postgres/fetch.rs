//! Fetches Postgres on a machine that has none: `apt-get` downloads the distribution's signed packages,
//! and they are unpacked into a cache. Nothing is installed system-wide, so this does not need root.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::account::is_root;
use super::programs::{bins_in, output};

/// The folder in a cache that the packages are unpacked into.
const UNPACKED: &str = "debian";

/// Where fetched programs are stored.
pub struct Cache {
    /// In order of preference.
    folders: Vec<PathBuf>,
}

impl Cache {
    /// A service has no home that it may write to, so the last resort is in its `data` folder.
    pub fn of(data: &Path) -> Self {
        let usual = match is_root() {
            // Not in root's home, which the user that Postgres runs as cannot enter.
            true => Some("/var/cache/almanac".into()),
            false => directories::BaseDirs::new().map(|home| home.cache_dir().join("almanac")),
        };
        Self { folders: usual.into_iter().chain([data.join("cache")]).collect() }
    }

    /// The folders of programs that earlier starts fetched.
    pub fn programs(&self) -> Vec<PathBuf> {
        let in_one = |cache: &PathBuf| {
            [
                // Version 0.1.0 could fetch conda's builds, and the data that they made must still open.
                bins_in(cache, "conda-"),
                bins_in(&cache.join(UNPACKED).join("usr/lib/postgresql"), ""),
            ]
        };
        self.folders.iter().flat_map(in_one).flatten().collect()
    }

    fn first_writable(&self) -> Option<&PathBuf> {
        self.folders
            .iter()
            .find(|cache| fs::create_dir_all(cache).is_ok() && tempfile::tempfile_in(cache).is_ok())
    }

    /// Fetches version `major`, or the distribution's usual one, if this machine has `apt-get`. A failure
    /// is only printed: the caller then finds no programs, and tells the user how to install them.
    pub fn fetch(&self, major: Option<u32>) {
        if output(Command::new("apt-get").arg("--version")).is_err() {
            return;
        }
        let Some(cache) = self.first_writable() else { return };
        let wanted = major.map_or("Postgres".into(), |major| format!("Postgres {major}"));
        eprintln!("No {wanted} is installed. Fetching it with apt-get into {}.", cache.display());
        if let Err(error) = download_and_unpack(cache, major) {
            eprintln!("That did not work: {error:#}");
        }
    }
}

/// The library path for the programs in `folder`, if they were unpacked into a cache.
pub fn libraries_of(folder: &Path) -> Option<OsString> {
    let root = folder.ancestors().find(|ancestor| ancestor.ends_with(UNPACKED))?;
    let triplet = format!("{}-linux-gnu", env::consts::ARCH);
    env::join_paths(["usr/lib", "lib"].map(|lib| root.join(lib).join(&triplet))).ok()
}

/// Unpacks the server's package into `cache`, with the libraries that it needs and the system lacks.
fn download_and_unpack(cache: &Path, major: Option<u32>) -> Result<()> {
    let scratch = tempfile::tempdir_in(cache)?;
    fs::create_dir_all(scratch.path().join("lists/partial"))?;
    // Package lists of its own, since the system's may be missing and only root can update them.
    let apt = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.current_dir(&scratch).env("LC_ALL", "C");
        command.arg(format!("-oDir::State::Lists={}/lists", scratch.path().display()));
        command.arg(format!("-oDir::Cache={}", scratch.path().display()));
        output(command.args(arguments))
    };
    apt("apt-get", &["update"])?;
    let server = match major {
        Some(major) => format!("postgresql-{major}"),
        None => (apt("apt-cache", &["depends", "postgresql"])?.split_whitespace())
            .find(|word| word.starts_with("postgresql-"))
            .context("apt knows of no postgresql package")?
            .into(),
    };
    let plan = apt("apt-get", &["install", "--simulate", "--no-install-recommends", &server])?;
    let lacking = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
    // LLVM is most of the download, and only the JIT uses it.
    let libraries =
        lacking.filter(|package| package.starts_with("lib") && !package.starts_with("libllvm"));
    apt("apt-get", &["download", &server].into_iter().chain(libraries).collect::<Vec<_>>())?;
    for file in fs::read_dir(&scratch)? {
        let file = file?.path();
        if file.extension().is_some_and(|extension| extension == "deb") {
            output(Command::new("dpkg-deb").arg("--extract").arg(file).arg(cache.join(UNPACKED)))?;
        }
    }
    Ok(())
}

#[test]
fn a_service_that_cannot_write_to_its_usual_cache_fetches_into_its_data_folder() {
    let data = tempfile::tempdir().unwrap();
    let mut cache = Cache::of(data.path());
    cache.folders[0] = "/dev/null/almanac".into();
    assert_eq!(cache.first_writable(), Some(&data.path().join("cache")));
}

#[test]
fn programs_that_any_version_fetched_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let fetched =
        ["conda-17/bin", "debian/usr/lib/postgresql/15/bin"].map(|bin| folder.path().join(bin));
    for bin in &fetched {
        fs::create_dir_all(bin).unwrap();
    }
    assert_eq!(Cache { folders: vec![folder.path().into()] }.programs(), fetched);
}
