//! A whole change summed up for its reviewer: in groups of like edits, and of like findings.

use std::ops::Range;

use api::{ChangeGroup, ChangeGroups, Excerpt, FindingsWanted, LikeFindings, Page};
use axum::Json;
use axum::extract::State;
use decisions::Refusal;
use events::ChangeId;
use events::access::Permission;
use manifests::{Catalogue, Digest, Edit};
use projections::read_models;
use projections::review::{self, Group};
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::answers::assessment;
use super::excerpts::{matching, place_in};
use super::reading::recorded;
use crate::http::{ApiError, Db, Params, Path, Result, Staff, Table};

/// Each group brings its first rows, so a page holds few.
const GROUPS_A_PAGE: usize = 10;
const FIRST_ROWS: usize = 8;
const DEFAULT_ROWS: usize = 100;

pub fn routes() -> Table {
    Table::default()
        .on("GET /v1/changes/{id}/groups", groups, "Lists a change's manifests by what changed")
        .on("GET /v1/changes/{id}/groups/{group}", group, "One group, a page at a time")
        .on("GET /v1/changes/{id}/findings", findings, "Lists a change's findings by their sort")
}

async fn groups(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(asked): Params<Excerpt>,
) -> Result<Json<ChangeGroups>> {
    with_groups(&db, &staff, id, &asked, |groups, version| {
        let page = places(&asked, version, GROUPS_A_PAGE)?;
        let shown = groups.iter().skip(page.start).take(page.len());
        Ok(Json(ChangeGroups {
            items: shown.map(|group| page_of(group, 0..FIRST_ROWS, version)).collect(),
            groups: groups.len(),
            earlier: page.start.min(groups.len()),
            next: cursor_after(&page, groups.len(), version),
        }))
    })
    .await
}

async fn group(
    State(db): Db,
    staff: Staff,
    Path((id, wanted)): Path<(ChangeId, String)>,
    Params(asked): Params<Excerpt>,
) -> Result<Json<ChangeGroup>> {
    with_groups(&db, &staff, id, &asked, |groups, version| {
        let page = places(&asked, version, DEFAULT_ROWS)?;
        let group = groups.iter().find(|group| group.id() == wanted);
        let group = group.ok_or_else(|| ApiError::absent("the change has no such group"))?;
        Ok(Json(page_of(group, page, version)))
    })
    .await
}

/// A closed change has no findings.
async fn findings(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(wanted): Params<FindingsWanted>,
) -> Result<Json<Page<LikeFindings>>> {
    let cx = staff.context();
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        recorded(&db, &staff, id).await?;
        return Ok(Json(Page { items: Vec::new(), next: None }));
    };
    let mut items =
        block_in_place(|| LikeFindings::of(assessment(cx, change, environment).findings));
    items.retain(|like| {
        wanted.severity.is_none_or(|severity| severity == like.severity)
            && wanted.code.as_ref().is_none_or(|code| *code == like.code)
    });
    for like in &mut items {
        like.findings.drain(..wanted.skip.unwrap_or(0).min(like.count));
        like.findings.truncate(wanted.limit.unwrap_or(LikeFindings::FEW));
    }
    Ok(Json(Page { items, next: None }))
}

/// Hands `answer` the groups of all that matches in a change, and the version for their cursors.
async fn with_groups<T>(
    db: &PgPool,
    staff: &Staff,
    id: ChangeId,
    asked: &Excerpt,
    answer: impl FnOnce(&[Group], &str) -> Result<T>,
) -> Result<T> {
    let grouped = |edit: &Edit, before: &Catalogue, version: Digest| {
        block_in_place(|| {
            let groups = review::groups(matching(edit, before, asked)?.into_iter(), before);
            answer(&groups, &version.to_string())
        })
    };
    let cx = staff.context();
    if let Ok((change, environment)) = cx.open_change(id, Permission::Read) {
        // A release can alter what the change differs from, and so the order of its rows.
        let version = Digest::of_json(&(change.digest, environment.release));
        return grouped(&change.content.edit, &environment.catalogue, version);
    }
    recorded(db, staff, id).await?;
    let (summary, content) =
        read_models::last_written(db, id).await?.ok_or(Refusal::NotOpen(id))?;
    let refs: Vec<_> = content.edit.refs().cloned().collect();
    let bases = read_models::bases(db, &content, &refs).await?;
    grouped(&content.edit, &bases, summary.digest)
}

fn places(asked: &Excerpt, version: &str, default_limit: usize) -> Result<Range<usize>> {
    let start = asked.cursor.as_deref().map_or(Ok(0), |cursor| place_in(cursor, version))?;
    Ok(start..start.saturating_add(asked.limit.unwrap_or(default_limit)))
}

fn page_of(group: &Group, page: Range<usize>, version: &str) -> ChangeGroup {
    let view = group.view(page.clone());
    ChangeGroup { next: cursor_after(&page, view.totals.manifests(), version), ..view }
}

fn cursor_after(page: &Range<usize>, count: usize, version: &str) -> Option<String> {
    (!page.is_empty() && page.end < count).then(|| format!("{version}.{}", page.end))
}
