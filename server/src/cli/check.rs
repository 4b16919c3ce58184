//! `almanac check`: judges manifest files offline, and reports as a compiler does.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anyhow::{Context, Result, ensure};
use chrono::Utc;
use clap::Args;
use imports::files::{self, Fault, ManifestFile};
use manifests::time::Moment;
use manifests::{Finding, Severity, counted, listed};
use serde::Serialize;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

/// How many bytes of a line, on each side of a fault, may be shown.
const CONTEXT: usize = 200;

#[derive(Args)]
pub struct Check {
    /// Files of one manifest or an array of them, and folders to search for *.json
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, for CI
    #[arg(long)]
    json: bool,
    /// The time to judge from, in place of now
    #[arg(long, value_name = "INSTANT")]
    at: Option<Moment>,
}

/// A finding, with as much of a place as it has.
#[derive(Serialize)]
struct Report<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(flatten)]
    finding: &'a Finding,
    #[serde(skip)]
    excerpt: Option<(&'a str, std::ops::Range<usize>)>,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let Found { mut files, unreadable, .. } = Found::under(&self.paths)?;
        let general = files::check(&mut files, self.at.map_or_else(Utc::now, |at| at.0));

        let reports: Vec<_> = (unreadable
            .iter()
            .map(|(name, it)| Report::unplaced(Some(name), it)))
        .chain(files.iter().flat_map(|file| file.faults.iter().map(|it| Report::of(file, it))))
        .chain(general.iter().map(|finding| Report::unplaced(None, finding)))
        .collect();
        let manifests: usize = files.iter().map(|file| file.entries.len()).sum();
        let [errors, risks, warnings] = [Severity::Error, Severity::Risk, Severity::Warning]
            .map(|severity| reports.iter().filter(|it| it.finding.severity == severity).count());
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
            let has_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
            reports
                .iter()
                .map(|it| renderer.render(&[it.shown()]) + "\n\n")
                .chain([summary])
                .collect()
        };
        match writeln!(io::stdout(), "{output}") {
            // A reader such as `head` may leave early, and the verdict still stands.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::from(u8::from(errors > 0))),
        }
    }
}

impl<'a> Report<'a> {
    fn of(file: &'a ManifestFile, Fault { finding, span }: &'a Fault) -> Self {
        let position = file.source.position(span.start);
        Self {
            line: Some(position.line),
            column: Some(position.column),
            excerpt: Some(file.source.excerpt(span)),
            ..Self::unplaced(Some(&file.name), finding)
        }
    }

    fn unplaced(file: Option<&'a str>, finding: &'a Finding) -> Self {
        Self { file, line: None, column: None, finding, excerpt: None }
    }

    fn shown(&self) -> Group<'_> {
        let Finding { severity, code, message, reference, .. } = self.finding;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Risk => Level::WARNING.with_name("risk"),
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(message).id(code);
        let Self { file: Some(file), line: Some(line), column: Some(column), .. } = *self else {
            return Group::with_title(title);
        };
        let (whole, marked) = self.excerpt.clone().unwrap_or_default();
        // A minified file is one line, and laying all of it out for each fault would take minutes.
        let from = whole.floor_char_boundary(marked.start.saturating_sub(CONTEXT));
        let to = whole.floor_char_boundary(marked.start + CONTEXT);
        let mark = (AnnotationKind::Primary.span(marked.start - from..marked.end.min(to) - from))
            .label(reference.as_ref().map(|it| format!("in {it}")));
        let snippet = Snippet::source(&whole[from..to]).line_start(line).annotation(mark);
        if from == 0 {
            return title.element(snippet.path(file));
        }
        title.element(Origin::path(file).line(line).char_column(column)).element(snippet)
    }
}

/// The files under some paths, each once, in the order of the paths and then of their names.
#[derive(Default)]
struct Found {
    files: Vec<ManifestFile>,
    unreadable: Vec<(String, Finding)>,
    seen: HashSet<PathBuf>,
}

impl Found {
    fn under(paths: &[PathBuf]) -> Result<Self> {
        let mut found = Self::default();
        for path in paths {
            fs::metadata(path).with_context(|| format!("could not read {}", path.display()))?;
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let entries: Vec<_> = (walk.filter_entry(is_wanted))
                .filter(|it| !it.as_ref().is_ok_and(|it| it.file_type().is_dir()))
                .collect();
            ensure!(!entries.is_empty(), "{} holds no *.json files", path.display());
            for entry in entries {
                match entry {
                    Ok(entry) => found.read(entry.path()),
                    // A link back to a folder that is being read leads to nothing new.
                    Err(error) => {
                        error.io_error().inspect(|it| found.fail(error.path().unwrap_or(path), it));
                    }
                }
            }
        }
        Ok(found)
    }

    fn read(&mut self, path: &Path) {
        if self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.into())) {
            match fs::read(path) {
                Ok(bytes) => self.files.push(ManifestFile::read(path.to_string_lossy(), &bytes)),
                Err(error) => self.fail(path, &error),
            }
        }
    }

    fn fail(&mut self, path: &Path, error: &io::Error) {
        let name = path.display().to_string();
        let finding = Finding::error("unreadable", "", format!("could not read {name}: {error}"));
        self.unreadable.push((name, finding));
    }
}

/// What is named is always read. Inside a folder, hidden entries such as `.vscode` are not.
fn is_wanted(entry: &DirEntry) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_json = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let kind = entry.file_type();
    entry.depth() == 0 || !is_hidden && (kind.is_dir() || kind.is_file() && is_json)
}
