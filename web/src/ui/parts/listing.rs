use leptos::prelude::*;
use projections::api::Page;
use serde::de::DeserializeOwned;

use super::Loaded;
use crate::ui::api::{Call, Remote};

const PAGE: usize = 50;

/// A table of a list from the server, which grows on request. `row` gives an item's `<tr>`.
#[component]
pub fn Listing<T, L, R, V>(
    list: L,
    columns: &'static [&'static str],
    row: R,
    #[prop(into)] empty: ViewFn,
) -> impl IntoView
where
    T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    L: Fn() -> Call<Page<T>> + 'static,
    R: Fn(T) -> V + Send + 'static,
    V: IntoView + 'static,
{
    let wanted = RwSignal::new(PAGE);
    let remote = Remote::new(move || list().first(wanted.get()));
    let table = move |page: Page<T>| {
        if page.items.is_empty() {
            return empty.run();
        }
        let header = columns.iter().map(|column| view! { <th>{*column}</th> }).collect_view();
        let more = move |_| *wanted.write() += PAGE;
        view! {
            <table class="listing">
                <thead><tr>{header}</tr></thead>
                <tbody>{page.items.into_iter().map(&row).collect_view()}</tbody>
            </table>
            {page.next.map(|_| view! { <button class="more" on:click=more>"Show more"</button> })}
        }
        .into_any()
    };
    view! { <Loaded remote children=table /> }
}
