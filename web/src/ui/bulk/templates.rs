//! The list of templates.

use api::TemplateView;
use events::access::Permission;
use leptos::prelude::*;
use manifests::listed;

use super::naming::Naming;
use crate::address::Address;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{ConfirmButton, Empty, Heading, Loaded, use_modal};
use crate::ui::requests::{self, Remote};

/// How many of a template's manifests its row names.
const NAMED: usize = 6;

#[component]
pub fn TemplatesPage() -> impl IntoView {
    let here = use_here();
    let remote = Remote::new(move || requests::templates(&here.id()).all());
    let list = |templates: Vec<TemplateView>| {
        match templates.is_empty() {
        true => view! {
            <Empty title="No templates yet">"Open an event, choose “Run again”, and then “Keep as a template”."</Empty>
        }
        .into_any(),
        false => {
            let rows = templates.into_iter().map(|template| view! { <Row template /> }).collect_view();
            view! { <ul class="items" aria-label="Templates">{rows}</ul> }.into_any()
        }
    }
    };
    view! {
        <Heading title="Templates" />
        <div class="card"><Loaded remote children=list /></div>
    }
}

#[component]
fn Row(template: TemplateView) -> impl IntoView {
    let here = use_here();
    let modal = use_modal();
    let TemplateView { id, name, manifests } = template;
    let more = manifests.len().saturating_sub(NAMED);
    let names = manifests.into_iter().take(NAMED).map(|manifest| manifest.name);
    let contents = listed(names.chain((more > 0).then(|| format!("{more} more"))), "and");
    let to = Address::FromTemplate(id.clone());
    let naming =
        Naming { title: "Rename the template", hint: "", name: name.clone(), shared: None };
    let renamed = id.clone();
    let rename = move |_| {
        let id = renamed.clone();
        let environment = here.id();
        naming
            .clone()
            .open(modal, move |name, _| requests::rename_template(&environment, &id, name));
    };
    let question = format!("Delete the template {name}?");
    let environment = here.id();
    let delete = move || requests::delete_template(&environment, &id);
    let editing = untrack(|| here.may(Permission::Edit)).then(|| {
        view! {
            <button on:click=rename>"Rename"</button>
            <ConfirmButton label="Delete" question consequence="What was made from it stays." confirm="Delete the template" call=delete />
        }
    });
    view! {
        <li class="template">
            <div><strong>{name}</strong> <p class="muted small">{contents}</p></div>
            <span class="buttons">{editing} <EditorLink to label="Use" primary=true /></span>
        </li>
    }
}
