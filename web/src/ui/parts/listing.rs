use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use api::Page;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::loaded::{is_shown, status};
use super::query;
use crate::ui::requests::{Call, Remote};

const PAGE: usize = 50;

/// The extension and the label of each export format.
const EXPORTS: [(&str, &str); 2] = [("csv", "CSV"), ("xlsx", "Excel")];

/// The parameter that holds the cursors which led to the page in view, so that there is a way back.
pub(super) const PAGES: &str = "pages";

/// A table of a list from the server, a page at a time. `row` gives an item's `<tr>`.
#[component]
pub fn Listing<T, L, R, V>(
    list: L,
    #[prop(into)] columns: Vec<&'static str>,
    row: R,
    #[prop(into)] empty: ViewFn,
    /// The URL parameter for the page cursors. A second list on one page needs its own.
    #[prop(default = PAGES)]
    parameter: &'static str,
) -> impl IntoView
where
    T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    L: Fn() -> Call<Page<T>> + 'static,
    R: Fn(T) -> V + Send + 'static,
    V: IntoView + 'static,
{
    let (trail, set_trail) = query::<String>(parameter);
    let cursors = Signal::derive(move || {
        trail.read().iter().flat_map(|trail| trail.split(',')).map(String::from).collect::<Vec<_>>()
    });
    let list = Rc::new(list);
    let whole = list.clone();
    let files =
        Signal::derive_local(move || EXPORTS.map(|(extension, _)| whole().address_as(extension)));
    let remote = Remote::new(move || list().page(cursors.get().pop(), PAGE));
    let next = Signal::derive(move || remote.with(|page| page.next.clone()).flatten());
    let on_turn = Callback::new(move |cursors: Vec<String>| {
        set_trail.set((!cursors.is_empty()).then(|| cursors.join(",")));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let items = numbered(move || remote.with(|page| page.items.clone()).unwrap_or_default());
    let numbers = Signal::derive(move || items.read().iter().map(|(number, _)| *number).collect());
    let row = StoredValue::new_local(row);
    let row = Callback::new(move |wanted: usize| {
        let items = items.read_untracked();
        let item = items.iter().find(|(number, _)| *number == wanted).map(|(_, item)| item.clone());
        (move || item.clone().map(|item| row.with_value(|row| row(item).into_any()))).into_any()
    });
    let is_shown = is_shown(remote);
    let is_empty = Memo::new(move |_| items.read().is_empty());
    let content = move || {
        is_shown.get().then(|| match is_empty.get() {
            true => empty.run(),
            false => (table(&columns, numbers, row), exports("all", files)).into_any(),
        })
    };
    view! { {status(remote)} {content} <Pager cursors next on_turn /> }
}

/// Gives each item a number to key its row by. An item keeps its number for as long as it does not
/// change, so its row is not drawn again.
fn numbered<T: Clone + PartialEq + Send + Sync + 'static>(
    items: impl Fn() -> Vec<T> + Send + Sync + 'static,
) -> Memo<Vec<(usize, T)>> {
    let issued = AtomicUsize::new(0);
    Memo::new(move |before: Option<&Vec<(usize, T)>>| {
        let mut unmatched: Vec<_> = before.into_iter().flatten().collect();
        let number = |item: T| match unmatched.iter().position(|(_, old)| *old == item) {
            Some(place) => (unmatched.remove(place).0, item),
            None => (issued.fetch_add(1, Ordering::Relaxed), item),
        };
        items().into_iter().map(number).collect()
    })
}

/// The export links for a list that is not shown in a `Listing`.
pub fn export_links<T>(list: &Call<T>) -> AnyView {
    export_links_for("all", list)
}

/// "Export `what` as CSV or Excel".
pub fn export_links_for<T>(what: &'static str, list: &Call<T>) -> AnyView {
    exports(what, Signal::stored_local(EXPORTS.map(|(extension, _)| list.address_as(extension))))
}

fn exports(what: &'static str, files: Signal<[String; 2], LocalStorage>) -> AnyView {
    let link = |index: usize| {
        let (_, label) = EXPORTS[index];
        view! { <a href=move || files.get()[index].clone() download rel="external">{label}</a> }
    };
    view! { <p class="exports muted small">"Export " {what} " as " {link(0)} " or " {link(1)}</p> }
        .into_any()
}

fn table(
    columns: &[&'static str],
    numbers: Signal<Vec<usize>>,
    row: Callback<usize, AnyView>,
) -> AnyView {
    let column = |name: &&'static str| match *name {
        "" => view! { <td></td> }.into_any(),
        name => view! { <th>{name}</th> }.into_any(),
    };
    view! {
        <table class="listing">
            <thead><tr>{columns.iter().map(column).collect_view()}</tr></thead>
            <tbody><For each=move || numbers.get() key=|number| *number children=move |number| row.run(number) /></tbody>
        </table>
    }
    .into_any()
}

#[component]
fn Pager(
    cursors: Signal<Vec<String>>,
    next: Signal<Option<String>>,
    on_turn: Callback<Vec<String>>,
) -> impl IntoView {
    let is_first = move || cursors.read().is_empty();
    // Until the page has arrived, `next` is still the cursor that led to it.
    let onward = move || next.get().filter(|next| !cursors.read().contains(next));
    let back = move |_| {
        let mut cursors = cursors.get();
        cursors.pop();
        on_turn.run(cursors);
    };
    let forth = move |_| on_turn.run(cursors.get().into_iter().chain(onward()).collect());
    view! {
        <div class="pager" hidden=move || is_first() && next.read().is_none()>
            <button disabled=is_first on:click=back>"Previous page"</button>
            <span class="muted" role="status">{move || format!("Page {}", cursors.read().len() + 1)}</span>
            <button disabled=move || onward().is_none() on:click=forth>"Next page"</button>
        </div>
    }
}
