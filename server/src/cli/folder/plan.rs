use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use api::{ChangeRequest, ChangeState, ChangeSummary, ChangeView, Page, Trial};
use clap::Args;
use manifests::{Difference, Finding, Manifest, Ref, Severity, counted, diff, json};
use serde::Serialize;
use serde_json::Value;

use super::memory::Pushed;
use super::{Drift, Folder, digest};
use crate::cli::remote::Target;
use crate::cli::report::{self, Report};

#[derive(Args)]
struct Source {
    /// The folder of manifests
    dir: PathBuf,
    /// Take the folder for the whole truth: undo and remove whatever the server has that differs
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
pub struct Plan {
    /// Exit 3 if a push would change something
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Args)]
pub struct Push {
    /// The change's title
    #[arg(long, default_value = "Push from a folder")]
    title: String,
    /// Also submit it for review
    #[arg(long)]
    submit: bool,
    #[command(flatten)]
    source: Source,
}

/// What a push would do.
#[derive(Default, Serialize)]
struct Outlook {
    diff: Vec<Difference>,
    /// Changed on both sides.
    conflicts: Vec<Ref>,
    /// Changed on the server alone, and left so.
    behind: Vec<Ref>,
    findings: Vec<Finding>,
    change: Option<ChangeView>,
    #[serde(skip)]
    request: ChangeRequest,
}

impl Plan {
    pub fn run(&self) -> Result<ExitCode> {
        let Some((folder, outlook)) = self.source.look()? else { return Ok(ExitCode::FAILURE) };
        outlook.print(&folder, &self.source.target)?;
        let differs = self.exit_code && !outlook.diff.is_empty();
        Ok(ExitCode::from(if outlook.is_blocked() { 1 } else { 3 * u8::from(differs) }))
    }
}

impl Push {
    pub fn run(&self) -> Result<ExitCode> {
        let Some((folder, mut outlook)) = self.source.look()? else { return Ok(ExitCode::FAILURE) };
        let target = &self.source.target;
        if !outlook.is_blocked() && !outlook.diff.is_empty() {
            outlook.request.title.clone_from(&self.title);
            let mut change: ChangeView = match identical_open_change(target, &outlook.request)? {
                Some(open) => open,
                None => target.remote.post(&target.path("changes"), &outlook.request)?,
            };
            let mut memory = folder.memory.clone();
            let refs = outlook.request.bases.keys();
            refs.clone().for_each(|reference| memory.see(reference, folder.base(reference)));
            let digests = refs
                .map(|reference| (reference.clone(), folder.ours(reference).map(digest)))
                .collect();
            memory.pushes.retain(|push| push.change != change.summary.id);
            memory.pushes.push(Pushed { change: change.summary.id, digests });
            folder.remember(&memory)?;
            if self.submit && change.summary.state == ChangeState::Draft {
                change = target.remote.post(
                    &format!("/v1/changes/{}/submit", change.summary.id),
                    &serde_json::Map::new(),
                )?;
            }
            outlook.change = Some(change);
        }
        outlook.print(&folder, target)?;
        Ok(ExitCode::from(u8::from(outlook.is_blocked())))
    }
}

/// A recent open change that already holds all that `request` does, so that a job may run twice.
fn identical_open_change(target: &Target, request: &ChangeRequest) -> Result<Option<ChangeView>> {
    let open: Page<ChangeSummary> = target.remote.get(&target.path("changes?open=true"))?;
    for summary in open.items.iter().filter(|summary| summary.manifests == request.bases.len()) {
        let change: ChangeView = target.remote.get(&format!("/v1/changes/{}", summary.id))?;
        let is_same = change.put.iter().map(Manifest::json).eq(&request.put)
            && change.remove == request.remove;
        if is_same && change.overtaken.is_empty() {
            return Ok(Some(change));
        }
    }
    Ok(None)
}

