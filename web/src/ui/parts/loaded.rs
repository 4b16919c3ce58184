use leptos::prelude::*;

use super::ProblemNotice;
use crate::ui::api::{Remote, Writes};

/// Draws a remote value afresh whenever it changes, and until then, that it is loading.
#[component]
pub fn Loaded<T, F, V>(remote: Remote<T>, children: F) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    F: Fn(T) -> V + Send + 'static,
    V: IntoView + 'static,
{
    move || match (remote.problem(), remote.get()) {
        (Some(problem), _) => view! { <Failed problem /> }.into_any(),
        (None, Some(value)) => children(value).into_any(),
        (None, None) => view! { <Loading /> }.into_any(),
    }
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
        let latest = Signal::derive(move || remote.get().unwrap_or_else(|| first.clone()));
        Some(untrack(|| children(latest)).into_any())
    };
    let status = move || match remote.problem() {
        Some(problem) => Some(view! { <Failed problem /> }.into_any()),
        None => (!arrived.get()).then(|| view! { <Loading /> }.into_any()),
    };
    (status, content)
}

#[component]
pub fn Loading() -> impl IntoView {
    view! { <p class="loading" role="status"><span class="unseen">"Loading…"</span></p> }
}

#[component]
fn Failed(problem: projections::api::Problem) -> impl IntoView {
    let writes = expect_context::<Writes>();
    view! {
        <ProblemNotice problem>
            <button type="button" on:click=move |_| writes.announce()>"Try again"</button>
        </ProblemNotice>
    }
}
