use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use events::checkpoint::{BadCheckpoint, Checkpoint, VerifierKey};
use manifests::Id;
use projections::audit::Audit;
use projections::replay::Fault;

use super::reading;
use super::sources::Sources;
use super::verdict::{DriveVerdict, Verdict};
use crate::audit::archive::{CHECKPOINT_FILE, SOURCES_FOLDER};
use crate::cli::report;

const AFTER_A_RESTORE: &str = "The log has been restored from a backup since, and has lost events that \
    you had seen. Verify without --since to read what it records of that";

pub const REPORT_FILE: &str = "report.html";

#[derive(Args)]
pub struct Verify {
    /// The folder of the export
    dir: PathBuf,
    /// The log's verifier key, from a source that you trust
    #[arg(long, value_name = "VKEY")]
    pub key: VerifierKey,
    /// The file of an earlier checkpoint, which this log must continue
    #[arg(long, value_name = "CHECKPOINT")]
    since: Option<PathBuf>,
    /// The one drive that this is the evidence for. Other events may then be withheld
    #[arg(long, value_name = "ID")]
    pub drive: Option<Id>,
    /// A folder of stores' own files, to read again and compare [default: DIR/sources, if it exists]
    #[arg(long, value_name = "FOLDER")]
    sources: Option<PathBuf>,
    /// Do not compile each release's snapshot again, which is the slow part
    #[arg(long)]
    skip_snapshots: bool,
    /// Where to write the report [default: DIR/report.html]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn run(&self) -> Result<ExitCode> {
        let own = fs::canonicalize(self.dir.join(CHECKPOINT_FILE)).ok();
        ensure!(
            own.is_none()
                || own != self.since.as_ref().and_then(|path| fs::canonicalize(path).ok()),
            "--since names this export's own checkpoint, which proves nothing; give one that you kept from before"
        );
        let mut audit = Audit::default();
        let mut drives = Vec::new();
        let mut since = None;
        audit.skips_snapshots = self.skip_snapshots;
        let fault = match self.check(&mut audit, &mut drives) {
            Ok(size) => {
                since = size;
                None
            }
            Err(error) if error.is::<Fault>() || error.is::<BadCheckpoint>() => {
                Some(format!("{error:#}"))
            }
            Err(error) => return Err(error),
        };
        let verdict = Verdict::new(self, &audit, drives, since, fault);
        report::print(if self.json {
            serde_json::to_string_pretty(&verdict)?
        } else {
            verdict.in_words()
        })?;

        let file = self.report.clone().unwrap_or_else(|| self.dir.join(REPORT_FILE));
        match fs::write(&file, verdict.to_string())
            .with_context(|| format!("could not write {}", file.display()))
        {
            Ok(()) if self.json => {}
            Ok(()) => report::print(format!("The report is in {}", file.display()))?,
            // Evidence may well be read-only, and the verdict stands.
            Err(error) if self.report.is_none() => {
                eprintln!("warning: {error:#}; name another place with --report");
            }
            Err(error) => return Err(error),
        }
        Ok(verdict.exit_code())
    }

    /// Checks the export, and gives how many events the earlier checkpoint covers.
    fn check(&self, audit: &mut Audit, drives: &mut Vec<DriveVerdict>) -> Result<Option<u64>> {
        let checkpoint = self.checkpoint(&self.dir.join(CHECKPOINT_FILE))?;
        let since = self.since.as_deref().map(|file| self.checkpoint(file)).transpose()?;
        let mut continues = Ok(());
        for line in reading::lines(&self.dir)? {
            audit.push(&line?)?;
            if let Some(since) = since.as_ref().filter(|since| since.size == audit.tree.size()) {
                continues = audit.matches(since, "the earlier checkpoint");
            }
        }
        audit.matches(&checkpoint, "its checkpoint")?;
        if let Some(since) = since.as_ref().filter(|since| since.size > audit.tree.size()) {
            continues = audit.matches(since, "the earlier checkpoint");
        }
        continues.map_err(|fault| {
            match since.as_ref().is_some_and(|earlier| earlier.origin != checkpoint.origin) {
                true => Fault::at(fault.position, format!("{}. {AFTER_A_RESTORE}", fault.why)),
                false => fault,
            }
        })?;
        let folder = self
            .sources
            .clone()
            .or(Some(self.dir.join(SOURCES_FOLDER)).filter(|folder| folder.is_dir()));
        let sources = folder.as_deref().map(Sources::under).transpose()?;
        for drive in audit
            .drives()
            .filter(|drive| self.drive.as_ref().is_none_or(|id| *id == drive.ledger.drive.id))
        {
            let compared =
                sources.as_ref().map(|sources| sources.compare(&drive.ledger)).transpose()?;
            drives.push(DriveVerdict::new(drive, compared));
        }
        Ok(since.map(|earlier| earlier.size))
    }

    fn checkpoint(&self, file: &Path) -> Result<Checkpoint> {
        let note = fs::read(file).with_context(|| format!("could not read {}", file.display()))?;
        // A checkout on Windows may have changed the line ends, which the signature covers.
        let note = String::from_utf8_lossy(&note).trim_start_matches('\u{feff}').replace('\r', "");
        Checkpoint::verified(&note, &self.key).with_context(|| file.display().to_string())
    }
}
