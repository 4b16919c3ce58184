//! Works out what one action does to many manifests. A preview and the edits that are saved are the
//! same [`BulkPlan`].

use std::collections::BTreeMap;

use serde_json::Value;

use crate::bulk::{Action, MOST_SELECTED};
use crate::schedule::Zone;
use crate::time::{Civil, Instant, tzdb};
use crate::{Catalogue, Digest, Edit, Finding, Manifest, Ref, read};

mod calendar;
mod companions;
mod copy_names;
mod copying;
mod fields;
mod months;
mod moving;
mod prices;
mod retiring;
mod rewording;
mod templates;

pub use calendar::opening;
pub use prices::priced_in;
pub use templates::{from_template, template};

/// What an action does to each manifest that it concerns.
#[derive(Debug, Default)]
pub struct BulkPlan {
    pub steps: Vec<Step>,
    /// The manifests that are left alone, by the sentence that says why.
    pub skipped: BTreeMap<String, Vec<Manifest>>,
    /// The selected refs that name nothing, as after a colleague's removal.
    pub absent: Vec<Ref>,
    pub lead: Option<Lead>,
}

#[derive(Debug)]
pub struct Step {
    /// The manifest as it is, or the one that is copied.
    pub source: Manifest,
    pub effect: Effect,
    /// Sentences on what its fields do not show.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum Effect {
    Edited(Manifest),
    Removed,
    /// It moves with what it takes its dates from, and needs no edit.
    Follows,
    Copied(Manifest),
    /// It could be copied, and is not chosen.
    Offered,
}

/// The copy by which the other copies are dated and named.
#[derive(Debug)]
pub struct Lead {
    pub source: Manifest,
    pub name: String,
    pub start: Civil,
    pub zone: Option<Zone>,
}

/// What `action` does to `selected`, which are manifests of `catalogue`, each once. A finding points
/// into the action.
pub fn plan(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    action: &Action,
    now: Instant,
) -> Result<BulkPlan, Finding> {
    if selected.len() > MOST_SELECTED {
        let message = format!("one action takes up to {MOST_SELECTED} manifests; select fewer");
        return Err(Finding::invalid("", message));
    }
    match action {
        Action::Edit(edit) => fields::set(selected, edit),
        Action::Reprice(repricing) => prices::reprice(selected, repricing),
        Action::Tag(tagging) => fields::tag(selected, tagging),
        Action::Move(shift) => moving::move_in_time(catalogue, selected, shift, now),
        Action::Retire(retirement) => retiring::retire(catalogue, selected, retirement, now),
        Action::Copy(copying) => copying::with_companions(catalogue, selected, copying, now),
    }
}

/// A manifest's new JSON with notes on it, or a sentence on why it is left alone.
type Rewritten = Result<(Value, Vec<String>), String>;

impl BulkPlan {
    /// What the plan writes and removes.
    pub fn edit(&self) -> Edit {
        let mut edit = Edit::default();
        for step in &self.steps {
            match &step.effect {
                Effect::Edited(manifest) | Effect::Copied(manifest) => {
                    edit.put.push(manifest.clone());
                }
                Effect::Removed => edit.remove.push(step.source.reference.clone()),
                Effect::Follows | Effect::Offered => {}
            }
        }
        edit
    }

    /// `catalogue` with the plan carried out.
    pub fn applied_to(&self, catalogue: &Catalogue) -> Catalogue {
        catalogue.edited(&catalogue.pin_zones(&self.edit(), tzdb::rules))
    }

    /// Names what the plan writes and removes, and what each of those was. Once a plan is carried out,
    /// the same action therefore gives another digest.
    pub fn digest(&self) -> Digest {
        let mut parts = Vec::new();
        for Step { source, effect, .. } in &self.steps {
            let after = match effect {
                Effect::Edited(manifest) | Effect::Copied(manifest) => manifest.canonical(),
                Effect::Removed => "",
                Effect::Follows | Effect::Offered => continue,
            };
            parts.extend(Digest::of(source.canonical()).0);
            parts.extend(Digest::of(after).0);
        }
        Digest::of(parts)
    }

    fn of_each(selected: &[&Manifest], rewrite: impl Fn(&Manifest) -> Rewritten) -> Self {
        let mut plan = Self::default();
        for manifest in selected {
            plan.rewrite(manifest, rewrite(manifest));
        }
        plan
    }

    /// Adds the edit of `source`, or why there is none, and gives whether there is one.
    fn rewrite(&mut self, source: &Manifest, rewritten: Rewritten) -> bool {
        let edited = rewritten.and_then(|(written, notes)| match written == *source.json() {
            true => Err("It is like that already.".to_owned()),
            false => Ok((readable(&written)?, notes)),
        });
        let is_edited = edited.is_ok();
        match edited {
            Ok((manifest, notes)) => self.add(source, Effect::Edited(manifest), notes),
            Err(why) => self.skip(source, why),
        }
        is_edited
    }

    fn add(&mut self, source: &Manifest, effect: Effect, notes: Vec<String>) {
        self.steps.push(Step { source: source.clone(), effect, notes });
    }

    fn skip(&mut self, source: &Manifest, why: String) {
        self.skipped.entry(why).or_default().push(source.clone());
    }
}

/// The manifest, or a sentence on its first fault.
fn readable(written: &Value) -> Result<Manifest, String> {
    read::manifest(written).map_err(|faults| {
        let message = faults.first().map_or("", |fault| fault.message.as_str());
        format!("The result would not be valid: {}.", message.trim_end_matches(['.', '?']))
    })
}

/// Removes a field of an object.
fn take(within: &mut Value, field: &str) -> Option<Value> {
    within.as_object_mut()?.remove(field)
}
