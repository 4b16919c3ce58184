//! Turns a finished gesture into an edit in the user's draft.

use api::{Amendment, ChangeSummary, ManifestView, Problem, TimelineWindow};
use events::EnvironmentId;
use leptos::prelude::*;
use manifests::time::Civil;
use serde_json::Value;

use super::view::View;
use crate::address::Address;
use crate::editing::rebase_edit;
use crate::timeline::reschedule::{self, Move, Outcome, Refusal};
use crate::timeline::{Gesture, Subject, window_id};
use crate::ui::frame::{Draft, Here, use_draft, use_here};
use crate::ui::parts::use_go;
use crate::ui::requests::{self, Submission};

#[derive(Clone, Copy)]
pub struct Editing {
    here: Here,
    draft: Draft,
    view: View,
    go: Callback<String>,
    /// The gesture in progress, and the top of its row in pixels.
    pub ghost: RwSignal<Option<(Gesture, f64)>>,
    /// What a screen reader is told.
    pub announcement: RwSignal<String>,
    pub question: RwSignal<Option<Question>>,
    /// The last edit, kept so that it can be undone, or tried again if it failed.
    pub last: RwSignal<Option<Rewrite>>,
    pub reading: Submission,
    pub saving: Submission,
}

#[derive(Clone)]
pub enum Question {
    OneOrAll { one: Box<Rewrite>, all: Result<Box<Rewrite>, Refusal> },
    Refused { name: String, refusal: Refusal },
}

/// An edit of one manifest's schedule, from `before` to `schedule`.
#[derive(Clone)]
pub struct Rewrite {
    pub listed: TimelineWindow,
    before: Value,
    pub schedule: Value,
    /// The key that the window has afterwards, if it is still there.
    key: Option<Civil>,
    /// "Raid Hour is now Wed 7 Mar 2040, 18:00 to 19:00 Berlin."
    pub outcome: String,
    pub is_undoing: bool,
}

impl Editing {
    pub fn new(view: View) -> Self {
        let reading = Submission::without_refresh();
        let saving = Submission::new();
        Self {
            here: use_here(),
            draft: use_draft(),
            view,
            go: use_go(),
            ghost: RwSignal::default(),
            announcement: RwSignal::default(),
            question: RwSignal::default(),
            last: RwSignal::default(),
            reading,
            saving,
        }
    }

    pub fn show_gesture(self, gesture: Gesture, top: f64) {
        self.ghost.set(Some((gesture, top)));
    }

    pub fn announce_gesture(self, gesture: Gesture, top: f64) {
        self.announcement
            .set(format!("{}. Arrows adjust, Enter confirms, Escape cancels.", gesture.in_words()));
        self.show_gesture(gesture, top);
    }

    pub fn cancel(self) {
        if self.ghost.get_untracked().is_some() {
            self.ghost.set(None);
            self.announcement.set("Cancelled.".into());
        }
    }

    pub fn confirm(self) {
        let Some((gesture, _)) = self.ghost.get_untracked() else { return };
        self.ghost.set(None);
        let Gesture { from, to, .. } = gesture.clone();
        let words = gesture.in_words();
        match gesture.subject {
            Subject::New(kind) => {
                let start = Civil(to.start);
                let end = Civil(to.end.unwrap_or(to.start));
                let zone = js_sys::encode_uri_component(&gesture.zone.to_string());
                let editor = self.here.link(&Address::New(kind));
                self.go.run(format!("{editor}?start={start}&end={end}&zone={zone}"));
            }
            Subject::Window(_) if from == to => {}
            Subject::Window(entry) => self.read(entry.listed.clone(), move |unchanged| {
                let name = unchanged.listed.name.clone();
                let key = unchanged.listed.window.key;
                let as_one = |schedule, key| {
                    unchanged.to(schedule, Some(key), format!("{name} is now {words}."))
                };
                match reschedule::moved(&unchanged.schedule, Move { key, from, to })? {
                    Outcome::Only(schedule) => self.save(as_one(schedule, Civil(to.start))),
                    Outcome::Either { one, all } => {
                        let all = all.map(|schedule| {
                            let outcome =
                                format!("{name} is now: {}.", reschedule::in_words(&schedule));
                            let key = Civil(key.0 + (to.start - from.start));
                            Box::new(unchanged.to(schedule, Some(key), outcome))
                        });
                        self.question
                            .set(Some(Question::OneOrAll { one: Box::new(as_one(one, key)), all }));
                    }
                }
                Ok(())
            }),
        }
    }

