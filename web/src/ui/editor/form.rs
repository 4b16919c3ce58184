//! Lays the editor out, and saves it.

use std::sync::Arc;

use events::ChangeId;
use events::access::Permission;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use manifests::Kind;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::controls::{button, currencies, input};
use super::field::{Caption, field, grid, labelled, member, optional_fields};
use super::lens::Lens;
use super::saving::{Autosave, Outcome, Saving, has_arrived};
use super::state::Editor;
use super::{audience, collections, follow_name, joined_before, notices, preview, translations};
use crate::address::Address;
use crate::editing::typed::{text, words};
use crate::editing::{Control, Shape, WorkingCopy};
use crate::ui::frame::use_draft;
use crate::ui::parts::{Card, ProblemNotice, use_go};
use crate::ui::requests::Submission;

/// The fields of a manifest that have a fixed place in the form. The rest go under "More".
const PLACED: [&str; 6] = ["kind", "id", "name", "description", "spec", "schedule"];

pub struct FormSetup {
    pub kind: Kind,
    pub shape: Arc<Shape>,
    /// The manifest that the form starts from.
    pub manifest: Value,
    /// The manifest on the server, whenever that is known for sure. `None` for a new manifest.
    pub latest: Option<Signal<Option<Value>>>,
    /// The change to save to, where that is not the user's draft.
    pub target: Option<ChangeId>,
    pub autosave: Autosave,
}

pub fn form(setup: FormSetup) -> AnyView {
    let FormSetup { kind, shape, manifest, latest, target, autosave } = setup;
    let draft = use_draft();
    let autosaved = autosave.restore();
    let restored = RwSignal::new(autosaved.is_some());
    let change = Signal::derive(move || target.or_else(|| draft.id()));
    let work = autosaved.unwrap_or(WorkingCopy::on(manifest));
    let editor = Editor::new(kind, latest.is_none(), change, work, autosave.unanswered());
    let submission = Submission::new();
    let work = editor.work;
    let root = Lens::root(editor);
    let taken = RwSignal::new(Vec::new());
    Effect::new(move || {
        let theirs = latest.and_then(|latest| latest.get());
        if let Some(theirs) = theirs.filter(|theirs| work.read_untracked().is_behind(theirs)) {
            // If the server's version is the user's own save, whose answer was lost, there is
            // nothing to merge.
            if has_arrived(editor.unanswered.read_untracked().as_ref(), &theirs) {
                work.write().base = theirs;
                editor.unanswered.set(None);
                return submission.dismiss();
            }
            let merged = work.write().merge_theirs(&theirs);
            taken.set(merged);
        }
    });
    // A cell of the pass grid hands its text over when it loses the focus, which a reload skips.
    let leaving = window_event_listener_untyped("beforeunload", move |_| {
        if let Some(field) =
            document().active_element().and_then(|field| field.dyn_into::<HtmlElement>().ok())
        {
            let _ = field.blur();
        }
        autosave.store(&work.read_untracked());
    });
    on_cleanup(move || leaving.remove());
    let restored_notice = move || {
        let message = "Your unsaved work from earlier is back.";
        restored.get().then(|| view! { <p class="notice info" role="status">{message}</p> })
    };
    let settled = Callback::new(move |()| {
        restored.set(false);
        taken.set(Vec::new());
    });
    let (submit, bar) = save_bar(editor, target, autosave, submission, settled);
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        submit.run(());
    };
    view! {
        {restored_notice}
        {notices::colleague(editor, taken)}
        <form class="columns editor" on:submit=on_submit>
            <div class="stack">{cards(root, &shape)} {currencies()}</div>
            <div class="stack sticky">{notices::summary(editor, target, submit)} {super::odds::odds(editor)} {preview::preview(root.child("schedule"))}</div>
            {bar}
        </form>
    }
    .into_any()
}

