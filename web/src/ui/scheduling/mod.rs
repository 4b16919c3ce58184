//! The form that schedules an event, and the three ways into it.

mod event_form;
mod pages;
mod preview;
mod timing_fields;

use leptos::prelude::*;
pub use pages::{ReschedulePage, RevisePage, SchedulePage};

use super::parts::Binding;
use crate::scheduling::id_from;

/// A binding for `name` that keeps `id` in step with it, until the user writes an id of their own.
pub fn follow_name(name: Binding, id: Binding) -> Binding {
    let derived =
        |name: &str| id_from(&String::from(js_sys::JsString::from(name).normalize("NFD")));
    let rename = move |typed: String| {
        if id.get.get_untracked() == derived(&name.get.get_untracked()) {
            id.set.set(derived(&typed));
        }
        name.set.set(typed);
    };
    Binding::new(move || name.get.get(), rename)
}
