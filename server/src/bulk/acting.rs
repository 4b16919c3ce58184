//! Previews an action on many manifests, or saves its edits in a draft.

use std::collections::BTreeSet;

use api::{BulkPreview, BulkRequest};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use decisions::Context;
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use manifests::bulk::Action;
use manifests::planning::bulk::{self, BulkPlan};
use manifests::{Catalogue, Edit, Finding, Manifest, Ref, checks, counted};
use projections::listing::Listing;
use projections::{Change, Environment};
use sqlx::PgPool;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::preview::preview;
use super::{codes, templates};
use crate::changes::{Opened, drafts, steps};
use crate::http::operation::{Describe, Operation};
use crate::http::{
    ApiError, Db, EnvironmentPath, Paging, Params, Path, REFS, Result, Table, UpTo, Write, kinds_in,
};

/// A plan holds a copy of all that it edits, so plans take turns.
static PLANNERS: Semaphore = Semaphore::const_new(2);

pub fn routes() -> Table {
    Table::default()
        .on("POST E/bulk", act, "Previews an action on many manifests, or saves it in a draft")
        .takes::<BulkRequest>()
}

enum Answer {
    Preview(Box<BulkPreview>),
    Saved(Box<Opened>),
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        match self {
            Self::Preview(preview) => Json(preview).into_response(),
            Self::Saved(draft) => (*draft).into_response(),
        }
    }
}

impl Describe for Answer {
    fn describe(operation: &mut Operation) {
        Json::<BulkPreview>::describe(operation);
        <Opened as Describe>::describe(operation);
    }
}

/// A plan, with what it was worked out on.
pub struct Planned<'a> {
    pub plan: BulkPlan,
    pub environment: &'a Environment,
    pub draft: Option<&'a Change>,
    /// The environment's catalogue with the draft applied.
    pub before: Catalogue,
    /// The same, with the manifests of the template if one is copied from.
    pub sources: Catalogue,
}

/// Works out the action on top of the draft. With `confirm` it saves the edits there, and otherwise it
/// only shows them.
async fn act(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    paging: Result<Params<Paging>>,
    UpTo(mut write): UpTo<REFS>,
) -> Result<Answer> {
    let id = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&id, Permission::Edit).map(drop)).await?;
    let Params(paging) = paging?;
    let request: BulkRequest = write.json()?;
    let turn = PLANNERS.acquire().await;
    // In this order, a first try is either in the state and answered, or in neither.
    write.catch_up().await;
    if request.confirm.is_some() && write.was_answered().await? {
        drop(turn);
        // The writer repeats its answer, and does not look at the command.
        let command = Command::OpenChange { environment: id, proposal: Proposal::default() };
        return save(&db, &write, command).await;
    }
    let held = match &request.template {
        Some(template) => Some(templates::manifests(&db, &id, template).await?),
        None => None,
    };
    let mut command = {
        let cx = write.staff.context();
        let environment = cx.environment(&id, Permission::Edit)?;
        let planned = block_in_place(|| plan(cx, environment, &request, held.as_deref()))?;
        match request.confirm {
            None => {
                let preview = block_in_place(|| preview(cx, &planned, &paging))?;
                return Ok(Answer::Preview(preview.into()));
            }
            Some(seen) if seen != block_in_place(|| planned.plan.digest()) => {
                let detail = "these manifests have changed since the preview, or this was saved \
                              already; look at the preview again";
                return Err(ApiError::new(StatusCode::CONFLICT, "stale-digest", detail));
            }
            Some(_) => command(&planned, &request.action)?,
        }
    };
    drop(turn);
    if matches!(request.action, Action::Copy(_)) {
        codes::renew(&db, &id.game, &mut command).await?;
    }
    save(&db, &write, command).await
}

async fn save(db: &PgPool, write: &Write, command: Command) -> Result<Answer> {
    Ok(Answer::Saved(Opened(steps::take(db, write, command).await?).into()))
}

