//! `almanac check`: judges manifest files offline, and reports as a compiler does.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use chrono::Utc;
use clap::Args;
use imports::files;
use manifests::time::Moment;
use manifests::{Severity, counted, listed};
use serde_json::json;

use super::found::Found;
use super::report::{self, Report};

#[derive(Args)]
pub struct Check {
    /// Files of one manifest or an array of them, and folders to search for *.json and *.yaml
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, for CI
    #[arg(long)]
    json: bool,
    /// The time to judge from, in place of now
    #[arg(long, value_name = "INSTANT")]
    at: Option<Moment>,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let mut found = Found::under(&self.paths)?;
        if let Some(folder) = found.empty.first() {
            bail!("{} holds no *.json or *.yaml files", folder.display());
        }
        let general = files::check(&mut found.files, self.at.map_or_else(Utc::now, |at| at.0));
        let files = &found.files;
        let mut reports = found.reports();
        reports.extend(general.iter().map(|finding| Report::unplaced(None, finding)));
        let manifests: usize = files.iter().map(|file| file.entries.len()).sum();
        let [errors, risks, warnings] =
            [Severity::Error, Severity::Risk, Severity::Warning].map(|severity| {
                reports.iter().filter(|report| report.finding.severity == severity).count()
            });
        ensure!(manifests + errors > 0, "these files hold no manifests");

        let output = if self.json {
            serde_json::to_string_pretty(&json!({
                "files": files.len(), "manifests": manifests,
                "errors": errors, "risks": risks, "warnings": warnings, "findings": reports,
            }))?
        } else {
            let counts = [(errors, "error"), (risks, "risk"), (warnings, "warning")];
            let summary = format!(
                "Checked {} in {}: {}.",
                counted(manifests, "manifest"),
                counted(files.len(), "file"),
                listed(counts.map(|(count, noun)| counted(count, noun)), "and")
            );
            report::render(&reports) + &summary
        };
        report::print_styled(&output)?;
        Ok(ExitCode::from(u8::from(errors > 0)))
    }
}
