//! `almanac import`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use api::{
    ChangeRequest, ChangeSummary, ChangeView, GoneRow, ImportOutcome, ImportPreview, Imported,
    PreviewRow, Question, RejectedRow, RowOutcome,
};
use clap::Args;
use events::ChangeId;
use imports::limits;
use imports::plugins::Tree;
use manifests::{Catalogue, Edit, Manifest, Severity, counted};
use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::remote::{Refused, Target};
use super::{progress, report};

#[derive(Args)]
pub struct Import {
    /// A table (CSV, TSV, xlsx, xls, ods or JSON), a list of players' ids, an iCalendar file, or an Unreal Plugins folder
    path: PathBuf,
    /// Only show how it is read
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    answers: Answers,
    #[command(flatten)]
    target: Target,
}

/// The server reads these, and says what is wrong with one.
#[derive(Args, Serialize)]
#[command(next_help_heading = "What the file cannot say")]
#[serde(rename_all = "camelCase")]
struct Answers {
    /// What its rows are: any kind, such as season, offer, challenge or config [default: event]
    #[arg(long)]
    kind: Option<manifests::Kind>,
    /// For times that name none: an IANA zone, or local for each player's own clock
    #[arg(long, value_parser = manifests::read::zone)]
    zone: Option<manifests::schedule::Zone>,
    /// Of a workbook
    #[arg(long)]
    sheet: Option<String>,
    /// Of text that is not Unicode, such as shift_jis
    #[arg(long)]
    encoding: Option<String>,
    /// The row that names the columns, or 0 if none does
    #[arg(long, value_name = "ROW")]
    header: Option<String>,
    /// What columns hold, such as A:name,C:start,D: (the last leaves D out)
    #[arg(long)]
    columns: Vec<String>,
    /// Leave out each column that is not understood, and ask about none
    #[arg(long, value_parser = ["rest"])]
    leave_out: Option<String>,
    /// What becomes of a workbook's hidden rows and columns
    #[arg(long, value_parser = ["leaveOut", "read"])]
    hidden: Option<String>,
    /// Where a calendar's descriptions go: to staff's notes, or to the public [default: notes]
    #[arg(long, value_parser = ["notes", "public", "leaveOut"])]
    descriptions: Option<String>,
    /// How 03/04/2027 is read
    #[arg(long, value_parser = ["dayFirst", "monthFirst"])]
    day_order: Option<String>,
    /// Whether an end that has no time is the last day
    #[arg(long, value_parser = ["included", "excluded"])]
    ends: Option<String>,
    /// For dates that have none. Without it, they come round every year
    #[arg(long)]
    year: Option<String>,
    /// How 1,500 is read
    #[arg(long, value_parser = ["point", "comma"])]
    decimal_mark: Option<String>,
    /// For prices that name none
    #[arg(long)]
    currency: Option<String>,
    /// The id or the name of the pass, for tiers that name none
    #[arg(long)]
    pass: Option<String>,
    /// The id of a new pass's season
    #[arg(long)]
    season: Option<String>,
    /// What becomes of a pass's tiers past the table's last
    #[arg(long, value_parser = ["keep", "remove"])]
    later_tiers: Option<String>,
    /// The id of the config type, for configs that name none
    #[arg(long)]
    config_type: Option<String>,
    /// Whether 50% is 0.5, 50 or 1.5, for a field that does not say
    #[arg(long, value_parser = ["fraction", "number", "added"])]
    percents: Option<String>,
    /// What a row with no id is, where it may or may not be a manifest that is there
    #[arg(long, value_parser = ["same", "new"])]
    unclear: Option<String>,
    /// What becomes of a published schedule of another type, such as a weekly one, when a row gives dates
    #[arg(long, value_parser = ["keep", "replace"])]
    schedules: Option<String>,
    /// Which manifests rows with no id are, such as 5:gala,7: (the last makes row 7 a new one)
    #[arg(long)]
    rows: Vec<String>,
    /// The id or the name of the segment that a list of players' ids is for. Only their hashes are kept
    #[arg(long)]
    segment: Option<String>,
    /// What a list of players' ids does to its segment [default: add]
    #[arg(long, value_parser = ["add", "replace", "remove"])]
    players: Option<String>,
    /// How many digits each numeric id of a player has, to put back lost zeros. 0 takes them as they are
    #[arg(long)]
    digits: Option<String>,
}

