//! Reads stores' own files again, and compares them with what was recorded from them.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use api::{Answer, Question, Statement};
use events::charity::{Contents, Recipe, Report};
use imports::reports;
use manifests::{Digest, counted};
use projections::charity::{Ledger, totals, words};
use projections::replay::Fault;
use sha2::{Digest as _, Sha256};

use crate::charity::rereading::{self, Rereading};

/// How many of a question's answers are tried. Each takes another reading of the whole file.
const ANSWERS_TRIED: usize = 4;

pub struct Compared {
    /// The names of the reports and receipts whose files are not here.
    pub absent: Vec<String>,
    /// Where a file now reads differently, in words and with both figures. The reader may have been
    /// mended since the file was recorded, so these prove no fault.
    pub disagreements: Vec<String>,
}

/// The files of a folder by their hashes, whatever they are called.
pub struct Sources(HashMap<Digest, PathBuf>);

impl Sources {
    pub fn under(folder: &Path) -> Result<Self> {
        anyhow::ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let mut files = HashMap::new();
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let entry = entry.with_context(|| format!("could not read {}", folder.display()))?;
            if entry.file_type().is_file() {
                let hash = hash(entry.path())
                    .with_context(|| format!("could not read {}", entry.path().display()))?;
                files.insert(hash, entry.into_path());
            }
        }
        Ok(Self(files))
    }

    pub fn compare(&self, ledger: &Ledger) -> Result<Compared> {
        let mut absent = Vec::new();
        let mut disagreements = Vec::new();
        let mut readings = Vec::new();
        for report in ledger.reports.values() {
            let fault = |why: String| {
                Fault::at(ledger.recorded_at.get(&report.hash).copied().unwrap_or_default(), why)
                    .into()
            };
            let Some(path) = self.0.get(&report.hash) else {
                if self.0.values().any(|path| path.ends_with(report.hash.to_string())) {
                    return Err(fault(format!(
                        "the file that is given for {} does not have its hash",
                        report.filename
                    )));
                }
                absent.push(report.filename.clone());
                continue;
            };
            let recipe = report.recipe.under(&ledger.terms);
            disagreements.extend(self.unfounded_ties(ledger, report, path)?);
            let now = match self.read(path, ledger, report, &recipe)? {
                Rereading::Gives(contents) if ledger.reads_alike(&contents, &report.contents) => {
                    continue;
                }
                Rereading::Gives(contents) => {
                    let now = format!("gives other lines, with {}", sum(&contents));
                    readings.push(Report { contents: *contents, ..Report::clone(report) });
                    now
                }
                Rereading::Asks(question) => {
                    let each = self.answered(path, ledger, report, &question)?;
                    format!("raises the question “{}”{each}", question.message)
                }
                Rereading::Refuses(why) => format!("is refused: {why}"),
            };
            disagreements.push(format!(
                "{} was recorded with {}. Read again, it {now}.",
                report.filename,
                sum(&report.contents)
            ));
        }
        if !readings.is_empty() {
            let Statement { drive, owed, currency, .. } = &*ledger.statement();
            disagreements.push(format!(
                "As recorded, {drive} owes {owed} {currency}. With the lines as they are read now, it would owe {} {currency}.",
                ledger.owed_with(readings)
            ));
        }
        let unseen = ledger.remittances.values().filter(|remittance| {
            remittance.receipt.is_some_and(|hash| !self.0.contains_key(&hash))
        });
        absent.extend(unseen.map(|remittance| format!("the receipt of {}", remittance.reference)));
        Ok(Compared { absent, disagreements })
    }

    /// A recipe says what earlier files show of its refunds, and those files can bear that out.
    fn unfounded_ties(
        &self,
        ledger: &Ledger,
        report: &Report,
        path: &Path,
    ) -> Result<Option<String>> {
        let given = ledger.reports.values().filter(|earlier| self.0.contains_key(&earlier.hash));
        let mut open = |earlier: &Report| File::open(self.0.get(&earlier.hash)?).ok();
        let sources =
            reports::Sources { reports: given.map(AsRef::as_ref).collect(), open: &mut open };
        let rows = reports::unfounded_ties(&mut File::open(path)?, &report.recipe, sources);
        Ok(rows.first().map(|first| {
            format!(
                "{} ties {} of refunds, from row {first} on, to sales that the earlier files do not show.",
                report.filename,
                counted(rows.len(), "row")
            )
        }))
    }

    fn read(
        &self,
        path: &Path,
        ledger: &Ledger,
        report: &Report,
        recipe: &Recipe,
    ) -> Result<Rereading> {
        let mut open = |other: &Report| File::open(self.0.get(&other.hash)?).ok();
        let others = ledger.reports.values().filter(|other| other.hash != report.hash);
        let others =
            reports::Sources { reports: others.map(AsRef::as_ref).collect(), open: &mut open };
        // Version 0.1.0 looked in no other file for a refund's sale, so its recipes tell of none.
        Ok(rereading::read(&mut File::open(path)?, recipe, (!recipe.asked).then_some(others)))
    }

    /// What the file gives, and the drive would owe, with each answer that the reader offers.
    fn answered(
        &self,
        path: &Path,
        ledger: &Ledger,
        report: &Report,
        question: &Question,
    ) -> Result<String> {
        let Statement { owed, currency, .. } = &*ledger.statement();
        let mut told = String::new();
        for Answer { value, .. } in question.answers.iter().take(ANSWERS_TRIED) {
            let mut hints = serde_json::to_value(&report.recipe.hints)?;
            hints[&question.parameter] = value.as_str().into();
            let Ok(hints) = serde_json::from_value(hints) else { continue };
            let recipe = Recipe { hints, ..report.recipe.under(&ledger.terms) };
            if let Rereading::Gives(contents) = self.read(path, ledger, report, &recipe)? {
                let sum = sum(&contents);
                let would = ledger.owed_with([Report { contents: *contents, ..report.clone() }]);
                told += &format!(
                    "; with the answer {value}, it gives {sum}, and {would} {currency} would be owed in place of {owed}"
                );
            }
        }
        Ok(told)
    }
}

fn sum(contents: &Contents) -> String {
    words::totals(&totals(contents))
}

fn hash(path: &Path) -> std::io::Result<Digest> {
    let mut file = File::open(path)?;
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(Digest(hash.finalize().into())),
            read => hash.update(&buffer[..read]),
        }
    }
}
