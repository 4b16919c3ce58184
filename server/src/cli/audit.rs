//! `almanac audit`: what an auditor runs. All but `export` work offline.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use events::EnvironmentId;
use events::checkpoint::{Checkpoint, VerifierKey};
use manifests::time::Moment;
use manifests::{Id, Target, Viewpoint, counted};
use projections::compile;
use projections::replay::{Fault, Replay};

use super::export::{CHECKPOINT_FILE, EVENTS_FILE, Export};

const UNSOUND: u8 = 1;
const INCOMPLETE: u8 = 3;

#[derive(Subcommand)]
pub enum Audit {
    /// Writes events.jsonl and checkpoint from a running server
    Export(Export),
    /// Checks an export. Exits 0 if it is sound, 1 naming the first bad position, and 3 if it is
    /// sound but data that a check needs is withheld
    Verify(Verify),
    /// Replays an export and prints a snapshot, byte for byte as game servers got it
    Snapshot(Snapshot),
}

#[derive(Args)]
pub struct Verify {
    /// The folder of the export
    dir: PathBuf,
    /// The log's verifier key, from a source that you trust
    #[arg(long, value_name = "VKEY")]
    key: VerifierKey,
    /// The file of an earlier checkpoint, which this log must continue
    #[arg(long, value_name = "CHECKPOINT")]
    since: Option<PathBuf>,
}

#[derive(Args)]
pub struct Snapshot {
    /// The folder of the export
    dir: PathBuf,
    #[arg(long)]
    game: Id,
    #[arg(long)]
    environment: Id,
    /// The instant to resolve for, such as a snapshot's validFrom
    #[arg(long, value_name = "INSTANT")]
    at: Moment,
    /// Use only the events up to this position, such as a snapshot's logPosition
    #[arg(long, value_name = "N")]
    position: Option<u64>,
    /// Use only the events up to this time
    #[arg(long, value_name = "INSTANT")]
    as_of: Option<Moment>,
    /// As in the snapshot's audience
    #[arg(long)]
    platform: Option<Id>,
    /// As in the snapshot's audience
    #[arg(long)]
    region: Option<Id>,
    /// As in the snapshot's audience, such as DedicatedServer
    #[arg(long)]
    target: Option<Target>,
}

impl Audit {
    /// A fault in the export is a verdict. Any other error means that there is none.
    pub fn run(self) -> Result<ExitCode> {
        let result = match self {
            Self::Export(export) => export.run().map(|()| ExitCode::SUCCESS),
            Self::Verify(verify) => verify.run(),
            Self::Snapshot(snapshot) => snapshot.run(),
        };
        match result {
            Err(error)
                if error.is::<Fault>() || error.is::<events::checkpoint::BadCheckpoint>() =>
            {
                eprintln!("NOT SOUND: {error:#}");
                Ok(ExitCode::from(UNSOUND))
            }
            other => other,
        }
    }
}

impl Verify {
    fn run(&self) -> Result<ExitCode> {
        let checkpoint = self.checkpoint(&self.dir.join(CHECKPOINT_FILE))?;
        let since = self.since.as_deref().map(|file| self.checkpoint(file)).transpose()?;
        let mut replay = Replay::default();
        for line in lines(&self.dir)? {
            let checked = replay.check(&line?)?;
            if let Some(recorded) = replay.push(checked)? {
                replay.reproduce(&recorded)?;
            }
            if let Some(since) = since.as_ref().filter(|since| since.size == replay.size()) {
                replay.matches(since, "the earlier checkpoint")?;
            }
        }
        replay.matches(&checkpoint, "its checkpoint")?;
        if let Some(since) = since.filter(|since| since.size > replay.size()) {
            replay.matches(&since, "the earlier checkpoint")?;
        }

        println!(
            "Sound: {} with the root {}, signed by {}. Reproduced the snapshots of {}.",
            counted(replay.size(), "event"),
            checkpoint.root,
            checkpoint.origin,
            counted(replay.releases_reproduced(), "release"),
        );
        let Some(gap) = replay.gap() else { return Ok(ExitCode::SUCCESS) };
        println!("Only hashes were checked from {gap}.");
        Ok(ExitCode::from(INCOMPLETE))
    }

    fn checkpoint(&self, file: &Path) -> Result<Checkpoint> {
        let note = fs::read(file).with_context(|| format!("could not read {}", file.display()))?;
        // A checkout on Windows may have changed the line ends, which the signature covers.
        let note = String::from_utf8_lossy(&note).trim_start_matches('\u{feff}').replace('\r', "");
        Checkpoint::verified(&note, &self.key).with_context(|| file.display().to_string())
    }
}

impl Snapshot {
    fn run(&self) -> Result<ExitCode> {
        let mut replay = Replay::default();
        for line in lines(&self.dir)? {
            if self.position.is_some_and(|last| replay.size() > last) {
                break;
            }
            let checked = replay.check(&line?)?;
            if self.as_of.is_some_and(|Moment(time)| checked.entry.time > time) {
                break;
            }
            replay.push(checked)?;
            if let Some(gap) = replay.gap() {
                eprintln!("The export cannot be replayed past {gap}.");
                return Ok(ExitCode::from(INCOMPLETE));
            }
        }
        if let (Some(position), None) = (self.position, self.as_of) {
            ensure!(position < replay.size(), "the export ends before position {position}");
        }
        let id = EnvironmentId { game: self.game.clone(), name: self.environment.clone() };
        let Some(environment) = replay.state().environments.get(&id) else {
            bail!("there is no environment {id} at that point of the log");
        };
        let (platform, region) = (self.platform.clone(), self.region.clone());
        let viewpoint = Viewpoint { platform, region, target: self.target };
        if let Some(fault) = environment.catalogue.refuses(&viewpoint) {
            bail!(fault.message);
        }
        // No newline: these are the bytes that were signed.
        let mut out = std::io::stdout().lock();
        out.write_all(compile(environment, self.at.0, &viewpoint).to_json().as_bytes())?;
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The export's lines as bytes, so that a damaged character is a fault at its position.
fn lines(dir: &Path) -> Result<impl Iterator<Item = std::io::Result<Vec<u8>>>> {
    let path = dir.join(EVENTS_FILE);
    let file = File::open(&path).with_context(|| format!("could not read {}", path.display()))?;
    let mut file = BufReader::new(file);
    let mark = "\u{feff}".as_bytes();
    if file.fill_buf()?.starts_with(mark) {
        file.consume(mark.len());
    }
    Ok(file.split(b'\n').filter(|line| !matches!(line, Ok(line) if line.trim_ascii().is_empty())))
}
