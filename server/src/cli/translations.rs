//! `almanac translations`: one language out to translators, and back.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use api::TranslationReport;
use clap::{Args, Subcommand};

use super::remote::Target;
use super::report;

#[derive(Subcommand)]
pub enum Translations {
    /// Writes one language's texts to a file for translators
    Export(Export),
    /// Merges a file of translations into your draft. Exits 3 if it refused any text
    Import(Import),
}

#[derive(Args)]
pub struct Export {
    /// The file to write. One that ends in .csv or .xlsx is a table, and any other is XLIFF
    file: PathBuf,
    /// The language to translate into, such as de or pt-BR
    #[arg(long)]
    language: String,
    /// Only these texts. Those that are needed are the stale and the missing [default: all]
    #[arg(long, value_parser = ["needed", "missing", "stale", "translated"])]
    only: Option<String>,
    /// Include the texts that are under embargo
    #[arg(long)]
    embargoed: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
pub struct Import {
    /// XLIFF 1.2 or 2.0, or a table
    file: PathBuf,
    /// The language that it is in [default: the one that the file names]
    #[arg(long)]
    language: Option<String>,
    /// Of a workbook
    #[arg(long)]
    sheet: Option<String>,
    /// Of a table in text that is not Unicode, such as shift_jis
    #[arg(long)]
    encoding: Option<String>,
    /// Only show what it would do
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    target: Target,
}

impl Translations {
    pub fn run(&self) -> Result<ExitCode> {
        match self {
            Self::Export(export) => export.run(),
            Self::Import(import) => import.run(),
        }
    }
}

fn address(target: &Target, parameters: &[(&str, Option<&str>)]) -> String {
    let given = parameters.iter().filter_map(|&(name, value)| Some((name, value?)));
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    target.path(&format!("translations?{query}"))
}

fn format_of(file: &Path) -> &'static str {
    let ends_in =
        |format: &&str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(format));
    ["csv", "xlsx"].into_iter().find(ends_in).unwrap_or("xliff")
}

impl Export {
    fn run(&self) -> Result<ExitCode> {
        let parameters = [
            ("language", Some(self.language.as_str())),
            ("format", Some(format_of(&self.file))),
            ("only", self.only.as_deref()),
            ("embargoed", self.embargoed.then_some("true")),
        ];
        let mut texts = self.target.remote.download(&address(&self.target, &parameters))?;
        std::io::Seek::rewind(&mut texts)?;
        File::create(&self.file)
            .and_then(|mut file| std::io::copy(&mut texts, &mut file))
            .with_context(|| format!("could not write {}", self.file.display()))?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Import {
    fn run(&self) -> Result<ExitCode> {
        let parameters = [
            ("language", self.language.as_deref()),
            ("sheet", self.sheet.as_deref()),
            ("encoding", self.encoding.as_deref()),
            ("preview", self.preview.then_some("true")),
        ];
        let remote = &self.target.remote;
        let done: TranslationReport =
            remote.upload_file(&address(&self.target, &parameters), &self.file)?;
        report::print(if remote.json {
            serde_json::to_string_pretty(&done)?
        } else {
            told(&done)
        })?;
        Ok(ExitCode::from(if done.refused > 0 { 3 } else { 0 }))
    }
}

fn told(done: &TranslationReport) -> String {
    let problems = done.problems.iter();
    let mut lines: Vec<_> =
        problems.map(|own| format!("{}, {}: {}", own.place, own.id, own.message)).collect();
    lines.push(format!("{}: {}.", done.language, done.in_words()));
    lines.push(match done.change {
        Some(change) => format!("They are in change {change}."),
        None => "Nothing was written.".into(),
    });
    lines.join("\n")
}