fn cards(root: Lens, shape: &Shape) -> Vec<AnyView> {
    let named = |key| shape.members().iter().find(|member| member.key == key);
    let card = |title: &str, content: AnyView| view! { <Card title>{content}</Card> }.into_any();
    let kind = root.editor.kind;
    let mut what = identity(root);
    what.extend(named("description").map(|description| member(root, description)));
    let mut cards = vec![card("What", grid(what))];
    if let Some(spec) = named("spec") {
        let lens = if spec.required { root.child("spec").kept() } else { root.child("spec") };
        let fields = match spec.shape.control {
            Control::Alteration(_) => field(lens, spec.shape.clone(), Caption::default()),
            _ => (collections::group(lens, spec.shape.members()), lens.claim().view()).into_any(),
        };
        let title = match kind {
            Kind::Segment => "Who is in it",
            Kind::Override => "What it alters",
            _ => "Details",
        };
        cards.push(card(title, fields));
    }
    // A field that the kind cannot have shows only if it is set, so that it can be taken out.
    let forbidden: &[&str] = match kind {
        Kind::Settings => &["schedule", "audience", "revealAt"],
        Kind::Segment => &["schedule", "audience"],
        _ => &[],
    };
    let applies = |key: &str| !forbidden.contains(&key) || root.peek().get(key).is_some();
    if let Some(schedule) = named("schedule").filter(|schedule| applies(&schedule.key)) {
        let builder = field(root.child("schedule"), schedule.shape.clone(), Caption::default());
        cards.push(card("When", builder));
    }
    let mut placed = PLACED.to_vec();
    if let (Kind::Gift, Some(whom)) = (kind, named("audience")) {
        let lens = root.child("audience");
        let fields = audience::for_whom(lens, whom.shape.members());
        cards.push(card("For whom", (joined_before::shortcut(lens), fields).into_any()));
        placed.push("audience");
    }
    placed.push(manifests::translations::MARKS);
    if let (Kind::Override | Kind::Experiment, Some(whom)) = (kind, named("audience")) {
        cards.push(card(
            "For whom",
            audience::for_whom(root.child("audience"), whom.shape.members()),
        ));
        placed.push("audience");
    }
    if translations::has_texts(kind) {
        cards.push(card("Translations", translations::translations(root)));
        placed.push("translations");
    }
    let rest = shape
        .members()
        .iter()
        .filter(|member| !placed.contains(&&*member.key) && applies(&member.key));
    cards.push(card("More", optional_fields(root, rest.cloned().collect())));
    cards
}

fn identity(root: Lens) -> Vec<AnyView> {
    let name = root.child("name");
    let id = root.child("id");
    let typed_name = name.typed(text, words);
    let typed_id = id.typed(text, words);
    // Game servers know a manifest by its id, so the id of an existing one cannot be edited.
    let (typed_name, id_control) = if root.editor.is_new {
        (follow_name(typed_name, typed_id), input(typed_id, "text", String::new()))
    } else {
        (typed_name, view! { <input readonly prop:value=typed_id.get /> }.into_any())
    };
    let one = |lens: Lens, label, hint, control| {
        let caption = Caption { required: true, ..Caption::new(label).with_hint(hint) };
        labelled(Some(lens.claim()), caption, false, (control, ().into_any()))
    };
    vec![
        one(
            name,
            "Name",
            "What staff and players call it.",
            input(typed_name, "text", String::new()),
        ),
        one(id, "Id", "What game servers call it, for good.", id_control),
    ]
}

