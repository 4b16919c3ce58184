//! Limits a gift to those who had an account before some moment, with no visit to the segment's form.

use api::Amendment;
use leptos::prelude::*;
use manifests::time::Civil;
use serde_json::Value;

use super::controls::{button, checked_input};
use super::field::{Caption, labelled};
use super::lens::Lens;
use crate::changes::title;
use crate::editing::typed::text;
use crate::targeting::joined_before::{attribute, declaring, joining, segment};
use crate::ui::clock::use_clock;
use crate::ui::frame::use_draft;
use crate::ui::parts::ProblemNotice;
use crate::ui::requests::{self, Submission};

/// Saves the segment to the change, and adds it to `audience`.
pub fn shortcut(audience: Lens) -> AnyView {
    let editor = audience.editor;
    let segments = audience.child("segments");
    let clock = use_clock();
    let draft = use_draft();
    let typed = RwSignal::new(String::new());
    let submission = Submission::new();
    let apply = move || {
        let Some((civil, settings)) = typed.get().parse::<Civil>().ok().zip(editor.settings())
        else {
            return;
        };
        let attribute = attribute(&editor.attributes());
        let segment = segment(attribute, clock.wall().instant(civil.0));
        let id = segment["id"].clone();
        let name = text(&segment["name"]);
        let title = title("Add", &name);
        let put: Vec<Value> =
            declaring(attribute, settings.as_ref()).into_iter().chain([segment]).collect();
        let amendment = Amendment { put, ..Amendment::default() };
        let other_change = editor.change.get().filter(|change| Some(*change) != draft.id());
        let saving = async move {
            match other_change {
                Some(change) => requests::amend(change, &amendment).await,
                None => draft.save(title, amendment).await,
            }
        };
        submission.send(saving, move |_| {
            editor.names.write().insert(format!("segment/{}", text(&id)), name);
            segments.set(joining(&segments.peek(), id));
            typed.set(String::new());
        });
    };
    // Saving with a moment that was typed and not applied would give the gift to everyone.
    let unapplied = Signal::derive(move || {
        if typed.read().is_empty() { "" } else { "Add this segment before you save." }
    });
    let zone = view! { <span class="unit">{move || clock.wall().zone.city()}</span> };
    let add = button("Add this segment".into(), "", move || untrack(apply));
    let control =
        (checked_input(typed.into(), "datetime-local", unapplied), (zone, add).into_any());
    let hint = move || {
        format!(
            "For compensation, so that accounts made afterwards get nothing. Your game must send each \
             player’s “{}”. Whoever is in another of the gift’s segments gets it too.",
            attribute(&editor.attributes())
        )
    };
    view! {
        {labelled(None, Caption::new("Players who had an account before"), true, control)}
        <p class="hint">{hint}</p>
        {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
    }
    .into_any()
}
