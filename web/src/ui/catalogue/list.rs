use leptos::prelude::*;
use manifests::Kind;
use projections::api::ManifestView;

use crate::address::Address;
use crate::ui::api;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Empty, Heading, Listing, query};

#[component]
pub fn CataloguePage() -> impl IntoView {
    let here = use_here();
    let (kind, set_kind) = query::<Kind>("kind");
    let option = move |own: &'static Kind| {
        let chosen = move || kind.get() == Some(*own);
        view! { <option value=own.name() prop:selected=chosen>{own.plural()}</option> }
    };
    let row = move |ManifestView { reference, release, when, manifest, .. }| {
        let link = here.link(&Address::Manifest(reference.clone()));
        view! {
            <tr data-kind=reference.kind.name()>
                <td class="main"><a href=link>{manifest.name.clone()}</a></td>
                <td class="kind">{reference.kind.label()}</td>
                <td class="muted">{when}</td>
                <td class="muted" data-label="Release">{release}</td>
            </tr>
        }
    };
    let empty = || {
        view! {
            <Empty title="Nothing is published here">
                "What a change publishes is listed here."
            </Empty>
        }
    };
    view! {
        <Heading title="Catalogue">
            <select
                aria-label="Kind"
                on:change=move |event| set_kind.set(event_target_value(&event).parse().ok())
            >
                <option value="">"All kinds"</option>
                {Kind::ALL.iter().map(option).collect_view()}
            </select>
            <EditorLink to=Address::New(manifests::Kind::Event) label="+ Schedule" primary=true />
        </Heading>
        <div class="card">
            <Listing
                list=move || api::manifests(&here.id(), kind.get())
                columns=&["Name", "Kind", "When", "Release"]
                row
                empty
            />
        </div>
    }
}