impl Import {
    pub fn run(&self) -> Result<ExitCode> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let outcome = match if self.path.is_dir() { self.plugins(&name) } else { self.file(&name) }
        {
            Err(error) => match error.downcast::<Refused>() {
                Ok(Refused(problem)) if [413, 422].contains(&problem.status) => {
                    let faults = problem.findings.iter().map(|finding| &finding.message);
                    let told: Vec<_> = faults
                        .chain(problem.findings.is_empty().then_some(&problem.detail))
                        .map(|message| format!("error: {message}"))
                        .collect();
                    report::print(if self.target.remote.json {
                        serde_json::to_string(&problem)?
                    } else {
                        told.join("\n")
                    })?;
                    return Ok(ExitCode::FAILURE);
                }
                other => return Err(other?.into()),
            },
            Ok(outcome) => outcome,
        };
        report::print(match &outcome {
            _ if self.target.remote.json => serde_json::to_string_pretty(&outcome)?,
            ImportOutcome::Previewed(preview) => previewed(preview, self.preview),
            ImportOutcome::Opened(imported) => {
                let Imported { change, rejected, notes, gone } = &**imported;
                let errors = change
                    .findings
                    .iter()
                    .filter(|finding| finding.severity == Severity::Error)
                    .take(20);
                let errors: String = errors
                    .map(|finding| format!("to mend before it is submitted: {}\n", finding.message))
                    .collect();
                remarks(notes, gone, rejected) + &errors + &self.target.tell(change)
            }
        })?;
        let (is_blocked, rejected) = match &outcome {
            ImportOutcome::Previewed(preview) => {
                let took_nothing =
                    preview.new + preview.edited + preview.unchanged == 0 && !self.preview;
                (took_nothing || !preview.questions.is_empty(), preview.rejected_count)
            }
            ImportOutcome::Opened(imported) => (false, imported.rejected.len()),
        };
        Ok(ExitCode::from(if is_blocked { 1 } else { 3 * u8::from(rejected > 0) }))
    }

    /// Previews the file first, so that the server's questions can be shown with their flags.
    fn file(&self, name: &str) -> Result<ImportOutcome> {
        let bytes = read_at_most(&self.path, limits::BYTES as u64)?;
        ensure!(!bytes.is_empty(), "{} is empty", self.path.display());
        ensure!(
            bytes.len() <= limits::BYTES,
            "{} has more than {} MiB; split it",
            self.path.display(),
            limits::BYTES >> 20
        );
        let query = as_query(&self.answers, name)?;
        let path = self.target.path(&format!("imports?{query}"));
        let remote = &self.target.remote;
        let preview: Box<ImportPreview> = remote.upload(&format!("{path}&preview=true"), &bytes)?;
        if self.preview || !preview.questions.is_empty() {
            return Ok(ImportOutcome::Previewed(preview));
        }
        let outcome = remote.upload(&path, &bytes)?;
        if matches!(outcome, ImportOutcome::Opened(_)) && !remote.json {
            report::print(
                rows(&preview, |row| row.outcome == RowOutcome::Edited) + &counts(&preview),
            )?;
        }
        Ok(outcome)
    }

    fn plugins(&self, name: &str) -> Result<ImportOutcome> {
        let tree = tree_under(&self.path)?;
        let views = self.target.published()?;
        let put = views.into_iter().map(|view| view.manifest).collect();
        let published = Catalogue::default().edited(&Edit { put, ..Edit::default() });
        let import = tree.read(&published)?;
        let changed = import.changed(&published);
        let repeats = self.change_that_holds(&changed)?;
        if self.preview || changed.is_empty() || repeats.is_some() {
            return Ok(ImportOutcome::Previewed(
                ImportPreview { repeats, ..import.preview(&published) }.into(),
            ));
        }
        let put = changed.iter().map(|manifest| manifest.json().clone()).collect();
        let request =
            ChangeRequest { title: format!("Import {name}"), put, ..ChangeRequest::default() };
        let change = self.target.remote.post(&self.target.path("changes"), &request)?;
        let rejected = import.rejected;
        let notes = import.notes;
        Ok(ImportOutcome::Opened(Imported { change, rejected, notes, gone: Vec::new() }.into()))
    }

    fn change_that_holds(&self, changed: &[Manifest]) -> Result<Option<ChangeId>> {
        let changes = self.target.remote.list::<ChangeSummary>(&self.target.path("changes"))?;
        for summary in changes.iter().filter(|change| change.state.is_open()) {
            let change: ChangeView =
                self.target.remote.get(&format!("/v1/changes/{}", summary.id))?;
            if imports::are_all_among(changed, &change.put) {
                return Ok(Some(summary.id));
            }
        }
        Ok(None)
    }
}

