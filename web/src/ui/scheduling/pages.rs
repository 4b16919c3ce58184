use std::collections::BTreeMap;

use events::ChangeId;
use leptos::prelude::*;
use manifests::{Id, Kind, Ref};
use projections::api::{ChangeRequest, ChangeState, ChangeView, ManifestView};
use serde_json::Value;

use super::event_form::EventForm;
use crate::changes::{restated, sole_event};
use crate::ui::api::{self, Call, Remote};
use crate::ui::frame::{Here, use_here};
use crate::ui::parts::{Empty, Heading, Ready, keyed_by_param};

#[component]
pub fn SchedulePage() -> impl IntoView {
    let here = use_here();
    view! {
        <Heading title="Schedule an event" />
        <EventForm save=move |manifest| open_change(here, "Schedule", manifest, BTreeMap::new()) />
    }
}

#[component]
pub fn ReschedulePage() -> impl IntoView {
    let here = use_here();
    let form = move |published: Signal<ManifestView>| {
        let ManifestView { reference, release, manifest: original, .. } = published.get_untracked();
        let save = move |manifest: Value| {
            let is_same = manifest["id"] == reference.id.as_str();
            let bases = is_same.then(|| (reference.clone(), release));
            open_change(here, "Edit", manifest, bases.into_iter().collect())
        };
        view! {
            <Heading title=format!("Edit {}", original.name) />
            <EventForm original save />
        }
    };
    keyed_by_param(&["event"], move |id: Id| {
        let event = Ref { kind: Kind::Event, id };
        let remote = Remote::new(move || api::manifest(&here.id(), &event));
        view! { <Ready remote children=form /> }
    })
}

#[component]
pub fn RevisePage() -> impl IntoView {
    let form = |change: Signal<ChangeView>| {
        let change = change.get();
        let Some(original) =
            sole_event(&change).filter(|_| change.summary.state.is_open()).cloned()
        else {
            let why = "It edits an open change that holds one event.";
            return view! { <Empty title="This form cannot edit that change">{why}</Empty> }
                .into_any();
        };
        let title = format!("Edit change {}", change.summary.id);
        let warning = (change.summary.state != ChangeState::Draft).then(|| {
            let text = "Saving returns this change to draft, and voids its approvals.";
            view! { <p class="notice caution">{text}</p> }
        });
        let old_name = original.name.clone();
        let save = move |manifest: Value| {
            let mut request = restated(&change);
            if let Some(verb) = request.title.strip_suffix(&old_name) {
                request.title = titled(verb.trim_end(), &manifest);
            }
            request.put = vec![manifest];
            api::revise(change.summary.id, change.summary.digest, &request)
        };
        view! { <Heading title /> {warning} <EventForm original save /> }.into_any()
    };
    keyed_by_param(&["change"], move |id: ChangeId| {
        view! { <Ready remote=Remote::new(move || api::change(id)) children=form /> }
    })
}

fn open_change(
    here: Here,
    verb: &str,
    manifest: Value,
    bases: BTreeMap<Ref, u32>,
) -> Call<ChangeView> {
    let title = titled(verb, &manifest);
    api::open_change(
        &here.id(),
        &ChangeRequest { title, put: vec![manifest], bases, ..Default::default() },
    )
}

fn titled(verb: &str, manifest: &Value) -> String {
    crate::changes::title(verb, manifest["name"].as_str().unwrap_or("an event"))
}
