use events::access::Permission;
use leptos::prelude::*;

use super::filters::{self, FILTERS, FilterFields};
use super::proof::Proof;
use super::row::EventRow;
use crate::ui::frame::use_here;
use crate::ui::parts::{Empty, Filters, Heading, Listing};
use crate::ui::requests;
use crate::ui::session::use_staff;

#[component]
pub fn LogPage() -> impl IntoView {
    let here = use_here();
    let audits = untrack(|| use_staff().may(Permission::Audit, None));
    let asked = Filters::bind("whole");
    let whole = Memo::new(move |_| audits && asked.get.get() == "true");
    let filter = filters::chosen(whole);
    let scope = move |(own, label): (bool, &'static str)| {
        let pressed = move || (whole.get() == own).to_string();
        let choose = move |_| asked.set.set(if own { "true" } else { "" }.into());
        view! { <button aria-pressed=pressed on:click=choose>{label}</button> }
    };
    let scopes = audits.then(|| {
        let scopes = [(false, "This environment"), (true, "Whole log")].map(scope);
        view! { <div class="segments" role="group" aria-label="Show">{scopes}</div> }
    });
    let empty = FILTERS.empty(|| {
        view! {
            <Empty title="Nothing has happened here">
                "Every step of every change is logged."
            </Empty>
        }
    });
    view! {
        <Heading title="Log">{scopes}</Heading>
        <FilterFields whole />
        <div class:columns=audits>
            <div class="card">
                <Listing
                    list=move || requests::log((!whole.get()).then(|| here.id()).as_ref(), &filter.get())
                    columns=&["Event", "When"]
                    row=move |event| view! { <EventRow event audits /> }
                    empty
                />
            </div>
            {audits.then(|| view! { <Proof /> })}
        </div>
    }
}
