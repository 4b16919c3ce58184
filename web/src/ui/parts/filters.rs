//! The filters of a list, which are all kept in the URL.

use api::Narrowing;
use leptos::html;
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_query_map};

use super::listing::PAGES;
use super::{Binding, Empty, query};
use crate::ui::session::use_staff;

/// The longest search that the server takes.
pub const LONGEST_SEARCH: usize = 300;

/// The parameters of the page's one list.
#[derive(Clone, Copy)]
pub struct Filters {
    /// The names of the parameters that can leave the list empty.
    names: &'static [&'static str],
}

impl Filters {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names }
    }

    /// A binding for one parameter. Setting it returns the list to its first page.
    pub fn bind(name: &'static str) -> Binding {
        let (value, set) = query::<String>(name);
        let (_, set_pages) = query::<String>(PAGES);
        let write = move |text: String| {
            set_pages.set(None);
            set.set(Some(text).filter(|text| !text.is_empty()));
        };
        Binding::new(
            move || value.get().unwrap_or_default().chars().take(LONGEST_SEARCH).collect(),
            write,
        )
    }

    /// What `NarrowingFields` has chosen.
    pub fn narrowing() -> Signal<Narrowing> {
        let q = Self::bind("q");
        let by = Self::bind("by");
        Signal::derive(move || Narrowing { q: q.given(), by: by.get.read().parse().ok() })
    }

    /// The view for an empty list: "Nothing matches" if a filter is set, and `otherwise` if none
    /// is.
    pub fn empty(self, otherwise: impl Into<ViewFn>) -> ViewFn {
        let query = use_query_map();
        let path = use_location().pathname;
        let otherwise = otherwise.into();
        ViewFn::from(move || {
            if self.names.iter().all(|name| query.read().get_str(name).is_none()) {
                return otherwise.run();
            }
            view! {
                <Empty title="Nothing matches"><a href=path.get_untracked()>"Clear the filters"</a></Empty>
            }
            .into_any()
        })
    }
}

impl Binding {
    /// The bound text, unless it is blank.
    pub fn given(self) -> Option<String> {
        Some(self.get.get()).filter(|text| !text.trim().is_empty())
    }
}

#[component]
pub fn SearchBox(value: Binding) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    // The URL lags behind the typing, so it is not written back while the box has the focus.
    Effect::new(move || {
        let text = value.get.get();
        if let Some(input) = input.get().filter(|input| input.matches(":focus") != Ok(true)) {
            input.set_value(&text);
        }
    });
    view! {
        <input
            node_ref=input
            type="search"
            aria-label="Search"
            placeholder="Search"
            maxlength=LONGEST_SEARCH
            on:input=move |event| value.set.set(event_target_value(&event))
        />
    }
}

/// A `<select>` for a filter. `options` are values with their labels, and the empty value filters
/// nothing.
#[component]
pub fn Choice(
    label: &'static str,
    value: Binding,
    options: Vec<(String, String)>,
) -> impl IntoView {
    view! {
        <select aria-label=label on:change=move |event| value.set.set(event_target_value(&event))>
            {options.into_iter().map(|(own, label)| value.option(own, label)).collect_view()}
        </select>
    }
}

/// A search, and a choice of person.
#[component]
pub fn NarrowingFields() -> impl IntoView {
    let staff = use_staff();
    let by = Filters::bind("by");
    let people = move || {
        let people = staff.people.get().into_iter().flatten();
        let people = people.map(|person| (person.id.to_string(), format!("By {}", person.name)));
        let options = [(String::new(), "By anyone".into())].into_iter().chain(people).collect();
        view! { <Choice label="Person" value=by options /> }
    };
    view! { <SearchBox value=Filters::bind("q") /> {people} }
}