    pub fn skip(self, listed: TimelineWindow) {
        self.read(listed, move |unchanged| {
            self.save(unchanged.skipping()?);
            Ok(())
        });
    }

    pub fn undo(self, done: &Rewrite) {
        let outcome = format!("{} is back where it was.", done.listed.name);
        let back = done.to(done.before.clone(), Some(done.listed.window.key), outcome);
        self.save(Rewrite { before: done.schedule.clone(), is_undoing: true, ..back });
    }

    pub fn save(self, rewrite: Rewrite) {
        let Rewrite { mut listed, key, is_undoing, .. } = rewrite.clone();
        self.question.set(None);
        self.last.set(Some(rewrite.clone()));
        self.saving.send(rewrite.save(self.here.id(), self.draft), move |draft| {
            let Some(draft) = draft else {
                self.last.set(None);
                let why =
                    "Its schedule has been edited since, and this would write over that edit.";
                return self.refuse(listed.name, why.into());
            };
            let Some(key) = key else { return };
            listed.window.key = key;
            listed.change = if is_undoing { listed.change } else { Some(draft.id) };
            self.view.select_and_focus(window_id(&listed));
        });
    }

    fn refuse(self, name: String, refusal: Refusal) {
        self.question.set(Some(Question::Refused { name, refusal }));
    }

    /// Reads the window's manifest as the draft has it, and tells the user if `edit` refuses.
    fn read(
        self,
        listed: TimelineWindow,
        edit: impl FnOnce(Rewrite) -> Result<(), Refusal> + 'static,
    ) {
        let name = listed.name.clone();
        if untrack(|| self.saving.is_pending() || self.reading.is_pending()) {
            let why = "The last edit is still being saved. Try again in a moment.";
            return self.refuse(name, why.into());
        }
        self.last.set(None);
        let reading = Rewrite::begin(listed, self.here.id(), self.draft);
        self.reading.send(reading, move |unchanged| {
            unchanged.and_then(edit).unwrap_or_else(|refusal| self.refuse(name, refusal));
        });
    }
}

impl Rewrite {
    /// Reads the window's schedule, and returns a rewrite that changes nothing yet.
    async fn begin(
        listed: TimelineWindow,
        environment: EnvironmentId,
        draft: Draft,
    ) -> Result<Result<Self, Refusal>, Problem> {
        let draft = draft.fresh_id().await?;
        if let Some(change) = listed.change.filter(|change| Some(*change) != draft) {
            let why = format!(
                "It is in change {change}, which is not your draft. Open that change to edit it."
            );
            return Ok(Err(why.as_str().into()));
        }
        if draft.is_some_and(|draft| listed.replaced_in.contains(&draft)) {
            let why =
                "Your draft already moves or removes this window. Work on its dashed bar instead.";
            return Ok(Err(why.into()));
        }
        let base = requests::manifest_in(&environment, &listed.reference, draft).await?;
        let schedule = reschedule::schedule_of(&base.manifest, &listed).cloned();
        Ok(schedule.map(|schedule| Self {
            listed,
            before: schedule.clone(),
            schedule,
            key: None,
            outcome: String::new(),
            is_undoing: false,
        }))
    }

    /// Applies the rewrite to the manifest as it is now. `None` if a later edit conflicts with it.
    async fn save(
        self,
        environment: EnvironmentId,
        draft: Draft,
    ) -> Result<Option<ChangeSummary>, Problem> {
        let change = draft.fresh_id().await?;
        let ManifestView { reference, release, manifest, .. } =
            requests::manifest_in(&environment, &self.listed.reference, change).await?;
        let mut manifest = manifest.json().clone();
        let Some(schedule) = rebase_edit(&manifest["schedule"], &self.before, &self.schedule)
        else {
            return Ok(None);
        };
        manifest["schedule"] = schedule;
        let bases = [(reference, release)].into();
        let amendment = Amendment { put: vec![manifest], bases, ..Default::default() };
        let title = crate::changes::title("Reschedule", &self.listed.name);
        draft.save(title, amendment).await.map(Some)
    }

    fn to(&self, schedule: Value, key: Option<Civil>, outcome: String) -> Self {
        Self { schedule, key, outcome, ..self.clone() }
    }

    fn skipping(&self) -> Result<Self, Refusal> {
        let TimelineWindow { name, window, .. } = &self.listed;
        let later =
            if window.slot.is_some() { " Each later slot comes one window later." } else { "" };
        let outcome = format!("{name} skips {}.{later}", window.key.0.format("%a %-d %b %Y"));
        Ok(self.to(reschedule::skipped(&self.schedule, window.key)?, None, outcome))
    }
}
