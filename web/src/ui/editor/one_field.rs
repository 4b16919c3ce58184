//! The editor's control for one field, by itself.

use leptos::prelude::*;
use manifests::Manifest;
use serde_json::Value;

use super::controls::currencies;
use super::field::{grid, member};
use super::lens::Lens;
use super::state::Editor;
use crate::bulk::SharedField;
use crate::editing::{WorkingCopy, pointer};
use crate::ui::frame::use_draft;

/// The control for `field`, empty at first. It writes what it holds to `value`. The findings under it
/// are those that `model` would have with that value.
pub fn one_field(model: &Manifest, field: &SharedField, value: RwSignal<Value>) -> AnyView {
    let draft = use_draft();
    let (parent, _) = field.path.rsplit_once('/').unwrap_or_default();
    let mut emptied = model.json().clone();
    pointer::remove(&mut emptied, &field.path, if parent == "/spec" { parent } else { "" });
    let change = Signal::derive(move || draft.id());
    let editor = Editor::new(model.kind(), false, change, WorkingCopy::on(emptied), None);
    let parent = match parent.strip_prefix('/') {
        Some(key) => Lens::root(editor).child(key),
        None => Lens::root(editor),
    };
    let own = parent.child(&field.member.key).memo();
    Effect::new(move || value.set(own.get()));
    view! { <div class="editor stack">{grid(vec![member(parent, &field.member)])} {currencies()}</div> }
        .into_any()
}
