//! Bringing an overtaken change up to date, without undoing what a colleague has published.

use std::collections::BTreeMap;

use api::{Choice, Clash, Conflict, Keep, Page, Update};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::Permission;
use events::{ChangeAction, ChangeId, Proposal, ZoneAdoption};
use manifests::merge::{self, Merged};
use manifests::{Catalogue, Finding, Manifest, Ref, diff, read};
use projections::{Change, Environment, read_models};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::block_in_place;

use super::answers::Changed;
use super::reading::recorded;
use super::workflow::act;
use crate::http::{ApiError, Db, LARGE, Paging, Params, Path, Result, Staff, Table, UpTo};

pub fn routes() -> Table {
    Table::default()
        .on("GET /v1/changes/{id}/conflicts", list, "Lists what has overtaken a change")
        .on(
            "POST /v1/changes/{id}/update",
            update,
            "Merges in the releases that have overtaken a change",
        )
        .takes::<Update>()
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    /// Lists only the conflicts that have clashes. Such a page may be short, or empty, and yet have a `next`.
    clashing: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists what other releases have done to the manifests of an open change since it was written.
async fn list(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(Asked { clashing, paging }): Params<Asked>,
) -> Result<Json<Page<Conflict>>> {
    let Ok((change, environment)) = staff.context().open_change(id, Permission::Read) else {
        recorded(&db, &staff, id).await?;
        return paging.page_by_place(Vec::new()).map(Json);
    };
    let refs = paging.page_by_place(environment.overtaken(&change.content))?;
    let bases = read_models::bases(&db, &change.content, &refs.items).await?;
    block_in_place(|| {
        let overtaken = Overtaken::new(change, environment, bases);
        let mut page = refs.map(|reference| overtaken.conflict(reference));
        page.items.retain(|conflict| clashing != Some(true) || !conflict.clashes.is_empty());
        Ok(Json(page))
    })
}

/// Merges those releases into the change. It returns to draft, with no approvals.
async fn update(
    State(db): Db,
    Path(id): Path<ChangeId>,
    UpTo(mut write): UpTo<LARGE>,
) -> Result<Changed> {
    write.catch_up().await;
    let Ok((change, environment)) = write.staff.context().open_change(id, Permission::Edit) else {
        // The writer gives the refusal, or the answer to an earlier try.
        let nothing = ChangeAction::Update {
            proposal: Proposal::default(),
            expected: manifests::Digest::of(""),
        };
        return act(&db, id, write, Permission::Edit, |_| Ok(nothing)).await;
    };
    let Update { digest, choices } = write.json()?;
    let expected = digest.unwrap_or(change.digest);
    let proposal = if expected == change.digest {
        let refs: Vec<_> = change.content.edit.refs().cloned().collect();
        let bases = read_models::bases(&db, &change.content, &refs).await?;
        block_in_place(|| Overtaken::new(change, environment, bases).proposal(&choices))?
    } else {
        Proposal::default()
    };
    act(&db, id, write, Permission::Edit, |_| Ok(ChangeAction::Update { proposal, expected })).await
}

/// A change, beside what it was written against and what is published now.
struct Overtaken<'a> {
    change: &'a Change,
    environment: &'a Environment,
    own: BTreeMap<&'a Ref, Option<&'a Manifest>>,
    bases: Catalogue,
    /// The release that last wrote each of the change's manifests.
    releases: BTreeMap<Ref, u32>,
}

impl<'a> Overtaken<'a> {
    fn new(change: &'a Change, environment: &'a Environment, bases: Catalogue) -> Self {
        let edit = &change.content.edit;
        Self {
            change,
            environment,
            own: edit.entries().collect(),
            bases,
            releases: environment.bases(edit),
        }
    }

    fn release(&self, reference: &Ref) -> u32 {
        self.releases.get(reference).copied().unwrap_or(0)
    }

    fn conflict(&self, reference: Ref) -> Conflict {
        let base = self.bases.get(&reference);
        let published = self.environment.catalogue.get(&reference);
        let clashes = self.merged(&reference).clashes.into_iter();
        Conflict {
            clashes: clashes
                .map(|merge::Clash { path, mine, theirs }| Clash { path, mine, theirs })
                .collect(),
            diff: diff(&reference, base, published),
            base: base.cloned(),
            published: published.cloned(),
            release: self.release(&reference),
            reference,
        }
    }

    /// Where the two edits together are not a valid manifest, the choice is between the two whole
    /// manifests.
    fn merged(&self, reference: &Ref) -> Merged {
        let own = self.own.get(reference).copied().flatten();
        let [base, mine, theirs] =
            [self.bases.get(reference), own, self.environment.catalogue.get(reference)]
                .map(|manifest| manifest.map(Manifest::json).cloned().unwrap_or_default());
        let merged = merge::merge(&base, &mine, &theirs);
        if merged.value.is_null() || read::manifest(&merged.value).is_ok() {
            return merged;
        }
        let whole = merge::Clash { path: String::new(), mine: mine.clone(), theirs };
        Merged { value: mine, taken: Vec::new(), clashes: vec![whole] }
    }

    fn proposal(&self, choices: &[Choice]) -> Result<Proposal> {
        let chosen: BTreeMap<_, _> = choices
            .iter()
            .map(|choice| ((&choice.reference, choice.release, &*choice.path), choice.keep))
            .collect();
        let content = &self.change.content;
        let mut put = Vec::new();
        let mut remove = Vec::new();
        let mut restore = Vec::new();
        let mut unchosen = Vec::new();
        for reference in self.environment.overtaken(content) {
            let Merged { mut value, clashes, .. } = self.merged(&reference);
            for clash in clashes {
                match chosen.get(&(&reference, self.release(&reference), &*clash.path)) {
                    Some(Keep::Mine) => {}
                    Some(Keep::Theirs) => clash.take_theirs(&mut value),
                    None => {
                        let message =
                            "this change and a release both changed this; choose which to keep";
                        unchosen
                            .push(Finding::error("clash", clash.path, message).about(&reference));
                    }
                }
            }
            let published =
                self.environment.catalogue.get(&reference).map_or(&Value::Null, Manifest::json);
            match value {
                _ if value == *published => restore.push(reference),
                Value::Null => remove.push(reference),
                _ => put.push(read::manifest(&value)?),
            }
        }
        if !unchosen.is_empty() {
            let detail = "both changed some of the same things; read the change's conflicts, and send a choice for each clash";
            return Err(ApiError::new(StatusCode::CONFLICT, "clashes", detail).with(unchosen));
        }
        let edit = content.edit.amended(&self.environment.catalogue, &put, &remove, &restore);
        Ok(Proposal {
            title: content.title.clone(),
            // If yet another release comes before this is written, the change is overtaken again.
            bases: edit
                .refs()
                .map(|reference| (reference.clone(), self.release(reference)))
                .collect(),
            adopt_zones: ZoneAdoption::Named(edit.zones.into_keys().collect()),
            put: edit.put,
            remove: edit.remove,
            ..Proposal::default()
        })
    }
}
