use api::*;
use events::{ChangeId, EnvironmentId};

use super::{Call, path};

pub fn open_changes(environment: &EnvironmentId) -> Call<Page<ChangeSummary>> {
    Call::get(path(environment, "changes")).query("open", Some(true))
}

pub fn search_changes(
    environment: &EnvironmentId,
    open: Option<bool>,
    state: Option<ChangeState>,
    narrowing: &Narrowing,
) -> Call<Page<ChangeSummary>> {
    Call::get(path(environment, "changes"))
        .query("open", open)
        .query("state", state)
        .params(narrowing)
}

pub fn open_change(environment: &EnvironmentId, request: &ChangeRequest) -> Call<ChangeSummary> {
    Call::post(path(environment, "changes")).json(request).minimal()
}

/// The answer is an `ImportPreview` if the options ask for one, and else an `ImportOutcome`.
pub fn import<T>(
    environment: &EnvironmentId,
    file: web_sys::File,
    options: ImportOptions,
) -> Call<T> {
    Call::post(path(environment, "imports"))
        .params(&ImportOptions { filename: Some(file.name()), ..options })
        .body("application/octet-stream", file.into())
}

/// One page of a change. A change may hold thousands of manifests, so nothing asks for the whole.
pub fn change(change: ChangeId, excerpt: &Excerpt) -> Call<ChangeView> {
    Call::get(format!("/v1/changes/{change}")).params(excerpt)
}

/// A change with its totals, but with no entries and no findings. `kinds` narrows the totals.
pub fn change_totals(id: ChangeId, kinds: Option<String>) -> Call<ChangeView> {
    change(id, &Excerpt { limit: Some(0), kind: kinds, ..Excerpt::default() })
}

pub fn change_groups(change: ChangeId, excerpt: &Excerpt) -> Call<ChangeGroups> {
    Call::get(format!("/v1/changes/{change}/groups")).params(excerpt)
}

pub fn change_group(change: ChangeId, group: &str, excerpt: &Excerpt) -> Call<ChangeGroup> {
    Call::get(format!("/v1/changes/{change}/groups/{group}")).params(excerpt)
}

pub fn like_findings(change: ChangeId, wanted: &FindingsWanted) -> Call<Page<LikeFindings>> {
    Call::get(format!("/v1/changes/{change}/findings")).params(wanted)
}

pub fn activity(change: ChangeId) -> Call<Page<Activity>> {
    Call::get(format!("/v1/changes/{change}/activity"))
}

pub fn amend(change: ChangeId, request: &Amendment) -> Call<ChangeSummary> {
    Call::patch(format!("/v1/changes/{change}")).json(request).minimal()
}

pub fn submit(change: ChangeId) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/submit")).minimal()
}

pub fn approve(change: ChangeId, request: &Approval) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/approve")).json(request).minimal()
}

pub fn reject(change: ChangeId, request: &Rejection) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/reject")).json(request).minimal()
}

pub fn withdraw(change: ChangeId) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/withdraw")).minimal()
}

pub fn publish(change: ChangeId, request: &Publication) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/publish")).json(request).minimal()
}

pub fn comment(change: ChangeId, request: &Comment) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/comments")).json(request).minimal()
}

pub fn unschedule(change: ChangeId) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/unschedule")).minimal()
}

pub fn conflicts(change: ChangeId) -> Call<Page<Conflict>> {
    Call::get(format!("/v1/changes/{change}/conflicts"))
}

/// The conflicts in which both sides changed the same thing.
pub fn clashing_conflicts(change: ChangeId) -> Call<Page<Conflict>> {
    conflicts(change).query("clashing", Some(true))
}

pub fn update(change: ChangeId, request: &Update) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/update")).json(request).minimal()
}

pub fn request_changes(change: ChangeId, request: &RequestedChanges) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/request-changes")).json(request).minimal()
}

pub fn reopen(change: ChangeId) -> Call<ChangeSummary> {
    Call::post(format!("/v1/changes/{change}/reopen")).minimal()
}

pub fn since_review(change: ChangeId, excerpt: &Excerpt) -> Call<SinceReview> {
    Call::get(format!("/v1/changes/{change}/since-review")).params(excerpt)
}

pub fn hindrances(step: &IntendedStep) -> Call<Page<ChangeSummary>> {
    Call::post("/v1/hindrances").json(step)
}
