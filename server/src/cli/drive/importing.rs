use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use projections::api::ReportReading;
use serde::Serialize;

use super::{Of, tell, telling};
use crate::cli::import::{as_query, asked};

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    of: Of,
    /// CSV, TSV or xlsx. Text may be gzipped or zipped
    file: PathBuf,
    /// Only show what would be recorded
    #[arg(long, help_heading = None)]
    preview: bool,
    /// Replace what earlier reports say of its days
    #[arg(long, help_heading = None)]
    supersede: bool,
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
    /// For any other store: what columns hold, such as A:date,B:sku,E:net
    #[arg(long)]
    columns: Option<String>,
    /// How 03/04/2027 is read
    #[arg(long, value_parser = ["dayFirst", "monthFirst"])]
    day_order: Option<String>,
    /// How 1,500 is read
    #[arg(long, value_parser = ["point", "comma"])]
    decimal_mark: Option<String>,
}

impl Import {
    /// It is previewed first, so that what is asked can be told in flags.
    pub fn run(&self) -> Result<ExitCode> {
        let query =
            as_query(&self.answers, &self.file.file_name().unwrap_or_default().to_string_lossy())?;
        let send = |preview: bool| {
            let path = self
                .of
                .path(&format!("reports?{query}&supersede={}&preview={preview}", self.supersede));
            self.of.target.remote.upload_file::<ReportReading>(&path, &self.file)
        };
        let mut reading = send(true)?;
        let obstacle = match (&reading.question, reading.overlaps.first()) {
            (Some(question), _) => Some(asked(question)),
            (_, Some(earlier)) if !self.supersede => Some(format!(
                "It covers days that are already in {}. To replace them, add --supersede. If the two are of different accounts or regions, name that of each.\n",
                earlier.filename
            )),
            _ => None,
        };
        let is_recorded = obstacle.is_none() && !self.preview && !reading.duplicate;
        if is_recorded {
            reading = send(false)?;
        }
        let outcome = match is_recorded {
            _ if reading.duplicate => {
                "This file is already recorded, so nothing has changed. To read it another way, add --supersede."
            }
            true => "Recorded.",
            false => "Nothing was recorded.",
        };
        let words = format!(
            "{}{}{outcome}",
            telling::reading(&reading),
            obstacle.as_deref().unwrap_or_default()
        );
        tell(&self.of.target, &reading, words)?;
        Ok(ExitCode::from(u8::from(obstacle.is_some())))
    }
}
