//! Opens a change from a file.

use std::collections::HashMap;

use api::{ImportOptions, ImportPreview, Imported, RejectedRow};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use events::access::Permission;
use events::{EnvironmentId, Proposal};
use imports::{Import, Precedents};
use manifests::{Finding, Manifest, counted};
use projections::Change;
use tokio::task::block_in_place;

use super::{FILE_READERS, memory, question_as_finding};
use crate::changes::{Opened, drafts, steps};
use crate::http::operation::{Describe, Operation};
use crate::http::{ApiError, Db, EnvironmentPath, Params, Path, Result, Table, UpTo, to_json};
use crate::log::Reply;
use crate::{clock, gifts};

pub fn routes() -> Table {
    Table::default()
        .on("POST E/imports", import, "Opens a change from the file in the body, or previews it")
        .takes_a_file()
}

enum Answer {
    Preview(Box<ImportPreview>),
    Opened(Box<Opened<Imported>>),
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        match self {
            Self::Preview(preview) => Json(preview).into_response(),
            Self::Opened(opened) => (*opened).into_response(),
        }
    }
}

impl Describe for Answer {
    fn describe(operation: &mut Operation) {
        Json::<ImportPreview>::describe(operation);
        Opened::<Imported>::describe(operation);
    }
}

/// How many open changes that differ from the file get a note.
const MOST_CHANGES_NOTED: usize = 5;

/// Opens a change from the file in the body, or with `draft` adds the file to the caller's. With
/// `preview`, or where the file needs no change, it says how the file is read.
async fn import(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    options: Result<Params<ImportOptions>>,
    UpTo(mut write): UpTo<{ imports::limits::BYTES as u64 }>,
) -> Result<Answer> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Params(options) = options?;
    let turn = FILE_READERS.acquire().await;
    write.catch_up().await;
    let cx = write.staff.context();
    let draft = drafts::own(cx, &environment).filter(|_| options.draft == Some(true));
    let draft_id = draft.map(|draft| draft.id);
    let target = cx.environment(&environment, Permission::Edit)?;
    let before = &block_in_place(|| cx.catalogue(target, draft_id))?;
    // What the draft holds is in `before` already.
    let open = || cx.state.changes_in(&environment).filter(|change| Some(change.id) != draft_id);
    let mut precedents = Precedents {
        drafted: open().flat_map(|change| change.content.edit.put.iter().cloned()).collect(),
        now: Some(clock::now()),
        ..memory::recall(&db, &environment).await?
    };
    let mut import =
        block_in_place(|| imports::read_after(&precedents, &write.body, &options, before))?;
    // Only now is it known which codes the file has, so it is read again with their ids.
    if !import.codes.is_empty() {
        let game = &environment.game;
        precedents.codes = if options.preview == Some(true) || !import.questions.is_empty() {
            gifts::store::ids_of(&db, game, &import.codes).await?
        } else {
            gifts::store::keep(&db, game, &import.codes).await?
        };
        import =
            block_in_place(|| imports::read_after(&precedents, &write.body, &options, before))?;
    }
    import.notes.extend(
        open()
            .filter_map(|change| differs_from(&import, change))
            .take(MOST_CHANGES_NOTED)
            .collect::<Vec<_>>(),
    );
    let put = import.changed(before);
    let is_only_drafted = put.is_empty() && !import.changed(&target.catalogue).is_empty();
    let repeats = (draft.filter(|_| is_only_drafted))
        .or_else(|| open().find(|change| imports::are_all_among(&put, &change.content.edit.put)));
    let preview = |import: Import| {
        let repeats = repeats.map(|change| change.id);
        let preview = block_in_place(|| import.preview(before));
        Answer::Preview(ImportPreview { repeats, ..preview }.into())
    };
    if options.preview == Some(true) {
        return Ok(preview(import));
    }
    drop(turn);
    // A request whose answer was lost finds its own change open, or even published.
    let is_a_retry = write.was_answered().await?;
    if !is_a_retry {
        require_settled(&import)?;
        // The import is remembered before the change is opened, so that a failure here leaves nothing half done.
        let memo = memory::Memo::of(&import, &write.body);
        memory::remember(&db, &environment, memo).await?;
        if put.is_empty() || repeats.is_some() {
            return Ok(preview(import));
        }
    }
    let is_discreet = |name: &&str| !import.codes.iter().any(|code| code.is_in(name));
    let filename = options.filename.as_deref().filter(is_discreet);
    let title = format!("Import {}", filename.unwrap_or("a file"));
    let proposal = Proposal { title, put, ..Proposal::default() };
    let command = drafts::saving(&environment, draft, proposal);
    let reply = steps::whole(&db, &write, steps::execute(&write, command).await?).await?;
    let gone = import.gone_rows(before);
    let Import { rejected, notes, .. } = import;
    // Only the change is stored for a repeat. The rest comes from reading the file again.
    let reply = match reply {
        Reply::First(change) => Reply::First(Imported { change, rejected, notes, gone }),
        Reply::Repeated(mut stored) => {
            stored["rejected"] = to_json(&rejected);
            stored["notes"] = to_json(&notes);
            stored["gone"] = to_json(&gone);
            Reply::Repeated(stored)
        }
    };
    Ok(Answer::Opened(Opened(reply).into()))
}

/// A note, if `change` has other versions of the file's manifests. That happens when an earlier
/// version of the file was imported.
fn differs_from(import: &Import, change: &Change) -> Option<String> {
    let drafted: HashMap<_, _> =
        change.content.edit.put.iter().map(|manifest| (&manifest.reference, manifest)).collect();
    let differs = |own: &Manifest| drafted.get(&own.reference).is_some_and(|other| *other != own);
    let count = import.taken.iter().filter(|taken| differs(&taken.manifest)).count();
    let id = change.id;
    let manifests = counted(count, "manifest");
    (count > 0).then(|| format!("Change {id} is open, and differs from this file in {manifests}. If this corrects it, withdraw it."))
}

/// Fails while a question is open, or if no row could be read.
fn require_settled(import: &Import) -> Result<()> {
    if !import.questions.is_empty() {
        return Err(import.questions.iter().map(question_as_finding).collect::<Vec<_>>().into());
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
