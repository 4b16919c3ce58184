//! The question that an edit on the timeline may ask, and the notice that follows the edit.

use leptos::prelude::*;

use super::editing::{Editing, Question, Rewrite};
use crate::address::Address;
use crate::timeline::reschedule::{Refusal, in_words};
use crate::ui::frame::use_here;
use crate::ui::parts::{Dialog, ProblemNotice};

#[component]
pub fn QuestionDialog(editing: Editing) -> impl IntoView {
    let here = use_here();
    let on_close = Callback::new(move |()| editing.question.set(None));
    let choice = move |label: &'static str, detail: String, rewrite: Option<Box<Rewrite>>| {
        let is_barred = rewrite.is_none();
        let choose = move |_| {
            if let Some(rewrite) = &rewrite {
                editing.save(Rewrite::clone(rewrite));
            }
        };
        view! { <button disabled=is_barred on:click=choose>{label}</button> <p class="muted">{detail}</p> }
    };
    move || {
        let (title, body, dismissal) = match editing.question.get()? {
            Question::OneOrAll { one, all } => {
                let title = format!("Change one window of “{}”, or all?", one.listed.name);
                let pattern = all.as_ref().map_or_else(
                    |refusal| refusal.why.clone(),
                    |rewrite| format!("{}.", in_words(&rewrite.schedule)),
                );
                let one =
                    choice("Only this one", format!("{} The others stay.", one.outcome), Some(one));
                let body = view! { <div class="scopes">{one} {choice("All of them", pattern, all.ok())}</div> };
                (title, body.into_any(), "Cancel")
            }
            Question::Refused { name, refusal: Refusal { why, instead } } => {
                let link = instead.map(|other| {
                    let label = format!("Edit the {}", other.kind.noun());
                    view! { <p><a href=here.link(&Address::Edit(other))>{label}</a></p> }
                });
                (
                    format!("“{name}” stays where it is"),
                    view! { <p>{why}</p> {link} }.into_any(),
                    "Close",
                )
            }
        };
        Some(view! {
            <Dialog title on_close>
                {body}
                <div class="buttons"><button on:click=move |_| on_close.run(())>{dismissal}</button></div>
            </Dialog>
        }.into_any())
    }
}

/// Says how the last edit went, and offers to undo or retry it. It floats, so that the chart does
/// not move under the pointer when it appears.
#[component]
pub fn EditNotice(editing: Editing) -> impl IntoView {
    let notice = move || {
        if let Some(problem) = editing.reading.problem() {
            return Some(view! { <ProblemNotice problem /> }.into_any());
        }
        let last = editing.last.get().filter(|_| !editing.saving.is_pending())?;
        let close = view! { <button class="quiet" aria-label="Dismiss" on:click=move |_| editing.last.set(None)>"×"</button> };
        if let Some(problem) = editing.saving.problem() {
            let retry = move |_| editing.save(last.clone());
            return Some(view! { <ProblemNotice problem><button on:click=retry>"Try again"</button> {close}</ProblemNotice> }.into_any());
        }
        let text = format!("{} Saved to your draft.", last.outcome);
        let undo = (!last.is_undoing).then(|| view! { <button class="quiet" on:click=move |_| editing.undo(&last)>"Undo"</button> });
        Some(view! { <div class="notice good"><p>{text}</p> {undo} {close}</div> }.into_any())
    };
    view! {
        <div class="receipt" role="status">{notice}</div>
        <div class="announcer" aria-live="assertive">{move || editing.announcement.get()}</div>
    }
}
