use leptos::prelude::*;
use manifests::counted;
use projections::api::ChangeSummary;

use super::StateBadge;
use crate::address::Address;
use crate::ui::api;
use crate::ui::clock::Ago;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Card, Empty, Heading, Listing};
use crate::ui::session::use_staff;

const COLUMNS: &[&str] = &["Change", "State", "By", "Holds", "Updated"];

#[component]
pub fn ChangesPage() -> impl IntoView {
    let (here, staff) = (use_here(), use_staff());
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
    let none_open = || {
        view! {
            <Empty title="Nothing is waiting">
                "Scheduling an event or importing a calendar opens a change."
            </Empty>
        }
    };
    let none_closed = || view! { <p class="muted">"No change has been closed yet."</p> };
    let list = move |open| move || api::changes(&here.id(), open);
    view! {
        <Heading title="Changes">
            <EditorLink to=Address::Import label="Import" />
            <EditorLink to=Address::New(manifests::Kind::Event) label="+ Schedule" primary=true />
        </Heading>
        <Card title="Open"><Listing list=list(true) columns=COLUMNS row empty=none_open /></Card>
        <Card title="Closed">
            <Listing list=list(false) columns=COLUMNS row empty=none_closed />
        </Card>
    }
}
