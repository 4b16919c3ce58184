//! A copy of the Postgres that last ran on the private data, in `DIR/programs`. Only its own major
//! version opens that data, and an upgrade of the system can take that version away.
//!
//! ```text
//! root/        the server and the files that it reads, at their original paths, by which it finds them
//! libraries/   the shared libraries that the server links, except the C library, of which a later version will do
//! server       the path of `postgres` under root/
//! version      what `postgres --version` prints
//! ```

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sqlx::PgConnection;
use walkdir::WalkDir;

use super::binaries::Binaries;
use super::programs::output;

const FOLDER: &str = "programs";

/// The parts of the C library, which must match the system's loader.
const C_LIBRARY: [&str; 7] =
    ["ld-", "libc.", "libdl.", "libm.", "libpthread.", "libresolv.", "librt."];

/// The folder of the saved `postgres`, and the folder of its libraries, if `data` has a copy.
pub fn find(data: &Path) -> Option<(PathBuf, PathBuf)> {
    let saved = data.join(FOLDER);
    let server = saved.join("root").join(fs::read_to_string(saved.join("server")).ok()?);
    Some((server.parent()?.into(), saved.join("libraries")))
}

/// Copies `binaries`, which are running at the other end of `db`, unless that version is saved already.
pub async fn save(data: &Path, binaries: &Binaries, db: &mut PgConnection) -> Result<()> {
    // Conda's builds stop working when they are moved, and no upgrade of the system removes one.
    if binaries.path_of("../conda-meta").exists() {
        return Ok(());
    }
    let saved = data.join(FOLDER);
    let version = output(binaries.command("postgres").arg("--version"))?;
    if fs::read_to_string(saved.join("version")).is_ok_and(|saved| saved == version) {
        return Ok(());
    }
    let (modules, shared): (String, String) = sqlx::query_as(
        "SELECT max(setting) FILTER (WHERE name = 'PKGLIBDIR'), max(setting) FILTER (WHERE name = 'SHAREDIR')
         FROM pg_config",
    )
    .fetch_one(db)
    .await?;
    let server = binaries.path_of("postgres");
    let needed = [
        server.clone(),
        Path::new(&modules).join("plpgsql.so"),
        Path::new(&shared).join("timezonesets"),
        Path::new(&shared).join("timezone"),
    ];
    // The copy is made in a temporary folder and then renamed, so that a kill cannot leave half of it.
    let draft = tempfile::Builder::new().prefix("programs-new-").tempdir_in(data)?;
    let files = needed
        .iter()
        .filter(|path| path.exists())
        .flat_map(|path| WalkDir::new(path).follow_links(true));
    for file in files {
        let file = file?;
        if file.file_type().is_file() {
            copy(file.path(), &draft.path().join("root").join(file.path().strip_prefix("/")?))?;
        }
    }
    for (name, library) in linked(binaries)? {
        copy(&library, &draft.path().join("libraries").join(name))?;
    }
    fs::write(
        draft.path().join("server"),
        server.strip_prefix("/")?.as_os_str().as_encoded_bytes(),
    )?;
    fs::write(draft.path().join("version"), version)?;
    for entry in WalkDir::new(&draft) {
        let entry = entry?;
        // Postgres may run as another user.
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o755))?;
        fs::File::open(entry.path())?.sync_all()?;
    }
    if saved.exists() {
        fs::remove_dir_all(&saved)?;
    }
    Ok(fs::rename(draft.keep(), saved)?)
}

/// The name and the file of each library that the server needs.
fn linked(binaries: &Binaries) -> Result<Vec<(String, PathBuf)>> {
    let listing = output(binaries.command_as_postgres("ldd").arg(binaries.path_of("postgres")))?;
    // "libssl.so.3 => /lib/x86_64-linux-gnu/libssl.so.3 (0x00007fafc55ab000)"
    let libraries = listing.lines().filter_map(|line| {
        let (name, place) = line.trim().split_once(" => ")?;
        Some((name.to_owned(), PathBuf::from(place.rsplit_once(" (")?.0)))
    });
    let belongs_to_the_system =
        |name: &str| name.contains('/') || C_LIBRARY.iter().any(|own| name.starts_with(own));
    Ok(libraries.filter(|(name, _)| !belongs_to_the_system(name)).collect())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    fs::copy(from, to).with_context(|| format!("could not copy {}", from.display()))?;
    Ok(())
}