impl Source {
    fn look(&self) -> Result<Option<(Folder, Outlook)>> {
        let Some(folder) = Folder::open(&self.dir, &self.target)? else { return Ok(None) };
        let mut outlook = Outlook::default();
        for (reference, drift) in folder.drifts() {
            match drift {
                Drift::Theirs if !self.overwrite => outlook.behind.push(reference.clone()),
                Drift::Both if !self.overwrite => outlook.conflicts.push(reference.clone()),
                _ => outlook.add(&folder, reference),
            }
        }
        if !outlook.diff.is_empty() {
            let ChangeRequest { put, remove, .. } = outlook.request.clone();
            let found: Page<Finding> = self
                .target
                .remote
                .post(&self.target.path("checks"), &Trial { put, remove, change: None })?;
            outlook.findings = found.items;
        }
        Ok(Some((folder, outlook)))
    }
}

impl Outlook {
    fn add(&mut self, folder: &Folder, reference: &Ref) {
        self.diff.extend(diff(reference, folder.theirs(reference), folder.ours(reference)));
        match folder.ours(reference) {
            Some(manifest) => self.request.put.push(manifest.json().clone()),
            None => self.request.remove.push(reference.clone()),
        }
        // A release between this look and the push then overtakes the change.
        self.request.bases.insert(
            reference.clone(),
            folder.published.get(reference).map_or(0, |view| view.release),
        );
    }

    fn is_blocked(&self) -> bool {
        !self.conflicts.is_empty()
            || self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    fn print(&self, folder: &Folder, target: &Target) -> Result<()> {
        if target.remote.json {
            return Ok(report::print(serde_json::to_string_pretty(self)?)?);
        }
        let mut lines: Vec<_> = self
            .diff
            .chunk_by(|a, b| a.reference == b.reference)
            .map(told)
            .map(report::inert)
            .collect();
        lines.extend(
            self.conflicts
                .iter()
                .map(|reference| format!("! {reference} has changed both here and on the server")),
        );
        let placed = |finding: &Finding| {
            let (file, entry) = folder.place(finding.reference.as_ref()?)?;
            Some(report::render(&[Report::of(file, &entry.place(finding.clone()))]))
        };
        let shown = |finding| {
            placed(finding).unwrap_or_else(|| report::render(&[Report::unplaced(None, finding)]))
        };
        lines
            .extend(self.findings.iter().map(|finding| format!("\n{}", shown(finding).trim_end())));
        lines.extend((!lines.is_empty()).then(String::new));
        if !self.behind.is_empty() {
            lines.push(format!(
                "The folder has not pulled what the server has of {}. A push leaves that as it is.",
                counted(self.behind.len(), "manifest")
            ));
        }
        let put = self.request.put.len();
        let remove = self.request.remove.len();
        lines.push(match &self.change {
            Some(change) => report::inert(target.tell(change)),
            None if !self.conflicts.is_empty() => {
                "Nothing can be pushed yet. Pull first, or push with --overwrite.".into()
            }
            None if self.is_blocked() => {
                "Nothing can be pushed until the errors are mended.".into()
            }
            None if self.diff.is_empty() => format!("No difference to push to {}.", target.id()),
            None => format!(
                "A push to {} would put {} and remove {remove}.",
                target.id(),
                counted(put, "manifest")
            ),
        });
        Ok(report::print_styled(&lines.join("\n"))?)
    }
}

/// One manifest's differences.
fn told(differences: &[Difference]) -> String {
    let shown =
        |value: &Value| if value.is_null() { "nothing".into() } else { json::canonical(value) };
    match differences {
        [whole] if whole.path.is_empty() => {
            format!("{} {}", if whole.after.is_null() { '-' } else { '+' }, whole.reference)
        }
        _ => differences.iter().fold(
            format!("~ {}", differences[0].reference),
            |text, difference| {
                format!(
                    "{text}\n    {}: {} → {}",
                    difference.path,
                    shown(&difference.before),
                    shown(&difference.after)
                )
            },
        ),
    }
}
