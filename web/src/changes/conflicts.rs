//! Bringing an overtaken change up to date, without undoing what a colleague has published.

use events::ZoneAdoption;
use manifests::Manifest;
use projections::api::{ChangeRequest, ChangeView, Conflict};

use super::field_name;
use crate::editing::Work;

/// The revision that keeps both sides' edits. Where both changed a field, the change's value stays.
pub fn brought_up_to_date(change: &ChangeView, conflicts: &[Conflict]) -> ChangeRequest {
    let on = |manifest: &Manifest| conflicts.iter().find(|it| it.reference == manifest.reference);
    let put = change.put.iter().map(|own| {
        on(own).and_then(|it| merged(own, it)).map_or_else(|| own.json().clone(), |it| it.value)
    });
    let mut remove = change.remove.clone();
    remove.retain(|own| conflicts.iter().all(|it| it.reference != *own || it.published.is_some()));
    let is_kept =
        |it: &&Conflict| !change.remove.contains(&it.reference) || remove.contains(&it.reference);
    // If yet another release has come since these were read, the change is overtaken again.
    let bases =
        conflicts.iter().filter(is_kept).map(|it| (it.reference.clone(), it.release)).collect();
    let zones = &change.adopt_zones;
    ChangeRequest {
        title: change.summary.title.clone(),
        put: put.collect(),
        remove,
        adopt_zones: (!zones.is_empty()).then(|| ZoneAdoption::Named(zones.clone())),
        bases,
    }
}

/// The fields in which the change would replace a colleague's edit, or `None` if it replaces all.
pub fn clashes(change: &ChangeView, conflict: &Conflict) -> Option<Vec<String>> {
    let own = change.put.iter().find(|it| it.reference == conflict.reference)?;
    Some(merged(own, conflict)?.clashes.iter().map(|it| field_name(&it.path)).collect())
}

fn merged(own: &Manifest, conflict: &Conflict) -> Option<Work> {
    let base = conflict.base.as_ref().map(|it| it.json().clone()).unwrap_or_default();
    let mut work = Work { value: own.json().clone(), ..Work::on(base) };
    work.catch_up(conflict.published.as_ref()?.json());
    Some(work)
}
