//! The form that runs an event again, and the button that keeps it as a template.

use std::collections::BTreeMap;

use api::{BulkEffect, BulkPreview, LeadingCopy, NewTemplate};
use leptos::prelude::*;
use manifests::Ref;
use manifests::bulk::{Action, Copying};
use manifests::schedule::Zone;

use super::forms::{ActionForm, Asked};
use super::naming::{Naming, fresh_id};
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Binding, Input, use_modal};
use crate::ui::requests;

/// `lead` is what the last preview made of the form. Each field shows its suggestion until it is edited.
pub fn form(
    lead: RwSignal<Option<LeadingCopy>>,
    choices: RwSignal<BTreeMap<Ref, bool>>,
) -> ActionForm {
    let name = RwSignal::new(None::<String>);
    let start = RwSignal::new(None::<String>);
    let asked = Signal::derive(move || -> Asked {
        let start = start.get().map(|start| start.parse().map_err(|_| "Enter when it starts."));
        let name = name.get().filter(|name| !name.trim().is_empty());
        Ok(Action::Copy(Copying { start: start.transpose()?, name, choices: choices.get() }))
    });
    let binding = |typed: RwSignal<Option<String>>, suggested: fn(&LeadingCopy) -> String| {
        let shown = move || typed.get().or_else(|| lead.read().as_ref().map(suggested));
        Binding::new(move || shown().unwrap_or_default(), move |text| typed.set(Some(text)))
    };
    let name = binding(name, |lead| lead.name.clone());
    let start = binding(start, |lead| lead.start.to_string());
    let about = move || {
        let LeadingCopy { source, zone, .. } = lead.get()?;
        let clock = match zone.as_ref().and_then(Zone::name) {
            Some(zone) => format!("the clock of {}", zone.city()),
            None => "each player's own clock".into(),
        };
        Some(format!(
            "This is a copy of {}, and starts on {clock}. The rest keep their distance from it.",
            source.name
        ))
    };
    let fields = view! {
        <div class="pair">
            <Input label="Name" value=name optional=true />
            <Input label="Starts" kind="datetime-local" value=start optional=true />
        </div>
        <p class="muted">{about}</p>
    };
    ActionForm { fields: fields.into_any(), asked }
}

/// Keeps what `preview` copies as a template.
#[component]
pub fn KeepAsTemplate(preview: Signal<Option<BulkPreview>>) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let modal = use_modal();
    let open = move |_| {
        let Some(BulkPreview { rows, lead: Some(lead), .. }) = preview.get_untracked() else {
            return;
        };
        let copied = rows.items.into_iter().filter(|row| row.effect == BulkEffect::Copied);
        let refs: Vec<_> = copied.map(|row| row.reference).collect();
        let environment = here.id();
        let change = untrack(|| draft.id());
        let id = fresh_id();
        let naming = Naming {
            title: "Keep as a template",
            hint: "It holds what is ticked, as it is now, and is listed under Templates.",
            name: lead.source.name.chars().take(100).collect(),
            shared: None,
        };
        naming.open(modal, move |name, _| {
            let template = NewTemplate { name, refs: refs.clone(), change };
            requests::keep_template(&environment, &id, &template)
        });
    };
    view! { <button type="button" disabled=move || preview.read().is_none() on:click=open>"Keep as a template"</button> }
}
