//! `almanac drive`: a charity drive's ledger.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use api::{DriveSummary, LineView, Statement, Uploaded};
use clap::{Args, Subcommand};
use manifests::{Digest, Id};
use projections::charity::typed;
use serde::Serialize;
use serde_json::{Value, json};

use super::audit::earlier;
use super::remote::{Refused, Target};
use super::report::{inert, print};

mod importing;
mod telling;

#[derive(Subcommand)]
pub enum Drive {
    /// Lists the drives, with what each owes
    List(Target),
    /// Prints a drive's statement
    Statement {
        /// In place of the summary
        #[arg(long, value_parser = ["html", "csv"], conflicts_with = "json")]
        format: Option<String>,
        #[command(flatten)]
        of: Of,
    },
    /// Lists the lines behind a statement
    Lines(Of),
    /// Records a store's report
    Report(Box<importing::Import>),
    /// Reads a recorded report's file again. What no flag names stays as it was
    ReadAgain(Box<importing::ReadAgain>),
    /// Records that one FROM buys RATE of TO
    Rate {
        #[command(flatten)]
        of: Of,
        #[command(flatten)]
        rate: Rate,
    },
    /// Records a transfer to a beneficiary
    Remit {
        #[command(flatten)]
        of: Of,
        #[command(flatten)]
        transfer: Transfer,
    },
    /// Answers one of a statement's questions
    Decide {
        #[command(flatten)]
        of: Of,
        /// Its id, or the start of that
        question: String,
        /// How much of its lines counts, from 0 to 100
        percent: String,
        #[arg(long)]
        reason: String,
    },
    /// Takes back a report, a rate, a remittance or a decision
    Reverse {
        #[command(flatten)]
        of: Of,
        /// Its id, or the start of that
        entry: String,
        #[arg(long)]
        reason: String,
    },
    /// Signs a statement off
    SignOff {
        #[command(flatten)]
        of: Of,
        /// Of the statement that you have read
        digest: Digest,
    },
    /// Writes a drive's evidence to a folder, for `almanac audit verify --drive`
    Evidence {
        #[command(flatten)]
        of: Of,
        dir: PathBuf,
        /// Add the stores' own files, which can hold buyers' data, and the receipts
        #[arg(long)]
        sources: bool,
    },
}

#[derive(Args)]
pub struct Of {
    /// The drive's id
    drive: Id,
    #[command(flatten)]
    target: Target,
}

/// The server reads these, and says what is wrong with one.
#[derive(Args, Serialize)]
#[group(skip)]
pub struct Rate {
    from: String,
    to: String,
    rate: String,
    /// The day that it is for, such as 2027-03-02
    #[arg(long, help_heading = None)]
    date: String,
    /// Who quoted it
    #[arg(long, help_heading = None)]
    source: String,
    /// The id of the one report that it is for, or the start of that
    #[arg(long, help_heading = None)]
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<String>,
}

#[derive(Args)]
pub struct Transfer {
    beneficiary: String,
    /// Such as 5000.00, or "5,000.00 USD"
    amount: String,
    /// Unless the amount names it
    currency: Option<String>,
    /// The day that it was sent, such as 2027-03-02
    #[arg(long, help_heading = None)]
    date: String,
    /// The bank's
    #[arg(long, help_heading = None)]
    reference: String,
    /// A file that shows it
    #[arg(long, value_name = "FILE", help_heading = None)]
    receipt: Option<PathBuf>,
}

impl Drive {
    /// What the ledger refuses is a verdict, and exits with 1.
    pub fn run(self) -> Result<ExitCode> {
        self.execute().or_else(|error| match error.downcast::<Refused>()? {
            Refused(problem) if [409, 413, 422].contains(&problem.status) => {
                eprintln!("error: {}", inert(problem.detail));
                Ok(ExitCode::FAILURE)
            }
            refused => Err(refused.into()),
        })
    }

