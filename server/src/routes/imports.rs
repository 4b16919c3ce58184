use std::collections::HashMap;

use api::{ImportOptions, ImportPreview, Question, RejectedRow};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use imports::{Import, Precedents};
use manifests::{Finding, Manifest, counted, listed};
use projections::Change;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::changes::{change_answer, respond};
use crate::http::{ApiError, EnvironmentPath, LARGE, Params, Path, Result, UpTo, to_json};
use crate::{clock, import_memory};

/// A file within the limits can take hundreds of megabytes to read, so they take turns.
pub static READERS: Semaphore = Semaphore::const_new(1);

const RIVALS_TOLD: usize = 5;

/// Opens a change from the file in the body. With `preview`, or where the file needs no change, it
/// says how the file is read.
pub async fn import(
    Path(path): Path<EnvironmentPath>,
    options: Result<Params<ImportOptions>>,
    UpTo(mut write): UpTo<LARGE>,
) -> Result<Response> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Params(options) = options?;
    let turn = READERS.acquire().await;
    write.staff.state = write.node.writer.fresh_state().await;
    let published = &write.staff.context().environment(&environment, Permission::Edit)?.catalogue;
    let open = || write.staff.state.changes_in(&environment);
    let precedents = Precedents {
        drafted: open().flat_map(|change| change.content.edit.put.iter().cloned()).collect(),
        now: Some(clock::now()),
        ..import_memory::recall(&write.node.pool, &environment).await?
    };
    let mut import =
        block_in_place(|| imports::read_after(&precedents, &write.body, &options, published))?;
    import.notes.extend(
        open()
            .filter_map(|change| differs_from(&import, change))
            .take(RIVALS_TOLD)
            .collect::<Vec<_>>(),
    );
    let put = import.changed(published);
    let repeats = open().find(|change| imports::are_all_among(&put, &change.content.edit.put));
    let preview = |import: Import| {
        let repeats = repeats.map(|change| change.id);
        Json(ImportPreview { repeats, ..block_in_place(|| import.preview(published)) })
            .into_response()
    };
    if options.preview == Some(true) {
        return Ok(preview(import));
    }
    drop(turn);
    // A request whose answer was lost finds its own change open, or even published.
    let is_a_retry = write.was_answered().await?;
    if !is_a_retry {
        require_settled(&import)?;
        // Before the change, so that a failure here leaves nothing half done.
        let memo = import_memory::Memo::of(&import, &write.body);
        import_memory::remember(&write.node.pool, &environment, memo).await?;
        if put.is_empty() || repeats.is_some() {
            return Ok(preview(import));
        }
    }
    let title = format!("Import {}", options.filename.as_deref().unwrap_or("a file"));
    let proposal = Proposal { title, put, ..Proposal::default() };
    let command = Command::OpenChange { environment: environment.clone(), proposal };
    let mut answer = write.execute(command, change_answer).await?.answer;
    answer["rejected"] = to_json(&import.rejected);
    answer["notes"] = to_json(&import.notes);
    answer["gone"] = to_json(&import.gone_rows(published));
    Ok(respond(StatusCode::CREATED, answer))
}

/// A note, if `change` has other versions of what the file has, as the import of its last version would.
fn differs_from(import: &Import, change: &Change) -> Option<String> {
    let drafted: HashMap<_, _> =
        change.content.edit.put.iter().map(|it| (&it.reference, it)).collect();
    let differs = |own: &Manifest| drafted.get(&own.reference).is_some_and(|other| *other != own);
    let count = import.taken.iter().filter(|taken| differs(&taken.manifest)).count();
    let id = change.id;
    let manifests = counted(count, "manifest");
    (count > 0).then(|| format!("Change {id} is open, and differs from this file in {manifests}. If this corrects it, withdraw it."))
}

/// Fails while a question is open, or if no row could be read.
fn require_settled(import: &Import) -> Result<()> {
    if !import.questions.is_empty() {
        return Err(import.questions.iter().map(asked).collect::<Vec<_>>().into());
    }
    let fault = |rejected: &RejectedRow| {
        Finding::error("unreadable-row", "", format!("row {}: {}", rejected.row, rejected.message))
    };
    match (&import.taken[..], &import.rejected[..]) {
        ([], []) => Err(ApiError::invalid("", "this file holds nothing to import")),
        ([], rejected) => Err(rejected.iter().map(fault).collect::<Vec<_>>().into()),
        _ => Ok(()),
    }
}

pub fn asked(Question { parameter, message, answers }: &Question) -> Finding {
    let ways = answers.iter().map(|it| format!("{parameter}={}", it.value));
    let how = if answers.is_empty() { format!("{parameter}=") } else { listed(ways, "or") };
    Finding::error("question", format!("/{parameter}"), format!("{message} Answer with {how}"))
}
