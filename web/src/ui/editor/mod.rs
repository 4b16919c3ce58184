//! The one editor, whose form follows from the schema of the manifest's kind.

mod alteration;
mod artwork;
mod attributes;
mod audience;
mod codes;
mod collections;
mod condition;
mod controls;
mod definition;
mod field;
mod form;
mod joined_before;
mod lens;
mod loot_entries;
mod notices;
mod odds;
mod one_field;
mod pages;
mod patch;
mod picker;
mod player_list;
mod preview;
mod recurrence;
mod regional_prices;
mod remedies;
mod saving;
mod schedule;
mod state;
mod translations;

use leptos::prelude::*;
pub use one_field::one_field;
pub use pages::{EditPage, NewPage};

use super::parts::Binding;
use crate::editing::id_from;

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
