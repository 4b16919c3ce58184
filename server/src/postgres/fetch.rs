//! Fetches Postgres into the user's cache with a package manager that the machine already has.
//! Nothing is installed system-wide, and neither way needs root.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::account::is_root;
use super::binaries::bins_in;

/// Root's is outside its home, which the user that Postgres runs as cannot enter.
fn cache() -> Option<PathBuf> {
    if is_root() {
        return Some("/var/cache/almanac".into());
    }
    Some(directories::BaseDirs::new()?.cache_dir().join("almanac"))
}

/// The folders of programs that earlier starts fetched.
pub fn fetched() -> Vec<PathBuf> {
    let Some(cache) = cache() else { return Vec::new() };
    [bins_in(&cache, "conda-"), bins_in(&cache.join("debian/usr/lib/postgresql"), "")].concat()
}

/// The library path for the programs in `folder`, if they were unpacked from Debian's packages.
pub fn libraries_of(folder: &Path) -> Option<OsString> {
    let root = cache()?.join("debian").canonicalize().ok().filter(|it| folder.starts_with(it))?;
    let triplet = format!("{}-linux-gnu", env::consts::ARCH);
    env::join_paths(["usr/lib", "lib"].map(|lib| root.join(lib).join(&triplet))).ok()
}

/// Tries each way that this machine offers, saying so first. The caller looks for the result.
pub fn fetch(major: Option<u32>) {
    type Way = fn(&Path, Option<u32>) -> Result<()>;
    let Some(cache) = cache() else { return };
    for (program, way) in [("apt-get", with_apt as Way), ("micromamba", with_micromamba)] {
        if output(Command::new(program).arg("--version")).is_err() {
            continue;
        }
        eprintln!(
            "No Postgres is installed. Fetching one with {program} into {}.",
            cache.display()
        );
        match fs::create_dir_all(&cache).map_err(Into::into).and_then(|()| way(&cache, major)) {
            Ok(()) => return,
            Err(error) => eprintln!("That did not work: {error:#}"),
        }
    }
}

fn with_micromamba(cache: &Path, major: Option<u32>) -> Result<()> {
    let major = major.unwrap_or(17);
    let mut create = Command::new("micromamba");
    create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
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
    let libraries = lacking.filter(|it| it.starts_with("lib") && !it.starts_with("libllvm"));
    apt("apt-get", &["download", &server].into_iter().chain(libraries).collect::<Vec<_>>())?;
    for file in fs::read_dir(&scratch)? {
        let file = file?.path();
        if file.extension().is_some_and(|extension| extension == "deb") {
            output(Command::new("dpkg-deb").arg("--extract").arg(file).arg(cache.join("debian")))?;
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
