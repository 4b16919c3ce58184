//! What every control of one editor shares.

use std::collections::BTreeMap;
use std::time::Duration;

use api::{ManifestFilter, ManifestView, Problem, Trial};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::kinds::Settings;
use manifests::targeting::AttributeType;
use manifests::{Finding, Id, Kind, Manifest};
use serde_json::Value;

use super::patch::Patching;
use crate::editing::typed::text;
use crate::editing::{FormFinding, Source, WorkingCopy};
use crate::ui::catalogue::named;
use crate::ui::frame::{Here, use_here};
use crate::ui::requests::{self, Remote};

/// How long typing must pause before the server is asked about it.
const PAUSE: Duration = Duration::from_millis(300);

/// How many findings about the rest of the change the editor shows. A large change may have thousands.
pub const OTHERS_SHOWN: usize = 20;

#[derive(Clone, Copy)]
pub struct Editor {
    pub here: Here,
    pub kind: Kind,
    pub is_new: bool,
    /// The change whose manifests the pickers offer and the checks see.
    pub change: Signal<Option<ChangeId>>,
    pub work: RwSignal<WorkingCopy>,
    /// The manifest as it was when typing last paused.
    pub settled: RwSignal<Value>,
    pub findings: Remote<Vec<Finding>>,
    /// Whether the user has tried to save. Until then, empty fields are not marked as errors.
    pub tried: RwSignal<bool>,
    /// Each finding, after the path of the field that shows it, if any does.
    pub form_findings: Memo<Vec<(Option<String>, FormFinding)>>,
    /// The paths of the fields on screen.
    pub fields: RwSignal<Vec<String>>,
    /// The names of the manifests that pickers hold, by ref.
    pub names: RwSignal<BTreeMap<String, String>>,
    /// Whether a picture is being uploaded, which saving must wait for.
    pub uploading: RwSignal<bool>,
    /// What the last save sent, while no answer has said whether it arrived.
    pub unanswered: RwSignal<Option<Value>>,
    /// Set in the editor of a patch, whose manifest is the patched target.
    pub patching: Option<Patching>,
    settings: Remote<Vec<ManifestView>>,
}

impl Editor {
    pub fn new(
        kind: Kind,
        is_new: bool,
        change: Signal<Option<ChangeId>>,
        work: WorkingCopy,
        unanswered: Option<Value>,
    ) -> Self {
        let here = use_here();
        let settled = RwSignal::new(work.value.clone());
        let work = RwSignal::new(work);
        Effect::new(move |waiting: Option<Option<TimeoutHandle>>| {
            work.track();
            waiting.flatten().inspect(|timer| timer.clear());
            let settle = move || {
                let Some(value) = work.try_with_untracked(|work| work.value.clone()) else {
                    return;
                };
                settled.maybe_update(|old| std::mem::replace(old, value) != *old);
            };
            set_timeout_with_handle(settle, PAUSE).ok()
        });
        let unanswered = RwSignal::new(unanswered);
        let findings = Remote::new(move || {
            let manifest = settled.get();
            let needs_free_id = is_new && !shares_id(&manifest, unanswered.read().as_ref());
            check_manifest(here.id(), change.get(), manifest, needs_free_id)
        });
        let fields = RwSignal::new(Vec::new());
        let form_findings = Memo::new(move |_| {
            let found = findings.get().unwrap_or_default().into_iter();
            let form_findings =
                found.map(|finding| FormFinding::on(&settled.read_untracked(), finding));
            form_findings
                .map(|form_finding| (form_finding.shown_at(&fields.read()).cloned(), form_finding))
                .collect()
        });
        let settings = Remote::new(move || {
            requests::search(&here.id(), &filter(Some(Kind::Settings), "", change.get())).all()
        });
        Self {
            here,
            kind,
            is_new,
            change,
            work,
            settled,
            findings,
            tried: RwSignal::default(),
            form_findings,
            fields,
            names: RwSignal::default(),
            uploading: RwSignal::default(),
            unanswered,
            patching: None,
            settings,
        }
    }