fn tree_under(folder: &Path) -> Result<Tree> {
    let mut tree = Tree::default();
    let _spinner = progress::spinner("Looking for plugins");
    let is_passed = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && Tree::passes_over(&entry.file_name().to_string_lossy())
    };
    for entry in
        WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| !is_passed(entry))
    {
        let entry = match entry {
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A link to nowhere, as to an SDK that is not installed, holds no plugin.
            Err(error) if error.path().is_some_and(|path| path.is_symlink() && !path.exists()) => {
                continue;
            }
            entry => entry?,
        };
        let path = entry.path().strip_prefix(folder)?.to_string_lossy();
        if entry.file_type().is_file() && Tree::wants(&path) {
            tree.0.insert(path.into(), read_at_most(entry.path(), Tree::LARGEST_FILE)?);
        }
    }
    let has_plugins = tree.0.keys().any(|path| path.to_lowercase().ends_with(".uplugin"));
    ensure!(
        has_plugins,
        "{} holds no *.uplugin; for a folder of manifests, use almanac push",
        fs::canonicalize(folder)?.display()
    );
    Ok(tree)
}

/// Reads up to `most` bytes, and one more if the file is larger, so that the caller can tell.
fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).with_context(|| format!("could not read {}", path.display()))
}

fn remarks(notes: &[String], gone: &[GoneRow], rejected: &[RejectedRow]) -> String {
    let gone = gone.iter().map(|row| {
        format!("no longer in the file, and kept: {}  {}  {}\n", row.reference, row.name, row.when)
    });
    let rejected =
        rejected.iter().map(|row| format!("left out: row {}: {}\n", row.row, row.message));
    notes.iter().map(|note| format!("note: {note}\n")).chain(gone).chain(rejected).collect()
}

/// The flags that are given, as the parameters of an upload.
pub fn as_query(answers: &impl Serialize, filename: &str) -> Result<String> {
    let answers = serde_json::to_value(answers)?;
    // A flag that is given several times is one list.
    let text = |value: &Value| match value {
        Value::Array(parts) if !parts.is_empty() => {
            Some(parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","))
        }
        _ => value.as_str().map(String::from),
    };
    let given = answers
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(name, answer)| Some((name, text(answer)?)));
    Ok(form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .append_pair("filename", filename)
        .finish())
}

/// A question in words, with the flag that answers it.
pub fn asked(Question { parameter, message, answers }: &Question) -> String {
    let spelled = |letter: char| {
        if letter.is_uppercase() { format!("-{}", letter.to_lowercase()) } else { letter.into() }
    };
    let flag: String = parameter.chars().map(spelled).collect();
    let ways: String = answers
        .iter()
        .map(|answer| format!("\n  --{flag} {}  ({})", answer.value, answer.label))
        .collect();
    format!(
        "question: {message}{}\n",
        if ways.is_empty() { format!(" Answer with --{flag}.") } else { ways }
    )
}

fn previewed(preview: &ImportPreview, lists_rows: bool) -> String {
    if !preview.questions.is_empty() {
        let asks_of_columns =
            preview.table.iter().flat_map(|table| &table.columns).any(|column| column.is_asked);
        let hint = if asks_of_columns {
            " --columns can name any field, and --leave-out rest leaves out what is not understood."
        } else {
            ""
        };
        let questions: String = preview.questions.iter().map(asked).collect();
        return format!("{questions}Nothing is imported until each has its answer.{hint}");
    }
    let why = match preview.repeats {
        Some(change) => format!("Change {change} is open and already holds all this. "),
        None if preview.new + preview.edited == 0 && preview.unchanged > 0 => {
            "All this is already published. ".into()
        }
        None => String::new(),
    };
    let remarks = remarks(&preview.notes, &preview.gone, &preview.rejected);
    format!(
        "{}{remarks}{} {why}No change was opened.",
        rows(preview, |_| lists_rows),
        counts(preview)
    )
}

fn rows(preview: &ImportPreview, is_listed: impl Fn(&PreviewRow) -> bool) -> String {
    let line = |row: &PreviewRow| {
        let mark = match row.outcome {
            RowOutcome::New => '+',
            RowOutcome::Edited => '~',
            RowOutcome::Unchanged => '=',
        };
        let moved = row.moved_from.as_ref().map(|was| format!("  (moved; it was: {was})"));
        format!(
            "{mark} {}  {}  {}{}\n",
            row.reference,
            row.name,
            row.when,
            moved.unwrap_or_default()
        )
    };
    preview.rows.iter().filter(|row| is_listed(row)).map(line).collect()
}

fn counts(preview: &ImportPreview) -> String {
    let &ImportPreview { new, edited, moved, unchanged, gone_count, rejected_count, .. } = preview;
    let moved = if moved > 0 { format!(" ({moved} moved)") } else { String::new() };
    let gone = if gone_count > 0 {
        format!(" {gone_count} no longer in the file,")
    } else {
        String::new()
    };
    let left_out = counted(rejected_count, "row");
    format!("{new} new, {edited} edited{moved}, {unchanged} unchanged,{gone} {left_out} left out.")
}
