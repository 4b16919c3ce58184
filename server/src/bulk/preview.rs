//! Shows a plan as a table of before and after. Only the page that is asked for is described.

use std::collections::BTreeSet;

use api::{
    BulkEffect, BulkField, BulkPreview, BulkRow, BulkTiming, LeadingCopy, LikeFindings, NamedRef,
    SkippedManifests, WhenItRuns,
};
use decisions::Context;
use manifests::planning::bulk::{Effect, Lead, Step, opening};
use manifests::time::Instant;
use manifests::{Catalogue, Manifest, json};
use serde_json::Value;

use super::acting::Planned;
use crate::http::{Paging, Result};

/// All the references of a copy differ, which says nothing new. Its reveal and its words do.
const SHOWN_OF_A_COPY: [&str; 4] = ["/revealAt", "/description", "/spec/body", "/spec/linkLabel"];

pub fn preview(cx: Context, planned: &Planned, paging: &Paging) -> Result<BulkPreview> {
    let Planned { plan, environment, draft, before, sources } = planned;
    let edit = plan.edit();
    let after = plan.applied_to(before);
    let change = draft.map(|draft| draft.id);
    let mut findings =
        LikeFindings::of(cx.findings_with(environment, change, &edit.put, &edit.remove)?);
    findings.iter_mut().for_each(|like| like.findings.truncate(LikeFindings::FEW));
    let steps = paging.page_by_place(plan.steps.iter().collect())?;
    let skipped = plan.skipped.iter().map(|(why, manifests)| SkippedManifests {
        why: why.clone(),
        manifests: manifests.iter().map(named).collect(),
    });
    let absent = (!plan.absent.is_empty()).then(|| SkippedManifests {
        why: "It does not exist, or your draft removes it.".into(),
        manifests: (plan.absent.iter())
            .map(|reference| NamedRef { reference: reference.clone(), name: reference.to_string() })
            .collect(),
    });
    let describe = |step: &Step| {
        let mut row = row(step, sources, &after, cx.now);
        if row.effect == BulkEffect::Copied && environment.stops.contains_key(&row.reference) {
            row.notes.push("It is stopped, and its copy will not be.".into());
        }
        row
    };
    let published = &environment.catalogue;
    Ok(BulkPreview {
        digest: plan.digest(),
        edits: edit.refs().count(),
        altered_already: plan
            .steps
            .iter()
            .filter(|step| is_altered_already(published, step))
            .count(),
        rows: steps.map(describe),
        skipped: skipped.chain(absent).collect(),
        findings,
        lead: plan.lead.as_ref().map(|Lead { source, name, start, zone }| LeadingCopy {
            source: named(source),
            name: name.clone(),
            start: *start,
            zone: zone.clone(),
        }),
    })
}

pub fn named(manifest: &Manifest) -> NamedRef {
    NamedRef { reference: manifest.reference.clone(), name: manifest.name.clone() }
}

/// Whether the draft has altered a field that the step alters again.
fn is_altered_already(published: &Catalogue, Step { source, effect, .. }: &Step) -> bool {
    let (Effect::Edited(edited), Some(published)) = (effect, published.get(&source.reference))
    else {
        return false;
    };
    let drafted = differing(published, source);
    !drafted.is_empty() && !drafted.is_disjoint(&differing(source, edited))
}

/// The paths of the manifests' own fields and their specs' fields that differ.
fn differing(one: &Manifest, other: &Manifest) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for parent in ["", "/spec"].into_iter().filter(|_| one != other) {
        let [one, other] = [one, other].map(|manifest| at(manifest, parent));
        let keys = [one, other].into_iter().filter_map(Value::as_object).flat_map(|own| own.keys());
        let keys = keys.filter(|key| one[key.as_str()] != other[key.as_str()]);
        paths.extend(keys.map(|key| json::pointer(parent, key)));
    }
    paths.remove("/spec");
    paths
}

fn at<'a>(manifest: &'a Manifest, path: &str) -> &'a Value {
    manifest.json().pointer(path).unwrap_or(&Value::Null)
}

fn row(step: &Step, before: &Catalogue, after: &Catalogue, now: Instant) -> BulkRow {
    let Step { source, effect, notes } = step;
    let (shown, result) = match effect {
        Effect::Edited(edited) => (BulkEffect::Edited, Some(edited)),
        Effect::Removed => (BulkEffect::Removed, None),
        Effect::Follows => (BulkEffect::Follows, Some(source)),
        Effect::Copied(copy) => (BulkEffect::Copied, Some(copy)),
        Effect::Offered => (BulkEffect::Offered, None),
    };
    let copy = result.filter(|_| shown == BulkEffect::Copied);
    let fields = result.into_iter().flat_map(|result| {
        let is_shown = move |path: &String| match copy {
            Some(_) => SHOWN_OF_A_COPY.contains(&path.as_str()),
            None => path != "/schedule",
        };
        differing(source, result).into_iter().filter(is_shown).map(move |path| BulkField {
            before: at(source, &path).clone(),
            after: at(result, &path).clone(),
            path,
        })
    });
    let when_it_runs = |catalogue: &Catalogue, manifest: &Manifest| WhenItRuns {
        when: catalogue.when(manifest),
        window: opening(catalogue, manifest, now).map(|window| window.extent),
    };
    let timing = BulkTiming {
        before: when_it_runs(before, source),
        after: result.map(|result| when_it_runs(after, result)),
    };
    BulkRow {
        reference: source.reference.clone(),
        name: source.name.clone(),
        effect: shown,
        copy: copy.map(named),
        fields: fields.collect(),
        timing: (timing.after.as_ref() != Some(&timing.before)).then_some(timing),
        notes: notes.clone(),
    }
}