/// Returns the form's submit action, and the bar with its buttons. `settled` runs after a save or a
/// discard.
fn save_bar(
    editor: Editor,
    target: Option<ChangeId>,
    autosave: Autosave,
    submission: Submission,
    settled: Callback<()>,
) -> (Callback<()>, AnyView) {
    let Editor { here, work, is_new, uploading, unanswered, .. } = editor;
    let draft = use_draft();
    let go = use_go();
    let message = RwSignal::new("");
    let is_autosaved = RwSignal::new(true);
    let reviewing = StoredValue::new(false);
    let unsaved = Memo::new(move |_| work.read().is_unsaved());
    Effect::new(move || is_autosaved.set(autosave.store(&work.read())));
    Effect::new(move || autosave.store_unanswered(unanswered.read().as_ref()));
    Effect::new(move || {
        work.track();
        message.set("");
    });
    // A new manifest can be read only through the draft, which this save may have just opened.
    let created = RwSignal::new(None);
    Effect::new(move || {
        if let Some((_, reference)) = created.get().filter(|(id, _)| draft.id() == Some(*id))
            && !uploading.get()
        {
            autosave.store(&work.read_untracked());
            go.run(here.link(&Address::Edit(reference)));
        }
    });
    let obstacle = Memo::new(move |_| {
        let clash = "Choose between your edit and your colleague’s first.";
        let upload = "A picture is still being uploaded. Save when it shows.";
        (here.missing_role(Permission::Edit))
            .or_else(|| (!work.read().clashes.is_empty()).then(|| clash.into()))
            .or_else(|| uploading.get().then(|| upload.into()))
    });
    let submit = move |()| {
        let sent = work.get_untracked();
        let review = std::mem::take(&mut *reviewing.write_value());
        let value = sent.value.clone();
        let change = editor.change.get_untracked();
        if !is_new && !sent.is_unsaved() {
            match change.filter(|_| review) {
                Some(change) => go.run(here.link(&Address::Change(change))),
                None => message.set("Nothing has changed."),
            }
            return;
        }
        editor.tried.set(true);
        // A new manifest is always checked again, since a colleague may just have taken its id.
        let findings = untrack(|| editor.findings_of(&value)).filter(|_| !is_new);
        if findings.is_none() {
            editor.settled.set(value.clone());
        }
        let saving = Saving {
            environment: here.id(),
            draft,
            target,
            is_new,
            work: sent,
            findings,
            unanswered,
        };
        submission.send(saving.send(), move |outcome| match outcome {
            Outcome::Invalid => message.set("Not saved. Mend what is marked, and try again."),
            Outcome::Stale => message.set("Not saved. Look at what your colleague changed first."),
            Outcome::Saved(change, reference) => {
                if is_new {
                    // What was typed meanwhile is kept, but the id is fixed from now on.
                    work.write().value["id"] = value["id"].clone();
                    autosave.move_to(&reference);
                } else {
                    unanswered.set(None);
                }
                work.write().base = value;
                autosave.store(&work.read_untracked());
                settled.run(());
                if review && !uploading.get_untracked() {
                    go.run(here.link(&Address::Change(change)));
                } else if is_new {
                    created.set(Some((change, reference)));
                }
            }
        });
    };
    let status = move || match (obstacle.get(), message.get()) {
        (Some(obstacle), _) => obstacle,
        _ if submission.is_pending() => "Saving…".into(),
        (_, "") if !unsaved.get() && is_new => "Nothing is live until it is published.".into(),
        (_, "") if !unsaved.get() => "Everything is saved.".into(),
        (_, "") if is_autosaved.get() => {
            "Unsaved. This browser keeps it until you save or discard it.".into()
        }
        (_, "") => "Unsaved, and this browser cannot keep it past a reload.".into(),
        (_, message) => message.into(),
    };
    let discard = move || {
        unsaved.get().then(|| {
            button("Discard".into(), "", move || {
                work.update(|work| *work = WorkingCopy::on(work.base.clone()));
                editor.tried.set(false);
                settled.run(());
            })
        })
    };
    let blocked = move || obstacle.read().is_some();
    let bar = view! {
        <div class="save-bar">
            {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
            <div class="buttons">
                <p class="muted" role="status">{status}</p>
                {discard}
                <button disabled=blocked on:click=move |_| reviewing.set_value(false)>"Save"</button>
                <button class="primary" disabled=blocked on:click=move |_| reviewing.set_value(true)>
                    "Save and review"
                </button>
            </div>
        </div>
    };
    (Callback::new(submit), bar.into_any())
}
