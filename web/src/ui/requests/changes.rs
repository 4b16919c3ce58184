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

pub fn open_change(environment: &EnvironmentId, request: &ChangeRequest) -> Call<ChangeView> {
    Call::post(path(environment, "changes")).json(request)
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

pub fn change(change: ChangeId) -> Call<ChangeView> {
    Call::get(format!("/v1/changes/{change}"))
}

pub fn activity(change: ChangeId) -> Call<Page<Activity>> {
    Call::get(format!("/v1/changes/{change}/activity"))
}

pub fn amend(change: ChangeId, request: &Amendment) -> Call<ChangeView> {
    Call::patch(format!("/v1/changes/{change}")).json(request)
}

pub fn submit(change: ChangeId) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/submit"))
}

pub fn approve(change: ChangeId, request: &Approval) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/approve")).json(request)
}

pub fn reject(change: ChangeId, request: &Rejection) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/reject")).json(request)
}

pub fn withdraw(change: ChangeId) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/withdraw"))
}

pub fn publish(change: ChangeId, request: &Publication) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/publish")).json(request)
}

pub fn comment(change: ChangeId, request: &Comment) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/comments")).json(request)
}

pub fn unschedule(change: ChangeId) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/unschedule"))
}

pub fn conflicts(change: ChangeId) -> Call<Page<Conflict>> {
    Call::get(format!("/v1/changes/{change}/conflicts"))
}

pub fn update(change: ChangeId, request: &Update) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/update")).json(request)
}

pub fn request_changes(change: ChangeId, request: &RequestedChanges) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/request-changes")).json(request)
}

pub fn reopen(change: ChangeId) -> Call<ChangeView> {
    Call::post(format!("/v1/changes/{change}/reopen"))
}

pub fn since_review(change: ChangeId) -> Call<SinceReview> {
    Call::get(format!("/v1/changes/{change}/since-review"))
}

pub fn hindrances(step: &IntendedStep) -> Call<Page<ChangeSummary>> {
    Call::post("/v1/hindrances").json(step)
}