    fn execute(self) -> Result<ExitCode> {
        match self {
            Self::List(target) => {
                let drives: Vec<DriveSummary> = target.remote.list(&target.path("drives"))?;
                tell(&target, &drives, telling::drives(&drives))?;
            }
            Self::Statement { of, format: Some(format) } => {
                print(
                    of.target
                        .remote
                        .text(&of.path(&format!("statement?format={format}")))?
                        .trim_end_matches('\n'),
                )?;
            }
            Self::Statement { of, format: None } => {
                let statement = of.statement()?;
                tell(&of.target, &statement, telling::statement(&statement))?;
            }
            Self::Lines(of) => {
                let lines: Vec<LineView> = of.target.remote.list(&of.path("lines"))?;
                tell(&of.target, &lines, telling::lines(&lines))?;
            }
            Self::Report(import) => return import.run(),
            Self::ReadAgain(reading) => return reading.run(),
            Self::Rate { of, rate } => {
                let report =
                    rate.report.as_deref().map(|start| of.id_starting(start)).transpose()?;
                of.enter("rates", &json!(Rate { report, ..rate }))?;
            }
            Self::Remit { of, transfer } => of.enter("remittances", &transfer.uploaded(&of)?)?,
            Self::Decide { of, question, percent, reason } => {
                of.enter("decisions", &json!({ "question": of.id_starting(&question)?, "percent": percent, "reason": reason }))?;
            }
            Self::Reverse { of, entry, reason } => of.enter(
                "reversals",
                &json!({ "entry": of.id_starting(&entry)?, "reason": reason }),
            )?,
            Self::SignOff { of, digest } => of.enter("sign-off", &json!({ "digest": digest }))?,
            Self::Evidence { of, dir, sources } => {
                let zip =
                    of.target.remote.download(&of.path(&format!("evidence?sources={sources}")))?;
                let unwritable = || format!("could not write to {}", dir.display());
                let kept = earlier::set_aside(&dir).with_context(unwritable)?;
                let unpacked =
                    zip::ZipArchive::new(zip).and_then(|mut archive| archive.extract(&dir));
                unpacked.with_context(unwritable)?;
                let check = format!(
                    "almanac audit verify {} --drive {} --key \"$LOG_KEY\"{}",
                    dir.display(),
                    of.drive,
                    earlier::advice(kept.as_deref())
                );
                tell(
                    &of.target,
                    &json!({ "dir": dir }),
                    format!("To check it, with the log's key from GET /v1/keys:\n  {check}"),
                )?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Of {
    fn path(&self, rest: &str) -> String {
        self.target.path(&format!("drives/{}/{rest}", self.drive))
    }

    fn statement(&self) -> Result<Statement> {
        self.target.remote.get(&self.path("statement"))
    }

    fn enter(&self, route: &str, entry: &Value) -> Result<()> {
        let answer: Value = self.target.remote.post(&self.path(route), entry)?;
        tell(&self.target, &answer, format!("Recorded. {}", telling::dues(&self.statement()?)))
    }

    /// The one id in the statement that begins with `start`. A statement shows the first eight digits
    /// of each id.
    fn id_starting(&self, start: &str) -> Result<String> {
        let statement = self.statement()?;
        let questions = statement
            .questions
            .iter()
            .flat_map(|question| {
                [Some(question.id), question.decision.as_ref().map(|decision| decision.id)]
            })
            .flatten();
        let entries = statement
            .reports
            .iter()
            .map(|report| report.id)
            .chain(statement.rates.iter().map(|rate| rate.id))
            .chain(statement.remittances.iter().map(|remittance| remittance.id));
        let mut fitting =
            entries.chain(questions).map(|id| id.to_string()).filter(|id| id.starts_with(start));
        let only = fitting.next().filter(|_| fitting.next().is_none() && start.len() >= 4);
        only.with_context(|| {
            format!(
                "no one id starts with {start}; almanac drive statement {} lists them",
                self.drive
            )
        })
    }
}

impl Transfer {
    fn uploaded(self, of: &Of) -> Result<Value> {
        let currency = self.currency.or_else(|| typed::currency_in(&self.amount));
        let is_sign = |character: char| {
            !character.is_ascii_digit() && !character.is_whitespace() && !".,'’".contains(character)
        };
        let currency = match currency {
            Some(currency) => currency,
            // The server refuses a sign that is not that of the drive's currency.
            None if self.amount.contains(is_sign) => of.statement()?.currency.to_string(),
            None => anyhow::bail!("name the currency after the amount, as in 5000.00 USD"),
        };
        let amount = json!({ "amount": self.amount, "currency": currency.to_uppercase() });
        let mut remittance = json!({ "beneficiary": self.beneficiary, "amount": amount, "date": self.date, "reference": self.reference });
        if let Some(file) = &self.receipt {
            let Uploaded { hash } = of.target.remote.upload_file(&of.path("receipts"), file)?;
            remittance["receipt"] = json!(hash);
        }
        Ok(remittance)
    }
}

fn tell(target: &Target, value: &impl Serialize, words: String) -> Result<()> {
    Ok(print(if target.remote.json { serde_json::to_string_pretty(value)? } else { words })?)
}
