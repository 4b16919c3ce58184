//! Where work goes: to the browser's storage as it is typed, and to a change when it is saved.

use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::Ref;
use projections::api::{Amendment, ChangeView, Problem};

use super::state::{judge, look_up};
use crate::changes::title;
use crate::editing::typed::text;
use crate::editing::{Remark, Work};
use crate::ui::api;
use crate::ui::frame::{Draft, use_here};
use crate::ui::parts::storage;
use crate::ui::session::use_staff;

/// The place in the browser's storage for one user's work on one manifest.
#[derive(Clone, Copy)]
pub struct Shelf(StoredValue<String>);

impl Shelf {
    pub fn new(subject: &str) -> Self {
        let user = use_staff().user.get_untracked().id;
        Self(StoredValue::new(format!("almanac.work.{user}.{}.{subject}", use_here().id())))
    }

    pub fn take_down(self) -> Option<Work> {
        serde_json::from_str(&storage()?.get_item(&self.0.read_value()).ok()??).ok()
    }

    /// Whether it is safe there: storage may be full, or forbidden.
    pub fn keep(self, work: &Work) -> bool {
        let (Some(storage), key) = (storage(), self.0.get_value()) else { return false };
        match serde_json::to_string(work) {
            Ok(written) if work.is_unsaved() => storage.set_item(&key, &written).is_ok(),
            _ => storage.remove_item(&key).is_ok(),
        }
    }
}

pub enum Outcome {
    Saved(Box<ChangeView>, Ref),
    /// It cannot be read as a manifest. The findings say why.
    Unfinished,
    /// A colleague got there first, and their edit must be seen before it is written over.
    Behind,
}

pub struct Saving {
    pub environment: EnvironmentId,
    pub draft: Draft,
    /// The change to save to, where that is not the user's draft.
    pub target: Option<ChangeId>,
    /// The change that the manifest was read with.
    pub change: Option<ChangeId>,
    pub is_new: bool,
    pub work: Work,
}

impl Saving {
    pub async fn send(self) -> Result<Outcome, Problem> {
        let Self { environment, draft, target, change, is_new, work } = self;
        let findings = judge(environment.clone(), change, work.value.clone(), is_new).await?;
        let written = format!("{}/{}", text(&work.value["kind"]), text(&work.value["id"]));
        let is_readable = !findings.iter().any(Remark::prevents_saving);
        let Some(reference) = written.parse::<Ref>().ok().filter(|_| is_readable) else {
            return Ok(Outcome::Unfinished);
        };
        let mut amendment = Amendment::default();
        if !is_new && let Some(latest) = look_up(environment, change, written).await? {
            if work.is_behind(latest.manifest.json()) {
                return Ok(Outcome::Behind);
            }
            amendment
                .bases
                .extend((latest.release > 0).then(|| (reference.clone(), latest.release)));
        }
        let title = title(if is_new { "Add" } else { "Edit" }, &text(&work.value["name"]));
        amendment.put.push(work.value);
        let change = match target {
            Some(change) => api::amend(change, &amendment).await?,
            None => draft.save(title, amendment).await?,
        };
        Ok(Outcome::Saved(Box::new(change), reference))
    }
}