    /// The editor of a patch inside this one. It shares this one's findings.
    pub fn of_a_target(self, kind: Kind, work: RwSignal<WorkingCopy>, patching: Patching) -> Self {
        Self { kind, is_new: false, work, patching: Some(patching), ..self }
    }

    /// The game's settings, or `Some(None)` once it is known to have none.
    pub fn settings(self) -> Option<Option<Manifest>> {
        self.settings.with(|all| all.first().map(|view| view.manifest.clone()))
    }

    pub fn attributes(self) -> BTreeMap<Id, AttributeType> {
        let declared =
            |manifest: Manifest| Some(manifest.spec_as::<Settings>()?.attributes.clone());
        self.settings().flatten().and_then(declared).unwrap_or_default()
    }

    /// The findings of `manifest`, if it is what the checks last finished with.
    pub fn findings_of(self, manifest: &Value) -> Option<Vec<Finding>> {
        let is_current = *self.settled.read() == *manifest
            && !self.findings.is_reading()
            && self.findings.problem().is_none();
        self.findings.get().filter(|_| is_current)
    }

    pub fn choices(self, source: Source) -> Vec<Value> {
        let all = |list: &Value| list.as_array().cloned().unwrap_or_default();
        match source {
            Source::Settings(list) => {
                let listed = self
                    .settings
                    .with(|settings| Some(all(&settings.first()?.manifest.json()["spec"][list])));
                listed.flatten().unwrap_or_default()
            }
            Source::Ranks => {
                let spec = &self.work.read().value["spec"];
                let ranks_of = |holder: &Value| {
                    let mut ranks = all(&holder["ranks"]);
                    ranks.extend(holder.get("topRank").cloned());
                    ranks
                };
                let of_seasons =
                    all(&spec["seasonRanks"]).into_iter().flat_map(|kept| ranks_of(&kept));
                let mut ids = Vec::new();
                for rank in ranks_of(spec).into_iter().chain(of_seasons) {
                    ids.extend(rank.get("id").filter(|id| !ids.contains(*id)).cloned());
                }
                ids
            }
        }
    }
}

pub fn filter(kind: Option<Kind>, words: &str, change: Option<ChangeId>) -> ManifestFilter {
    let q =
        Some(words.trim().chars().take(300).collect::<String>()).filter(|words| !words.is_empty());
    ManifestFilter { kind: kind.map(|kind| kind.to_string()), q, change, ..Default::default() }
}

/// The manifest with this ref, if there is one. It uses a search, since a browser logs a 404 as an
/// error.
pub async fn look_up(
    environment: EnvironmentId,
    change: Option<ChangeId>,
    reference: String,
) -> Result<Option<ManifestView>, Problem> {
    let Ok(reference) = reference.parse::<manifests::Ref>() else { return Ok(None) };
    let filter = ManifestFilter { refs: Some(reference.to_string()), change, ..Default::default() };
    Ok(requests::search(&environment, &filter).all().await?.pop())
}

pub fn shares_id(manifest: &Value, other: Option<&Value>) -> bool {
    other.is_some_and(|other| other["id"] == manifest["id"])
}

/// The server's findings for a manifest. With `needs_free_id`, an id that is taken is a finding
/// too, since the server would read the new manifest as an edit of the other.
pub async fn check_manifest(
    environment: EnvironmentId,
    change: Option<ChangeId>,
    manifest: Value,
    needs_free_id: bool,
) -> Result<Vec<Finding>, Problem> {
    let reference = format!("{}/{}", text(&manifest["kind"]), text(&manifest["id"]));
    if needs_free_id && let Some(other) = look_up(environment.clone(), change, reference).await? {
        let message = format!("“{}” has this id already, so choose another", other.manifest.name);
        return Ok(vec![Finding::invalid("/put/0/id", message)]);
    }
    let trial = Trial { put: vec![manifest], change, ..Trial::default() };
    let findings = requests::trial(&environment, &trial, OTHERS_SHOWN).await?.items;
    named(environment, findings, change).await
}
