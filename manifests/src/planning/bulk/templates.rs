//! A template is some manifests as they were when it was kept. It outlasts them, and is copied as they
//! would be.

use std::collections::HashSet;

use super::calendar::detached;
use super::companions::Candidate;
use super::copying::{copies, lead_among};
use super::rewording::drop_translations;
use super::{BulkPlan, readable};
use crate::bulk::Copying;
use crate::schedule::Schedule;
use crate::time::{Instant, tzdb};
use crate::{Catalogue, Edit, Finding, Manifest};

/// What a template of `selected` holds, the leading one first. Each has its own dates in place of an
/// anchor that the template lacks.
pub fn template(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    now: Instant,
) -> Result<Vec<Manifest>, Finding> {
    let (lead, _) = lead_among(catalogue, selected, now)?;
    let refs: HashSet<_> = selected.iter().map(|manifest| &manifest.reference).collect();
    let mut ordered = selected.to_vec();
    ordered.sort_by_key(|manifest| manifest.reference != lead.reference);
    let kept = ordered.into_iter().map(|manifest| {
        let refused = |why: String| Finding::invalid("", why).about(&manifest.reference);
        let mut kept = manifest.json().clone();
        let anchor = manifest.schedule.as_ref().and_then(Schedule::anchor);
        if anchor.is_some_and(|(_, anchor)| !refs.contains(anchor))
            && let Some(schedule) = detached(catalogue, manifest)
        {
            kept["schedule"] = schedule;
        }
        drop_translations(catalogue, manifest, &mut kept, &[]);
        readable(&kept).map_err(refused)
    });
    kept.collect()
}

/// The copies of what a template holds, and the catalogue with the template's manifests in it, in which
/// the plan's sources have their dates.
pub fn from_template(
    catalogue: &Catalogue,
    held: &[Manifest],
    wanted: &Copying,
    now: Instant,
) -> Result<(BulkPlan, Catalogue), Finding> {
    let edit = Edit { put: held.to_vec(), ..Edit::default() };
    let sources = catalogue.edited(&catalogue.pin_zones(&edit, tzdb::rules));
    let held: Vec<_> = held.iter().collect();
    let (lead, start) = lead_among(&sources, &held, now)?;
    let candidates: Vec<_> =
        held.iter().map(|manifest| Candidate { manifest, is_usual: true }).collect();
    let plan = copies(catalogue, &sources, &candidates, (lead, start), wanted, now);
    Ok((plan, sources))
}
