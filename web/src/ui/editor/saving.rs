//! Keeps an edit in the browser's storage as it is typed, and sends it to a change when it is
//! saved.

use api::{Amendment, Problem};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::json::canonical;
use manifests::{Finding, Ref};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::state::{check_manifest, look_up};
use crate::changes::title;
use crate::editing::typed::text;
use crate::editing::{FormFinding, WorkingCopy};
use crate::ui::frame::{Draft, use_here};
use crate::ui::parts::storage;
use crate::ui::requests;
use crate::ui::session::use_staff;

/// The place in the browser's storage for one user's unsaved edit of one manifest.
#[derive(Clone, Copy)]
pub struct Autosave {
    /// The part of the storage key that names the user and the environment.
    owner: StoredValue<String>,
    subject: StoredValue<String>,
}

impl Autosave {
    pub fn new(subject: &str) -> Self {
        let user = use_staff().user.get_untracked().id;
        let owner = StoredValue::new(format!("{user}.{}", use_here().id()));
        Self { owner, subject: StoredValue::new(subject.into()) }
    }

    pub fn restore(self) -> Option<WorkingCopy> {
        self.read("work")
    }

    /// Stores the edit if it is unsaved, and otherwise clears it. Returns false if storage is full
    /// or forbidden.
    pub fn store(self, work: &WorkingCopy) -> bool {
        self.write("work", work.is_unsaved().then_some(work))
    }

    /// The manifest that a save sent before the page was reloaded, if no answer came.
    pub fn unanswered(self) -> Option<Value> {
        self.read("sent")
    }

    pub fn store_unanswered(self, sent: Option<&Value>) {
        self.write("sent", sent);
    }

    /// Switches to the key of the manifest's edit page, once a new manifest has been saved.
    pub fn move_to(self, reference: &Ref) {
        self.write::<WorkingCopy>("work", None);
        self.store_unanswered(None);
        self.subject.set_value(reference.to_string());
    }

    fn key(self, what: &str) -> String {
        format!("almanac.{what}.{}.{}", self.owner.get_value(), self.subject.get_value())
    }

    fn read<T: DeserializeOwned>(self, what: &str) -> Option<T> {
        serde_json::from_str(&storage()?.get_item(&self.key(what)).ok()??).ok()
    }

    fn write<T: Serialize>(self, what: &str, value: Option<&T>) -> bool {
        let Some(storage) = storage() else { return false };
        match value.and_then(|value| serde_json::to_string(value).ok()) {
            Some(written) => storage.set_item(&self.key(what), &written).is_ok(),
            None => storage.remove_item(&self.key(what)).is_ok(),
        }
    }
}

/// Whether the server's manifest is the one that a save sent.
pub fn has_arrived(sent: Option<&Value>, latest: &Value) -> bool {
    sent.is_some_and(|sent| canonical(sent) == canonical(latest))
}

pub enum Outcome {
    Saved(ChangeId, Ref),
    /// The form's value cannot be read as a manifest yet. The findings say why.
    Invalid,
    /// A colleague saved first, and the user must see that edit before writing over it.
    Stale,
}

pub struct Saving {
    pub environment: EnvironmentId,
    pub draft: Draft,
    /// The change to save to, where that is not the user's draft.
    pub target: Option<ChangeId>,
    pub is_new: bool,
    pub work: WorkingCopy,
    /// The findings of `work`, if the editor has them already. Checking a large draft takes a while.
    pub findings: Option<Vec<Finding>>,
    /// The manifest that an earlier, unanswered save sent. This save replaces it when it sends its
    /// own.
    pub unanswered: RwSignal<Option<Value>>,
}

impl Saving {
    pub async fn send(self) -> Result<Outcome, Problem> {
        let Self { environment, draft, target, is_new, work, findings, unanswered } = self;
        let earlier = unanswered.try_get_untracked().flatten();
        let change = match target {
            Some(_) => target,
            None => draft.fresh_id().await?,
        };
        let written = format!("{}/{}", text(&work.value["kind"]), text(&work.value["id"]));
        let latest = look_up(environment.clone(), change, written.clone()).await?;
        let is_own = latest
            .as_ref()
            .is_some_and(|latest| has_arrived(earlier.as_ref(), latest.manifest.json()));
        let findings = match findings {
            Some(findings) => findings,
            None => {
                check_manifest(environment, change, work.value.clone(), is_new && !is_own).await?
            }
        };
        let is_readable = !findings.iter().any(FormFinding::prevents_saving);
        let Some(reference) = written.parse::<Ref>().ok().filter(|_| is_readable) else {
            return Ok(Outcome::Invalid);
        };
        let mut amendment = Amendment::default();
        if let Some(latest) = latest {
            if !is_own && work.is_behind(latest.manifest.json()) {
                return Ok(Outcome::Stale);
            }
            amendment
                .bases
                .extend((latest.release > 0).then(|| (reference.clone(), latest.release)));
        }
        let title = title(if is_new { "Add" } else { "Edit" }, &text(&work.value["name"]));
        unanswered.try_set(Some(work.value.clone()));
        amendment.put.push(work.value);
        let answer = match target {
            Some(change) => requests::amend(change, &amendment).await,
            None => draft.save(title, amendment).await,
        };
        if matches!(answer, Err(Problem { status: 400..500, .. })) {
            unanswered.try_set(earlier);
        }
        Ok(Outcome::Saved(answer?.id, reference))
    }
}
