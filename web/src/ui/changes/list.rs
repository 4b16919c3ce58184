use api::{ChangeState, ChangeSummary};
use leptos::prelude::*;
use manifests::{Kind, counted};

use super::StateBadge;
use crate::address::Address;
use crate::ui::clock::Ago;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Choice, Empty, Filters, Heading, Listing, NarrowingFields};
use crate::ui::requests;
use crate::ui::session::use_staff;

const FILTERS: Filters = Filters::new(&["q", "by", "state"]);
const COLUMNS: &[&str] = &["Change", "State", "By", "Holds", "Updated"];

#[component]
pub fn ChangesPage() -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let row = move |change: ChangeSummary| {
        view! {
            <tr>
                <td class="main">
                    <a href=here.link(&Address::Change(change.id))>{change.title}</a>
                    <span class="muted">{format!(" #{}", change.id)}</span>
                </td>
                <td><StateBadge state=change.state /></td>
                <td>{move || staff.names(&change.authors)}</td>
                <td class="muted">{counted(change.manifests, "manifest")}</td>
                <td class="muted"><Ago at=change.updated_at /></td>
            </tr>
        }
    };
    let empty = FILTERS.empty(|| {
        view! { <Empty title="No change yet">"Your first edit opens one, as your draft."</Empty> }
    });
    let narrowing = Filters::narrowing();
    let state = Filters::bind("state");
    let list = move || {
        let chosen = state.get.get();
        let exact = ChangeState::ALL.into_iter().find(|state| state.to_string() == chosen);
        requests::search_changes(
            &here.id(),
            (chosen == "open").then_some(true),
            exact,
            &narrowing.get(),
        )
    };
    let broad = [("", "Any state"), ("open", "Only open")]
        .map(|(value, label)| (value.into(), label.into()));
    let exact =
        ChangeState::ALL.map(|state| (state.to_string(), format!("Only {}", state.in_words())));
    view! {
        <Heading title="Changes">
            <EditorLink to=Address::Import label="Import" />
            <EditorLink to=Address::New(Kind::Event) label="+ Schedule" primary=true />
        </Heading>
        <div class="filters" role="search">
            <NarrowingFields />
            <Choice label="State" value=state options=broad.into_iter().chain(exact).collect() />
        </div>
        <div class="card"><Listing list columns=COLUMNS row empty /></div>
    }
}
