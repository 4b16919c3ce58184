//! The page of one action: its form, what it would do, and the button that adds that to the draft.

use std::collections::BTreeMap;
use std::time::Duration;

use api::{BulkPreview, BulkRequest, ChangeSummary, Problem};
use events::access::Permission;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use manifests::bulk::{Action, MOST_COPIED};
use manifests::{Digest, Id, Ref, counted};

use super::copy::{self, KeepAsTemplate};
use super::forms::{self, ActionForm, Asked};
use super::table::PreviewCards;
use super::{edit, reprice};
use crate::address::Address;
use crate::bulk::Task;
use crate::changes::sentence;
use crate::passes::grouped;
use crate::ui::frame::use_here;
use crate::ui::parts::{Empty, Form, Heading, ProblemNotice, keyed_by_param, use_go};
use crate::ui::requests::{self, Remote, Submission};
use crate::ui::targeting::targets_in_query;

/// How long typing must pause before the server is asked for a preview.
const PAUSE: Duration = Duration::from_millis(300);

const ROWS_A_PAGE: usize = 50;

/// What an action is done to.
#[derive(Clone, PartialEq)]
enum Subject {
    Selection(Vec<Ref>),
    Template(Id),
}

impl Subject {
    fn request(&self, action: Action, confirm: Option<Digest>) -> BulkRequest {
        let (refs, template) = match self {
            Self::Selection(refs) => (Some(refs.clone()), None),
            Self::Template(id) => (None, Some(id.clone())),
        };
        BulkRequest { refs, filter: None, template, action, change: None, confirm }
    }
}

#[component]
pub fn BulkPage() -> impl IntoView {
    keyed_by_param(&["task"], |task: Task| {
        let query = use_query_map();
        let subject = Memo::new(move |_| match query.read().get("template") {
            Some(id) => id.parse().ok().map(Subject::Template),
            None => {
                let selected = targets_in_query(&query.read());
                selected.filter(|refs| !refs.is_empty()).map(Subject::Selection)
            }
        });
        move || {
            match subject.get() {
            Some(subject) => untrack(|| view! { <Acting task subject /> }.into_any()),
            None => view! {
                <Heading title=task.label() />
                <Empty title="Nothing is selected">"A large selection stays in the tab that made it. Tick manifests in a list, and choose the action there."</Empty>
            }
            .into_any(),
        }
        }
    })
}

