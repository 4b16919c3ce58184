//! Bringing in a calendar.

use leptos::html;
use leptos::prelude::*;
use manifests::counted;
use projections::api::{Imported, RejectedRow};

use super::api::{self, Submission};
use super::clock::{ZoneField, use_clock};
use super::frame::use_here;
use super::parts::{Card, Field, Form, Heading};
use crate::address::Address;

#[component]
pub fn ImportPage() -> impl IntoView {
    let here = use_here();
    let picker = NodeRef::<html::Input>::new();
    let zone = RwSignal::new(untrack(|| use_clock().wall().zone.to_string()));
    let imported = RwSignal::new(None);
    let submission = Submission::new();
    let import = move || {
        let Some(file) = picker.get().and_then(|input| input.files()?.get(0)) else { return };
        submission
            .send(api::import(&here.id(), file, &zone.get()), move |it| imported.set(Some(it)));
    };
    let form = move || {
        view! {
            <Card title="Choose a file">
                <Form submission on_submit=import>
                    <Field label="Calendar file" hint="An .ics file, as calendar apps export.">
                        <input node_ref=picker type="file" accept=".ics,text/calendar" required />
                    </Field>
                    <ZoneField value=zone path="/zone" hint="For the times that name no zone." />
                    <div class="buttons">
                        <button class="primary">"Import"</button>
                        <span class="muted">"This opens a change. Nothing is live yet."</span>
                    </div>
                </Form>
            </Card>
        }
    };
    view! {
        <Heading title="Import a calendar" />
        <div class="columns">
            {move || match imported.get() {
                Some(imported) => view! { <Outcome imported /> }.into_any(),
                None => form().into_any(),
            }}
        </div>
    }
}

#[component]
fn Outcome(imported: Imported) -> impl IntoView {
    let Imported { change, rejected } = imported;
    let (id, events) = (change.summary.id, counted(change.summary.manifests, "event"));
    let row = |RejectedRow { row, message }| {
        let message = crate::changes::sentence(&message);
        view! { <tr><th scope="row">{format!("Line {row}")}</th><td>{message}</td></tr> }
    };
    let left_out = (!rejected.is_empty()).then(|| {
        let parts = counted(rejected.len(), "part");
        let rows = rejected.into_iter().map(row).collect_view();
        view! {
            <p class="notice caution">{parts} " of the file could not be imported."</p>
            <table class="fields"><tbody>{rows}</tbody></table>
        }
    });
    let review = use_here().link(&Address::Change(id));
    view! {
        <Card title=format!("Change {id} holds {events}")>
            {left_out}
            <div class="buttons"><a class="button primary" href=review>"Review the change"</a></div>
        </Card>
    }
}
