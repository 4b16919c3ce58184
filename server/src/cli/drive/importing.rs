use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use api::ReportReading;
use clap::Args;
use serde::Serialize;

use super::{Of, tell, telling};
use crate::cli::import::{as_query, asked};

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    of: Of,
    /// CSV, TSV or a workbook. Text may be gzipped or zipped
    file: PathBuf,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
pub struct ReadAgain {
    #[command(flatten)]
    of: Of,
    /// Its id, or the start of that
    report: String,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
struct How {
    /// Only show what would be recorded
    #[arg(long, help_heading = None)]
    preview: bool,
    /// Replace what earlier reports say of its days
    #[arg(long, help_heading = None)]
    supersede: bool,
    /// Count it as well as those reports, as for a file of corrections
    #[arg(long, help_heading = None, conflicts_with_all = ["supersede", "replaces"])]
    add: bool,
    #[command(flatten)]
    answers: Answers,
}

/// The server reads these, and says what is wrong with one.
#[derive(Args, Serialize)]
#[command(next_help_heading = "What the file cannot say")]
#[serde(rename_all = "camelCase")]
struct Answers {
    /// Its name in the drive's skus, where the format does not tell
    #[arg(long)]
    store: Option<String>,
    /// Which of the studio's accounts with that store it is of
    #[arg(long)]
    account: Option<String>,
    /// Which part of the world it is of, where a store has a file for each
    #[arg(long)]
    region: Option<String>,
    /// The one report that it supersedes, while it adds to the others. Or all
    #[arg(long, value_name = "ID", help_heading = None)]
    replaces: Option<String>,
    /// For rows that name none
    #[arg(long)]
    sku: Option<String>,
    /// For rows that name none
    #[arg(long)]
    currency: Option<String>,
    /// What the store keeps, where the report is before that, as Steam's is
    #[arg(long, value_name = "PERCENT")]
    store_share: Option<String>,
    /// The first day that it covers [default: that of its rows]
    #[arg(long, value_name = "DAY")]
    from: Option<String>,
    /// The last day that it covers [default: that of its rows]
    #[arg(long, value_name = "DAY")]
    to: Option<String>,
    /// What columns hold, such as A:date,B:sku,E:net,F: where the last leaves F out
    #[arg(long)]
    columns: Option<String>,
    /// How 03/04/2027 is read
    #[arg(long, value_parser = ["dayFirst", "monthFirst"])]
    day_order: Option<String>,
    /// How 1,500 is read
    #[arg(long, value_parser = ["point", "comma"])]
    decimal_mark: Option<String>,
    /// Leave out each column that is not understood, and ask about none
    #[arg(long, value_parser = ["rest"])]
    leave_out: Option<String>,
    /// The zone of its dates and times, where the file does not name one
    #[arg(long)]
    zone: Option<String>,
    /// What rows of a type or a status are, such as gift:sale,payout:leaveOut
    #[arg(long)]
    rows: Option<String>,
    /// The packages of the Google Play apps that count, parted by commas
    #[arg(long, value_name = "PACKAGES")]
    app: Option<String>,
    /// The tax that players paid on top of Google Play's amounts, such as DE:19,FR:20,0
    #[arg(long, value_name = "PERCENTS")]
    vat: Option<String>,
    /// For SKUs that differ from the drive's only in their marks or leading zeros
    #[arg(long, value_parser = ["count", "leaveOut"])]
    similar_skus: Option<String>,
    /// For Stripe's refunds that name no charge and are of an amount that no charge has
    #[arg(long, value_parser = ["whole", "partial"])]
    refunds: Option<String>,
    /// Of text that is not Unicode, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// Which of a workbook's sheets is the report
    #[arg(long)]
    sheet: Option<String>,
    /// What becomes of a workbook's hidden rows and columns
    #[arg(long, value_parser = ["leaveOut", "read"])]
    hidden: Option<String>,
}

impl Import {
    pub fn run(&self) -> Result<ExitCode> {
        let filename = self.file.file_name().unwrap_or_default().to_string_lossy();
        let repeated = "This file is already recorded, so nothing has changed. To read it another way, use almanac drive read-again.";
        self.how.run(&self.of, &filename, repeated, |query| {
            self.of
                .target
                .remote
                .upload_file(&self.of.path(&format!("reports?{query}")), &self.file)
        })
    }
}

impl ReadAgain {
    pub fn run(&self) -> Result<ExitCode> {
        let id = self.of.id_starting(&self.report)?;
        let reports = self.of.statement()?.reports;
        let report = reports.iter().find(|report| report.id.to_string() == id);
        let filename = &report.with_context(|| format!("{} is no report", self.report))?.filename;
        let repeated = "It reads as it was recorded, so nothing has changed.";
        self.how.run(&self.of, filename, repeated, |query| {
            let path = self.of.path(&format!("reports/{id}/readings?{query}"));
            self.of.target.remote.upload(&path, ())
        })
    }
}

impl How {
    /// Previews the report first, so that the server's questions can be shown with their flags.
    fn run(
        &self,
        of: &Of,
        filename: &str,
        repeated: &str,
        post: impl Fn(&str) -> Result<ReportReading>,
    ) -> Result<ExitCode> {
        let Self { supersede, add, .. } = self;
        let query = as_query(&self.answers, filename)?;
        let send = |preview: bool| {
            post(&format!("{query}&supersede={supersede}&add={add}&preview={preview}"))
        };
        let is_said = *supersede || *add || self.answers.replaces.is_some();
        let mut reading = send(true)?;
        let obstacle = match (&reading.question, reading.overlaps.first()) {
            (Some(question), _) => Some(asked(question)),
            (_, Some(_)) if !is_said => Some(telling::overlap(&reading)),
            _ => None,
        };
        let is_recorded = obstacle.is_none() && !self.preview && !reading.duplicate;
        if is_recorded {
            reading = send(false)?;
        }
        let outcome = match is_recorded {
            _ if reading.duplicate => repeated,
            true => "Recorded.",
            false => "Nothing was recorded.",
        };
        let words = format!(
            "{}{}{outcome}",
            telling::reading(&reading),
            obstacle.as_deref().unwrap_or_default()
        );
        tell(&of.target, &reading, words)?;
        Ok(ExitCode::from(u8::from(obstacle.is_some())))
    }
}