#[component]
fn Acting(task: Task, subject: Subject) -> impl IntoView {
    let here = use_here();
    let go = use_go();
    let choices = RwSignal::new(BTreeMap::new());
    let lead = RwSignal::new(None);
    let (selected, about) = match &subject {
        Subject::Selection(refs) => (&refs[..], format!("{} selected", grouped(refs.len() as u64))),
        Subject::Template(_) => (&[][..], "from a template".to_owned()),
    };
    let can_be_kept = task == Task::Copy && !selected.is_empty();
    let ActionForm { fields, asked } = match task {
        Task::Edit => edit::form(selected),
        Task::Reprice => reprice::form(selected),
        Task::Tag => forms::tag(),
        Task::Move => forms::move_in_time(),
        Task::Copy => copy::form(lead, choices),
        Task::Retire => forms::retire(),
    };
    let subject = StoredValue::new(subject);
    let asked = Memo::new(move |_| asked.get());
    let cursors = RwSignal::new(Vec::<String>::new());
    let settled = once_typing_pauses(asked, cursors);

    // The answer carries the action that it is for, so that only what is on the screen is confirmed.
    let remote = Remote::new(move || {
        // Copies are ticked and kept as a template together, so they are all on one page.
        let rows = if task == Task::Copy { MOST_COPIED } else { ROWS_A_PAGE };
        let call = settled.get().ok().map(|action| {
            let request = subject.read_value().request(action.clone(), None);
            (action, requests::preview_bulk(&here.id(), &request, cursors.get().pop(), rows))
        });
        async move {
            let Some((action, call)) = call else { return Ok(None) };
            Ok(Some((action, call.await?)))
        }
    });
    let preview: Memo<Option<BulkPreview>> = Memo::new(move |_| {
        let is_wanted = asked.read().is_ok() && remote.problem().is_none();
        remote.get().flatten().map(|(_, preview)| preview).filter(|_| is_wanted)
    });
    Effect::new(move || {
        if let Some(planned) = preview.with(|preview| preview.as_ref()?.lead.clone()) {
            lead.set(Some(planned));
        }
    });
    let is_asked = move |action: &Action| asked.read().as_ref() == Ok(action);
    let confirmable = move || {
        let (action, BulkPreview { digest, edits, .. }) = remote.get()??;
        let is_current = is_asked(&action) && remote.problem().is_none();
        (is_current && edits > 0).then_some((action, digest))
    };

    // A save whose answer was lost may be in the draft, and a new preview would add the action to it
    // a second time. So the very same request is sent again, which the server recognises.
    let submission = Submission::new();
    let sent = RwSignal::new(None::<(Action, Digest)>);
    let unanswered = Memo::new(move |_| {
        let is_refused =
            matches!(submission.problem(), Some(Problem { status: 409 | 412 | 422, .. }));
        sent.get().filter(|(action, _)| !is_refused && is_asked(action))
    });
    let save = move || {
        let Some((action, digest)) = untrack(|| unanswered.get().or_else(confirmable)) else {
            return;
        };
        sent.set(Some((action.clone(), digest)));
        let request = subject.read_value().request(action, Some(digest));
        let review = move |draft: ChangeSummary| go.run(here.link(&Address::Change(draft.id)));
        submission.send(requests::confirm_bulk(&here.id(), &request), review);
    };
    let is_unanswered = Memo::new(move |_| unanswered.read().is_some());
    let is_overtaken = is_overtaken(remote);

    let lacking = move || match (asked.get(), remote.problem()) {
        (Err(lacking), _) => view! { <p class="muted" role="status">{lacking}</p> }.into_any(),
        (_, Some(problem)) => refusal(problem),
        _ if is_overtaken.get() && !is_unanswered.get() => {
            let text = "Some of these have been changed since you first looked. The preview shows them as they are now.";
            view! { <p class="notice caution" role="status">{text}</p> }.into_any()
        }
        _ => ().into_any(),
    };
    let is_barred =
        move || !here.may(Permission::Edit) || !is_unanswered.get() && confirmable().is_none();
    let label = move || match is_unanswered.get() && !submission.is_pending() {
        true => "Try again",
        false => "Add to my draft",
    };
    let count = move || {
        let edits = preview.with(|preview| Some(preview.as_ref()?.edits))?;
        let text = format!("{}. Nothing is live until it is published.", counted(edits, "edit"));
        (!is_unanswered.get()).then_some(text)
    };
    let aside = move || view! { <span class="muted">{about.clone()}</span> };
    view! {
        <Heading title=task.label() aside />
        <Form submission on_submit=save>
            <section class="card bulk-form">
                {fields}
                {lacking}
                <div class="buttons">
                    <button class="primary" disabled=is_barred>{label}</button>
                    {can_be_kept.then(|| view! { <KeepAsTemplate preview=preview.into() /> })}
                    <span class="muted" role="status">{count}</span>
                </div>
            </section>
        </Form>
        <Show when=move || !is_unanswered.get()><PreviewCards preview choices cursors /></Show>
    }
}

/// Follows `asked` once it has stood still for a moment. The preview then returns to its first page.
fn once_typing_pauses(asked: Memo<Asked>, cursors: RwSignal<Vec<String>>) -> RwSignal<Asked> {
    let settled = RwSignal::new(asked.get_untracked());
    Effect::new(move |waiting: Option<Option<TimeoutHandle>>| {
        let latest = asked.get();
        waiting.flatten().inspect(|timer| timer.clear());
        let settle = move || {
            if settled.try_with_untracked(|old| *old != latest) == Some(true) {
                cursors.set(Vec::new());
                settled.set(latest);
            }
        };
        set_timeout_with_handle(settle, PAUSE).ok()
    });
    settled
}

/// Whether the present action has had previews that differ, as after a colleague's release.
fn is_overtaken(remote: Remote<Option<(Action, BulkPreview)>>) -> Signal<bool> {
    let seen = Memo::new(move |last: Option<&Option<(Action, Digest, bool)>>| {
        let (action, BulkPreview { digest, .. }) = remote.get()??;
        let earlier = last.and_then(Option::as_ref).filter(|(earlier, ..)| *earlier == action);
        let differs = earlier.is_some_and(|(_, seen, differed)| *differed || *seen != digest);
        Some((action, digest, differs))
    });
    Signal::derive(move || seen.read().as_ref().is_some_and(|(.., differs)| *differs))
}

/// Why there is no preview. A fault in the action is told without the path of its field.
fn refusal(problem: Problem) -> AnyView {
    match problem.findings.iter().find(|finding| finding.path.starts_with("/action")) {
        Some(fault) => {
            let text = sentence(&fault.message);
            view! { <p class="notice danger" role="alert">{text}</p> }.into_any()
        }
        None => view! { <ProblemNotice problem /> }.into_any(),
    }
}
