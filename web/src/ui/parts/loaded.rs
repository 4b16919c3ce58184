use api::Problem;
use leptos::prelude::*;

use super::ProblemNotice;
use crate::ui::requests::{Refresh, Remote};

/// Draws a remote value afresh whenever it changes, and a loading mark until it first arrives. If
/// the server refuses a later reading, the content is removed. During an outage it stays, with
/// whatever is open or ticked in it.
#[component]
pub fn Loaded<T, F, V>(remote: Remote<T>, children: F) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    F: Fn(T) -> V + Send + 'static,
    V: IntoView + 'static,
{
    let is_shown = is_shown(remote);
    let content = move || Some(children(is_shown.get().then(|| remote.get())??).into_any());
    (status(remote), content)
}

/// Whether there is a value, and the server has not refused to give it since.
pub(super) fn is_shown<T: Clone + PartialEq + Send + Sync>(remote: Remote<T>) -> Memo<bool> {
    Memo::new(move |_| {
        let is_outage = |problem: Problem| matches!(problem.status, 0 | 429 | 500..);
        remote.with(|_| ()).is_some() && remote.problem().is_none_or(is_outage)
    })
}

/// A loading mark during the first reading, or the reason why the latest reading failed.
pub(super) fn status<T: Clone + PartialEq + Send + Sync>(remote: Remote<T>) -> AnyView {
    let arrived = Memo::new(move |_| remote.with(|_| ()).is_some());
    let status = move || match remote.problem() {
        Some(problem) => Some(view! { <Failed problem /> }.into_any()),
        None => (!arrived.get()).then(|| view! { <Loading /> }.into_any()),
    };
    status.into_any()
}

/// Draws its children once, when the value first arrives, and hands them a signal of it. What is
/// typed into them therefore outlasts later readings, even failed ones.
#[component]
pub fn Ready<T, F, V>(remote: Remote<T>, children: F) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    F: Fn(Signal<T>) -> V + Send + 'static,
    V: IntoView + 'static,
{
    let arrived = Memo::new(move |_| remote.with(|_| ()).is_some());
    let content = move || {
        let first = arrived.get().then(|| untrack(|| remote.get()))??;
        // A memo, so that each look at a large value does not copy it.
        let latest = Memo::new(move |_| remote.get().unwrap_or_else(|| first.clone()));
        Some(untrack(|| children(latest.into())).into_any())
    };
    (status(remote), content)
}

#[component]
pub fn Loading() -> impl IntoView {
    view! { <p class="loading" role="status"><span class="unseen">"Loading…"</span></p> }
}

#[component]
fn Failed(problem: Problem) -> impl IntoView {
    let refresh = expect_context::<Refresh>();
    view! {
        <ProblemNotice problem>
            <button type="button" on:click=move |_| refresh.trigger()>"Try again"</button>
        </ProblemNotice>
    }
}
