//! Builds the console for the browser, so that the one binary can carry it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::Compression;
use flate2::write::GzEncoder;

include!("../scripts/offline_queries.rs");

const TARGET: &str = "wasm32-unknown-unknown";

/// The files of `web` that are served as they are.
const STATIC: [&str; 3] = ["icon.svg", "start.js", "theme.js"];

fn main() -> Result<()> {
    check_queries_offline();
    for package in ["web", "api", "projections", "events", "manifests"] {
        println!("cargo::rerun-if-changed=../{package}/src");
        println!("cargo::rerun-if-changed=../{package}/Cargo.toml");
    }
    for input in ["web/style", "web/fonts", "migrations", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    for file in STATIC {
        println!("cargo::rerun-if-changed=../web/{file}");
    }
    println!("cargo::rustc-env=STATE_FINGERPRINT={:016x}", state_fingerprint()?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let assets = out.join("assets");
    if assets.exists() {
        fs::remove_dir_all(&assets)?;
    }
    fs::create_dir(&assets)?;
    // Clippy makes no binary, so it skips the console. It has its own OUT_DIR, which no real build reads.
    if env::var_os("CLIPPY_ARGS").is_none() {
        ensure_target()?;
        let main = split(&compile_console(&out)?, &assets, &out)?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(main)
            .out_name("console")
            .web(true)?
            .keep_lld_exports(true)
            .omit_default_module_path(false)
            .typescript(false)
            .remove_name_section(is_release()?)
            .remove_producers_section(true)
            .generate(&assets)?;
    }
    fs::write(assets.join("console.css"), stylesheet()?)?;
    for file in STATIC {
        fs::copy(Path::new("../web").join(file), assets.join(file))?;
    }
    // The typeface's licence is served too, since it must go with every copy.
    for file in files_in("../web/fonts")? {
        fs::copy(&file, assets.join(file.file_name().unwrap_or_default()))?;
    }
    embed(&assets, &out)
}

/// A hash of the source that defines and folds the state. A node uses a saved state only if a build
/// with the same hash saved it.
fn state_fingerprint() -> Result<u64> {
    let mut fingerprint = DefaultHasher::new();
    let sources = ["../manifests/src", "../events/src", "../projections/src", "../Cargo.lock"];
    let mut unread = sources.map(PathBuf::from).to_vec();
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(files_in(path)?);
        } else {
            path.hash(&mut fingerprint);
            fs::read(&path)?.hash(&mut fingerprint);
        }
    }
    Ok(fingerprint.finish())
}

/// Moves the pages that `web` defers into files of their own, and gives the module that is left.
fn split(module: &Path, assets: &Path, out: &Path) -> Result<PathBuf> {
    let bytes = fs::read(module)?;
    let main = out.join("main.wasm");
    let mut options = wasm_split_cli_support::Options::new(&bytes);
    options.output_dir = assets;
    options.main_out_path = &main;
    options.main_module = "./console.js";
    wasm_split_cli_support::transform(options).map_err(|why| anyhow!("{why:#}"))?;
    Ok(main)
}

/// Writes `assets.rs`, the list of each file's name and forms.
fn embed(assets: &Path, out: &Path) -> Result<()> {
    let mut version = DefaultHasher::new();
    let mut list = String::new();
    for file in files_in(assets)? {
        let bytes = fs::read(&file)?;
        bytes.hash(&mut version);
        // An empty form is not offered. A development build's console is too large to wait for.
        let is_compressed = file.extension().is_some_and(|extension| extension == "woff2");
        let (brotli, gzip) =
            if is_release()? && !is_compressed { compressed(&bytes)? } else { Default::default() };
        let include = |extension: &str, form: &[u8]| -> Result<String> {
            let path = file.with_added_extension(extension);
            fs::write(&path, form)?;
            Ok(format!("include_bytes!({path:?})"))
        };
        // The plain form is twice the size of the other two together, and the server can unzip it.
        let plain =
            if gzip.is_empty() { format!("include_bytes!({file:?})") } else { "&[]".into() };
        let name = file.file_name().unwrap_or_default();
        list += &format!(
            "({name:?}, [{plain}, {}, {}]),",
            include("br", &brotli)?,
            include("gz", &gzip)?
        );
    }
    // This hash is part of each asset's URL, so browsers can cache assets for ever.
    println!("cargo::rustc-env=CONSOLE_VERSION={:016x}", version.finish());
    Ok(fs::write(out.join("assets.rs"), format!("&[{list}]"))?)
}

fn is_release() -> Result<bool> {
    Ok(env::var("PROFILE")? == "release")
}

/// `bytes` as Brotli and as gzip. Both are needed, since browsers take Brotli only over HTTPS and from localhost.
fn compressed(mut bytes: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(bytes)?;
    let mut brotli = Vec::new();
    let best = BrotliEncoderParams { lgwin: 24, ..Default::default() };
    brotli::BrotliCompress(&mut bytes, &mut brotli, &best)?;
    Ok((brotli, gzip.finish()?))
}

/// `rust-toolchain.toml` names the target, but rustup adds it only if automatic installs are on.
fn ensure_target() -> Result<()> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let libraries = rustc.args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    if Path::new(String::from_utf8(libraries)?.trim()).exists() {
        return Ok(());
    }
    println!("cargo::warning=the console needs the {TARGET} target; adding it with rustup");
    let added = Command::new("rustup").args(["target", "add", TARGET]).status();
    ensure!(
        added.is_ok_and(|status| status.success()),
        "the console needs Rust's {TARGET} target. Run `rustup target add {TARGET}`, or install \
         your distribution's package of it"
    );
    Ok(())
}

fn compile_console(out: &Path) -> Result<PathBuf> {
    // The console has a target folder of its own, since the outer cargo holds the lock on the usual one.
    // It is outside OUT_DIR, which can differ between `cargo build` and `cargo test`, so that both share it.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is too shallow")?.join("console");
    let (profile, folder) = if is_release()? { ("console", "console") } else { ("dev", "debug") };
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--package", "almanac-web", "--target", TARGET, "--profile", profile])
        // The splitter reads the relocations and the symbol table, so the linker must keep both.
        .args(["--", "-Clink-arg=--emit-relocs", "-Cstrip=debuginfo"])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        // Leptos's `erase_components` halves a rebuild. Setting the flags also keeps the host's flags out.
        .env("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1ferase_components")
        // The bindings' generator drops debug info anyway.
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .status()?;
    ensure!(status.success(), "the console did not compile");
    Ok(target_dir.join(TARGET).join(folder).join("almanac_web.wasm"))
}

fn stylesheet() -> Result<String> {
    files_in("../web/style")?.iter().map(|file| Ok(fs::read_to_string(file)?)).collect()
}

/// The files in `folder`, in the order of their names.
fn files_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
