//! A page's state lives in its URL, so that every view survives a reload and can be shared.

use std::str::FromStr;

use leptos::prelude::*;
use leptos::reactive::wrappers::write::SignalSetter;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{query_signal_with_options, use_navigate, use_params_map};

use super::NotFound;

/// One parameter of the query. A value that does not parse reads as absent.
pub fn query<T>(name: &'static str) -> (Memo<Option<T>>, SignalSetter<Option<T>>)
where
    T: FromStr + ToString + PartialEq + Send + Sync,
{
    let in_place = NavigateOptions { replace: true, scroll: false, ..Default::default() };
    query_signal_with_options(name, in_place)
}

/// Like `query`, for a parameter that is only read.
pub fn query_value<T>(name: &'static str) -> Memo<Option<T>>
where
    T: FromStr + ToString + PartialEq + Send + Sync + 'static,
{
    let (value, _) = query(name);
    value
}

/// A text signal that starts with the URL's parameter, and is written back to the URL as it is
/// typed.
pub fn kept_in_query(name: &'static str, otherwise: &str) -> RwSignal<String> {
    let (kept, keep) = query::<String>(name);
    let text = RwSignal::new(kept.get_untracked().unwrap_or_else(|| otherwise.into()));
    let write = move |text: &String, _: Option<&String>, _| {
        keep.set(Some(text.clone()).filter(|text| !text.is_empty()));
    };
    Effect::watch(move || text.get(), write, false);
    text
}

/// Builds a page from the path's parameters, joined by slashes. It is built anew when they change,
/// so that nothing typed or loaded for one change or manifest can end up in another.
pub fn keyed_by_param<T, V>(
    names: &'static [&'static str],
    page: impl Fn(T) -> V + Send + 'static,
) -> impl IntoView
where
    T: FromStr + Clone + PartialEq + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let params = use_params_map();
    let key = Memo::new(move |_| {
        let parts: Option<Vec<_>> = names.iter().map(|name| params.read().get(name)).collect();
        parts?.join("/").parse::<T>().ok()
    });
    move || match key.get() {
        Some(key) => untrack(|| page(key)).into_any(),
        None => view! { <NotFound /> }.into_any(),
    }
}

/// Goes to another page, as a link would.
pub fn use_go() -> Callback<String> {
    let navigate = use_navigate();
    Callback::new(move |path: String| navigate(&path, NavigateOptions::default()))
}

pub fn on_this_server(path: &str) -> String {
    window().location().origin().unwrap_or_default() + path
}
