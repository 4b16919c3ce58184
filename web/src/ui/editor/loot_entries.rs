//! A loot table's entries as a compact grid, with the chance of each.

use std::sync::Arc;

use leptos::prelude::*;
use manifests::{Kind, Ref};
use serde_json::{Value, json};

use super::collections::{each, move_up_button};
use super::controls::{button, input};
use super::field::{Caption, labelled, plain_field};
use super::lens::Lens;
use super::picker::{learn_name, search_box};
use crate::editing::typed::{number, text};
use crate::odds;

pub fn grid(entries: Lens) -> AnyView {
    let list = entries.memo();
    let chances = Memo::new(move |_| odds::of_entries(&list.read()));
    let count = Memo::new(move |_| chances.read().len());
    let keys = Signal::derive(move || (0..count.get()).map(|index| index.to_string()).collect());
    let one = move |key: String| row(entries, key.parse().unwrap_or_default(), chances);
    let rows = each(keys, Arc::new(one));
    let add = button("+ Add entry".into(), "add", move || entries.push(json!({})));
    let add_nothing = button("+ Add a chance of nothing".into(), "add", move || {
        entries.push(json!({ "nothing": true }));
    });
    view! { <div class="loot-entries">{rows}</div> <div class="buttons">{add} {add_nothing}</div> }
        .into_any()
}

fn row(entries: Lens, index: usize, chances: Memo<Vec<String>>) -> AnyView {
    let entry = entries.child(index).kept();
    let name = format!("entry {}", index + 1);
    let rearrange = move |change: &dyn Fn(&mut Vec<Value>)| {
        entries.edit(|list| {
            list.as_array_mut().filter(|all| index < all.len()).into_iter().for_each(change);
        });
    };
    let raise = (index > 0)
        .then(|| move_up_button(&name, move || rearrange(&|all| all.swap(index - 1, index))));
    let remove = button(format!("Remove {name}"), "cross", move || {
        rearrange(&|all| drop(all.remove(index)));
    });
    let chance = move || chances.read().get(index).cloned();
    let cells = vec![
        reward(entry),
        quantity(entry),
        figure(entry.child("weight"), "Weight", ""),
        plain_field("Chance", view! { <output aria-live="off">{chance}</output> }.into_any()),
        guaranteed(entry.child("guaranteed")),
    ];
    let findings = (entry.child("table").claim().view(), entry.claim().view());
    view! {
        <div class="loot-entry" role="group" aria-label=format!("Entry {}", index + 1)>
            {cells}
            <div class="entry-buttons">{raise} {remove}</div>
            {findings}
        </div>
    }
    .into_any()
}

/// One box that searches among items and tables alike.
fn reward(entry: Lens) -> AnyView {
    let editor = entry.editor;
    let held = Memo::new(move |_| {
        entry.with(|entry| match (entry["item"].as_str(), entry["table"].as_str()) {
            (Some(item), _) => format!("{}/{item}", Kind::Item),
            (None, Some(table)) => format!("{}/{table}", Kind::LootTable),
            (None, None) => String::new(),
        })
    });
    Effect::new(move || learn_name(editor, held.get()));
    let name = Memo::new(move |_| match entry.with(|entry| entry["nothing"] == true) {
        true => "Nothing".into(),
        false => editor.names.read().get(&*held.read()).cloned().unwrap_or_default(),
    });
    let on_pick = Callback::new(move |picked: Ref| {
        let (field, others): (_, &[&str]) = match picked.kind {
            Kind::Item => ("item", &["table", "nothing"]),
            _ => ("table", &["item", "quantity", "nothing"]),
        };
        let mut fields = entry.peek().as_object().cloned().unwrap_or_default();
        fields.retain(|key, _| !others.contains(&key.as_str()));
        fields.insert(field.into(), picked.id.as_str().into());
        entry.set(fields.into());
    });
    let kinds = Signal::stored(vec![Kind::Item, Kind::LootTable]);
    let search = search_box(editor, kinds, name.into(), on_pick);
    labelled(Some(entry.child("item").claim()), Caption::new("Item or table"), false, search)
}

/// Only an item has a quantity. A stray one shows, so that it can be taken out.
fn quantity(entry: Lens) -> AnyView {
    let instead = Memo::new(move |_| {
        entry.with(|entry| match entry["quantity"].is_null() {
            true if entry["table"].is_string() => Some("One roll"),
            true if entry["nothing"] == true => Some(""),
            _ => None,
        })
    });
    let draw = move || match instead.get() {
        Some(words) => {
            plain_field("Quantity", view! { <output aria-live="off">{words}</output> }.into_any())
        }
        None => untrack(|| figure(entry.child("quantity"), "Quantity", "1")),
    };
    draw.into_any()
}

fn figure(lens: Lens, label: &str, default: &str) -> AnyView {
    let control = input(lens.typed(text, number), "decimal", default.into());
    labelled(Some(lens.claim()), Caption::new(label), false, (control, ().into_any()))
}

fn guaranteed(lens: Lens) -> AnyView {
    let is_on = move || lens.with(Value::as_bool).unwrap_or_default();
    let toggle = move |event: web_sys::Event| {
        lens.set(event_target_checked(&event).then_some(true).into());
    };
    let control =
        view! { <input type="checkbox" prop:checked=is_on on:change=toggle /> }.into_any();
    // Its findings are long, and so show under the row.
    plain_field("Guaranteed", control)
}
