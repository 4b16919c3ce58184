//! The form that gives one field the same value in all of a selection.

use std::collections::BTreeSet;

use leptos::prelude::*;
use manifests::Ref;
use manifests::bulk::{Action, FieldEdit};
use serde_json::Value;

use super::forms::{ActionForm, Asked, choice};
use crate::bulk::{SharedField, shared_fields};
use crate::ui::catalogue::look_up;
use crate::ui::editor::one_field;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Binding, Select};
use crate::ui::requests::Remote;

/// How many of the selection are looked up, to find one that exists.
const MODELS_TRIED: usize = 20;

pub fn form(selected: &[Ref]) -> ActionForm {
    const WAYS: &[(&str, &str)] = &[("set", "Set it"), ("clear", "Clear it")];
    let here = use_here();
    let draft = use_draft();
    let shared = shared_fields(&selected.iter().map(|reference| reference.kind).collect());
    let path = RwSignal::<String>::default();
    let value = RwSignal::new(Value::Null);
    let (way_field, way) = choice("How", WAYS);
    let clears = Memo::new(move |_| *way.read() == "clear");
    let asked = Signal::derive(move || -> Asked {
        let field = Some(path.get()).filter(|path| !path.is_empty()).ok_or("Choose a field.")?;
        let value = match value.get() {
            _ if clears.get() => Value::Null,
            Value::Null => return Err("Give the field its value, or choose to clear it."),
            value => value,
        };
        Ok(Action::Edit(FieldEdit { field, value }))
    });

    let chosen = Binding::new(
        move || path.get(),
        move |chosen| {
            value.set(Value::Null);
            path.set(chosen);
        },
    );
    let option = |field: &SharedField| {
        let whom = if field.path.starts_with("/audience/") { "Audience: " } else { "" };
        (field.path.clone(), format!("{whom}{}", field.member.label))
    };
    let options =
        [(String::new(), "Choose…".to_owned())].into_iter().chain(shared.iter().map(option));
    let options = options.map(|(own, label)| chosen.option(own, label)).collect_view().into_any();

    let tried: BTreeSet<_> = selected.iter().take(MODELS_TRIED).cloned().collect();
    let found = Remote::new(move || look_up(here.id(), tried.clone(), draft.id()));
    let model = move || found.with(|found| Some(found.values().next()?.manifest.clone())).flatten();
    // The control is not drawn again when a colleague edits the model, which would empty it.
    let has_a_model = Memo::new(move |_| model().is_some());
    let control = move || {
        let field = shared.iter().find(|field| field.path == *path.read())?;
        if clears.get() || !has_a_model.get() {
            return None;
        }
        untrack(|| Some(one_field(&model()?, field, value)))
    };
    let fields = view! {
        <div class="pair"><Select label="Field" value=chosen>{options}</Select> {way_field}</div>
        {control}
    };
    ActionForm { fields: fields.into_any(), asked }
}