fn plan<'a>(
    cx: Context<'a>,
    environment: &'a Environment,
    request: &BulkRequest,
    held: Option<&[Manifest]>,
) -> Result<Planned<'a>> {
    let named = request.change.or(request.filter.as_ref().and_then(|filter| filter.change));
    let draft = match named {
        Some(change) => Some(cx.change_in(environment, change)?),
        None => drafts::own(cx, &environment.id),
    };
    let change = draft.map(|draft| draft.id);
    let before = cx.catalogue(environment, change)?;
    // An open change has not passed the check that bounds the search for references.
    if let Some(finding) = checks::too_costly_to_follow(&environment.catalogue, &before) {
        return Err(vec![finding].into());
    }
    let on = |selected: &[&Manifest]| {
        bulk::plan(&before, selected, &request.action, cx.now).map(|plan| (plan, before.clone()))
    };
    let planned = match (&request.refs, &request.filter, held, &request.action) {
        (Some(refs), None, None, _) => {
            let refs: BTreeSet<_> = refs.iter().collect();
            let (found, gone): (Vec<_>, Vec<_>) =
                refs.into_iter().partition(|reference| before.get(reference).is_some());
            let selected: Vec<_> =
                found.into_iter().filter_map(|reference| before.get(reference)).collect();
            on(&selected).map(|(mut plan, sources)| {
                plan.absent = gone.into_iter().cloned().collect();
                (plan, sources)
            })
        }
        (None, Some(filter), None, _) => {
            let kinds = kinds_in(filter.kind.as_deref())?;
            let listing = Listing::new(environment, &before, change, cx.now);
            let mut selected: Vec<_> = listing.matches(&kinds, filter).collect();
            // The order of a list may depend on the time, which the digest must not.
            selected.sort_by(|one, other| one.reference.cmp(&other.reference));
            on(&selected)
        }
        (None, None, Some(held), Action::Copy(copying)) => {
            bulk::from_template(&before, held, copying, cx.now)
        }
        (None, None, Some(_), _) => {
            return Err(ApiError::invalid("/action/type", "a template can only be copied"));
        }
        _ => return Err(ApiError::invalid("", "give one of refs, filter and template")),
    };
    let (plan, sources) = planned.map_err(|fault: Finding| vec![fault.under("/action")])?;
    Ok(Planned { plan, environment, draft, before, sources })
}

/// The command that saves a plan. It names the draft's digest and the releases that the plan read, so
/// that an edit or a release that gets in between is noticed.
fn command(planned: &Planned, action: &Action) -> Result<Command> {
    let Planned { plan, environment, draft, .. } = planned;
    let edit = plan.edit();
    if edit == Edit::default() {
        let detail = "this alters nothing; the preview says why each manifest is skipped";
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "no-difference", detail));
    }
    let published = environment.bases(&edit);
    let release_of = |reference: &Ref| published.get(reference).copied().unwrap_or(0);
    let bases = edit.refs().map(|reference| (reference.clone(), release_of(reference))).collect();
    let title = title(plan, &edit, action);
    let Edit { put, remove, .. } = edit;
    let proposal = Proposal { title, put, remove, bases, ..Proposal::default() };
    Ok(drafts::saving(&environment.id, *draft, proposal))
}

/// Such as "Reprice 200 offers".
fn title(plan: &BulkPlan, edit: &Edit, action: &Action) -> String {
    let verb = match action {
        Action::Edit(_) => "Edit",
        Action::Reprice(_) => "Reprice",
        Action::Tag(_) => "Tag",
        Action::Move(_) => "Move",
        Action::Retire(_) => "Retire",
        Action::Copy(_) => "Plan",
    };
    let kinds: BTreeSet<_> = edit.refs().map(|reference| reference.kind).collect();
    let count = edit.refs().count();
    let subject = match (&plan.lead, Vec::from_iter(kinds).as_slice()) {
        (Some(lead), _) => lead.name.chars().take(250).collect(),
        (None, [kind]) if count == 1 => format!("1 {}", kind.noun()),
        (None, [kind]) if kind.noun() == kind.label() => format!("{count} {}", kind.plural()),
        (None, [kind]) => format!("{count} {}", kind.plural().to_lowercase()),
        (None, _) => counted(count, "manifest"),
    };
    format!("{verb} {subject}")
}
