//! Turns the pages of a change or a comparison.

use api::{Excerpt, Problem, Totals};
use leptos::html;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use crate::ui::requests::Call;

/// The way to the page in view. It is not kept in the URL, since a cursor holds only for one
/// version of what it pages.
#[derive(Clone, Copy)]
pub struct Trail {
    cursors: RwSignal<Vec<String>>,
    page_size: usize,
}

impl Trail {
    pub fn new(page_size: usize) -> Self {
        Self { cursors: RwSignal::default(), page_size }
    }

    pub fn restart(self) {
        self.cursors.try_maybe_update(|cursors| (!std::mem::take(cursors).is_empty(), ()));
    }

    /// Reads the page in view. If the whole has changed since the page before, it starts again from
    /// the first page, so that nobody takes parts of two versions for one.
    pub fn read<T: DeserializeOwned + 'static, F: Fn(Excerpt) -> Call<T>>(
        self,
        call: F,
    ) -> impl Future<Output = Result<T, Problem>> + use<T, F> {
        let from =
            |cursor| call(Excerpt { limit: Some(self.page_size), cursor, ..Excerpt::default() });
        let in_view = from(self.cursors.read().last().cloned());
        let first = from(None);
        async move {
            match in_view.await {
                Err(Problem { status: 409, .. }) => {
                    self.restart();
                    first.await
                }
                answer => answer,
            }
        }
    }
}

/// Puts a count and the buttons that turn the page above and below its children, if there is more
/// than one page.
#[component]
pub fn Paged(
    trail: Trail,
    /// What is paged, for a screen reader.
    subject: &'static str,
    /// What `totals` counts.
    #[prop(default = "Manifests")]
    noun: &'static str,
    #[prop(into)] totals: Signal<Totals>,
    #[prop(into)] next: Signal<Option<String>>,
    children: Children,
) -> impl IntoView {
    let top = NodeRef::<html::Div>::new();
    let is_first = Memo::new(move |_| totals.get().earlier == 0);
    let is_last = Memo::new(move |_| next.read().is_none());
    let count = move || {
        let totals = totals.get();
        let last = totals.manifests().min(totals.earlier + trail.page_size);
        format!("{noun} {} to {last} of {}", totals.earlier + 1, totals.manifests())
    };
    let turn = move |is_onward: bool| {
        let mut cursors = trail.cursors.write();
        if is_onward {
            // Until the next page has arrived, `next` is still the cursor that leads to it.
            let onward = next.get_untracked().filter(|next| !cursors.contains(next));
            cursors.extend(onward);
        } else {
            cursors.pop();
        }
    };
    let buttons = move |is_below: bool| {
        // A disabled button would lose the focus, so one with nowhere to go is only marked.
        let button = move |label: &'static str, is_onward: bool, is_at_end: Memo<bool>| {
            let click = move |_| {
                if is_at_end.get_untracked() {
                    return;
                }
                turn(is_onward);
                // Reading goes on at the top of the new page.
                if let Some(top) = top.get_untracked().filter(|_| is_below) {
                    let _ = top.focus();
                }
            };
            view! { <button aria-disabled=move || is_at_end.get().to_string() on:click=click>{label}</button> }
        };
        view! {
            {button("Previous page", false, is_first)}
            <span class="muted" role=(!is_below).then_some("status")>{count}</span>
            {button("Next page", true, is_last)}
        }
    };
    let is_paged = Memo::new(move |_| !(is_first.get() && is_last.get()));
    view! {
        <Show when=move || is_paged.get()>
            <div class="pager" role="group" aria-label=format!("Pages of {subject}") tabindex="-1" node_ref=top>
                {buttons(false)}
            </div>
        </Show>
        {children()}
        <Show when=move || is_paged.get()><div class="pager">{buttons(true)}</div></Show>
    }
}
