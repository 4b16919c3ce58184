//! Fetches Postgres into a cache with a package manager that the machine already has.
//! Nothing is installed system-wide, and neither way needs root.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::account::is_root;
use super::binaries::bins_in;

/// The folder in a cache that Debian's packages are unpacked into.
const UNPACKED: &str = "debian";

/// The places for fetched programs, the better first.
pub struct Cache(Vec<PathBuf>);

impl Cache {
    /// A service has no home that it may write to, so the last resort is in its `data` folder.
    pub fn of(data: &Path) -> Self {
        let usual = match is_root() {
            // Not in root's home, which the user that Postgres runs as cannot enter.
            true => Some("/var/cache/almanac".into()),
            false => directories::BaseDirs::new().map(|home| home.cache_dir().join("almanac")),
        };
        Self(usual.into_iter().chain([data.join("cache")]).collect())
    }

    /// The folders of programs that earlier starts fetched.
    pub fn programs(&self) -> Vec<PathBuf> {
        let in_one = |cache: &PathBuf| {
            [
                bins_in(cache, "conda-"),
                bins_in(&cache.join(UNPACKED).join("usr/lib/postgresql"), ""),
            ]
        };
        self.0.iter().flat_map(in_one).flatten().collect()
    }

    fn first_writable(&self) -> Option<&PathBuf> {
        self.0.iter().find(|cache| fs::create_dir_all(cache).is_ok() && is_writable(cache))
    }

    /// Tries each way that this machine offers, saying so first. The caller looks for the result.
    pub fn fetch(&self, major: Option<u32>) {
        type Way = fn(&Path, Option<u32>) -> Result<()>;
        let Some(cache) = self.first_writable() else { return };
        let wanted = major.map_or("Postgres".into(), |major| format!("Postgres {major}"));
        for (program, way) in [("apt-get", with_apt as Way), ("micromamba", with_micromamba)] {
            if output(Command::new(program).arg("--version")).is_err() {
                continue;
            }
            eprintln!(
                "No {wanted} is installed. Fetching it with {program} into {}.",
                cache.display()
            );
            match way(cache, major) {
                Ok(()) => return,
                Err(error) => eprintln!("That did not work: {error:#}"),
            }
        }
    }
}

/// The library path for the programs in `folder`, if they were unpacked from Debian's packages.
pub fn libraries_of(folder: &Path) -> Option<OsString> {
    let root = folder.ancestors().find(|ancestor| ancestor.ends_with(UNPACKED))?;
    let triplet = format!("{}-linux-gnu", env::consts::ARCH);
    env::join_paths(["usr/lib", "lib"].map(|lib| root.join(lib).join(&triplet))).ok()
}

fn is_writable(folder: &Path) -> bool {
    tempfile::tempfile_in(folder).is_ok()
}

fn with_micromamba(cache: &Path, major: Option<u32>) -> Result<()> {
    let major = major.unwrap_or(17);
    let mut create = Command::new("micromamba");
    create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
    if !directories::BaseDirs::new().is_some_and(|user| is_writable(user.home_dir())) {
        // It fails if it cannot list what it installs there, and a service has no home.
        create.env("HOME", cache);
    }
    create.arg("--root-prefix").arg(cache.join("mamba"));
    create.arg("--prefix").arg(cache.join(format!("conda-{major}")));
    output(create.arg(format!("postgresql={major}"))).map(drop)
}

fn with_apt(cache: &Path, major: Option<u32>) -> Result<()> {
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

/// Runs `command`, and gives what it printed.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("could not run {program}"))?;
    ensure!(
        output.status.success(),
        "{program}: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[test]
fn a_service_that_cannot_write_to_its_usual_cache_fetches_into_its_data_folder() {
    let data = tempfile::tempdir().unwrap();
    let mut cache = Cache::of(data.path());
    cache.0[0] = "/dev/null/almanac".into();
    assert_eq!(cache.first_writable(), Some(&data.path().join("cache")));
}
