//! Controls that hold others: groups, lists and named values.

use std::sync::Arc;

use leptos::prelude::*;
use manifests::kinds::{STORES, store_key};
use serde_json::{Map, Value};

use super::controls::{button, input, select, tick};
use super::field::{Caption, field, grid, member, plain_field};
use super::lens::Lens;
use crate::editing::typed::text;
use crate::editing::{Control, Member, Shape, choice_label};
use crate::ui::parts::Binding;

/// The controls of an object. Fields that the schema does not name are shown too, so that they can
/// be removed.
pub fn group(lens: Lens, members: &[Member]) -> AnyView {
    let known = members.iter().map(|field| field.key.clone()).collect();
    let fields = grid(members.iter().map(|field| member(lens, field)).collect());
    (fields, entries(lens, known, Shape::plain(Control::Free))).into_any()
}

pub fn list(lens: Lens, item: Arc<Shape>, label: &str) -> AnyView {
    let noun = singular(label);
    let (choices, name): (_, fn(&Value) -> String) = match item.control.clone() {
        Control::Choice(choices) => (Signal::stored(choices), choice_label),
        Control::Listed(source) => (Memo::new(move |_| lens.editor.choices(source)).into(), text),
        _ => return rows(lens, item, noun),
    };
    let is_open = Memo::new(move |_| choices.read().is_empty());
    let draw = move || match is_open.get() {
        true => untrack(|| rows(lens, item.clone(), noun.clone())),
        false => untrack(|| ticks(lens, choices, name)),
    };
    draw.into_any()
}

fn ticks(lens: Lens, choices: Signal<Vec<Value>>, name: fn(&Value) -> String) -> AnyView {
    let held = move || lens.with(|list| list.as_array().cloned().unwrap_or_default());
    let all = Memo::new(move |_| {
        let mut all = choices.get();
        let strays: Vec<_> = held().into_iter().filter(|chosen| !all.contains(chosen)).collect();
        all.extend(strays);
        all
    });
    let one = move |choice: Value| {
        let label = name(&choice);
        let own = choice.clone();
        let toggle = move |on: bool| {
            let mut held = untrack(held);
            held.retain(|chosen| *chosen != choice);
            held.extend(on.then(|| choice.clone()));
            lens.set(held.into());
        };
        tick(label, "chip", Signal::derive(move || held().contains(&own)), Callback::new(toggle))
    };
    view! { <div class="chips">{move || all.get().into_iter().map(one).collect::<Vec<_>>()}</div> }
        .into_any()
}

fn rows(lens: Lens, item: Arc<Shape>, noun: String) -> AnyView {
    let count = Memo::new(move |_| lens.with(|list| list.as_array().map_or(0, Vec::len)));
    let blank = item.blank();
    // An abbreviation, such as DLC, keeps its capitals.
    let lower = if noun == noun.to_uppercase() { noun.clone() } else { noun.to_lowercase() };
    let add = button(format!("+ Add {lower}"), "add", move || lens.push(blank.clone()));
    let rearrange = move |change: &dyn Fn(&mut Vec<Value>)| {
        let before = Lens::root(lens.editor).peek();
        lens.edit(|list| list.as_array_mut().into_iter().for_each(change));
        manifests::translations::follow_rows(&before, &mut lens.editor.work.write().value);
    };
    let one = move |key: String| {
        let index: usize = key.parse().unwrap_or_default();
        let name = format!("{lower} {}", index + 1);
        let is_group = !item.members().is_empty();
        let label = if is_group { String::new() } else { format!("{noun} {}", index + 1) };
        let raise = (index > 0)
            .then(|| move_up_button(&name, move || rearrange(&|all| all.swap(index - 1, index))));
        let remove = button(format!("Remove {name}"), "cross", move || {
            rearrange(&|all| drop(all.remove(index)));
        });
        let content = field(lens.child(index).kept(), item.clone(), Caption::new(label));
        row(content, (raise, remove).into_any(), item.is_wide())
    };
    let keys = Signal::derive(move || (0..count.get()).map(|index| index.to_string()).collect());
    (each(keys, Arc::new(one)), add).into_any()
}

pub fn map(lens: Lens, key: &Shape, value: Arc<Shape>) -> AnyView {
    let is_free = value.control == Control::Free;
    let blank = value.blank();
    let value_types = [
        ("\"\"", "Text"),
        ("0", "A number"),
        ("false", "Yes or no"),
        ("[]", "A list"),
        ("{}", "Named values"),
    ];
    let value_type = RwSignal::new(value_types[0].0.to_string());
    let is_skus = lens.path() == "/spec/skus";
    let add = Callback::new(move |name: String| {
        let name = if is_skus { store_key(&name).into() } else { name };
        let free = serde_json::from_str(&value_type.get_untracked()).ok().filter(|_| is_free);
        insert(lens, name, free.unwrap_or_else(|| blank.clone()));
    });
    let value_types = value_types.map(|(value, label)| (value.into(), label.into())).to_vec();
    let value_type =
        is_free.then(|| plain_field("Which holds", select(value_type.into(), value_types, None)));
    let source = if let Control::Listed(source) = key.control { Some(source) } else { None };
    let choices =
        Memo::new(move |_| source.map(|source| lens.editor.choices(source)).unwrap_or_default());
    let offer =
        move |name: String| button(format!("+ {name}"), "add", move || add.run(name.clone()));
    let offers = move || {
        let unused = choices
            .get()
            .into_iter()
            .filter(|choice| lens.with(|map| map.get(text(choice)).is_none()));
        unused.map(|choice| offer(text(&choice))).collect::<Vec<_>>()
    };
    let stores = move || {
        let has = |key: &str| {
            lens.with(|map| {
                map.as_object()
                    .is_some_and(|all| all.keys().any(|written| store_key(written) == key))
            })
        };
        let unused = STORES.iter().filter(|store| is_skus && !has(store.key));
        unused.map(|store| offer(store.name.into())).collect::<Vec<_>>()
    };
    let label = match lens.path().as_str() {
        "/translations" => "New language",
        "/spec/skus" => "New store",
        _ => "New name",
    };
    view! {
        {entries(lens, Vec::new(), value)}
        <div class="buttons">{offers}{stores}</div>
        <div hidden=move || !choices.read().is_empty()>{add_by_name(label, "Add", value_type, add)}</div>
    }
    .into_any()
}

/// Adds a named value, unless the name is already there.
pub fn insert(lens: Lens, name: String, value: Value) {
    let mut fields = lens.peek().as_object().cloned().unwrap_or_default();
    fields.entry(name).or_insert(value);
    lens.set(fields.into());
}

/// Asks for a name, and hands it to `add`.
pub fn add_by_name(
    label: &str,
    verb: &str,
    more: Option<AnyView>,
    add: Callback<String>,
) -> AnyView {
    let name = RwSignal::new(String::new());
    let submit = move || {
        let typed = std::mem::take(&mut *name.write());
        if !typed.trim().is_empty() {
            add.run(typed.trim().into());
        }
    };
    let on_enter = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            submit();
        }
    };
    view! {
        <div class="adder" on:keydown=on_enter>
            {plain_field(label, input(Binding::from(name), "text", String::new()))}
            {more}
            {button(verb.into(), "", submit)}
        </div>
    }
    .into_any()
}

fn entries(lens: Lens, except: Vec<String>, shape: Arc<Shape>) -> AnyView {
    let one = move |name: String| {
        let content = field(lens.child(&name).kept(), shape.clone(), Caption::new(name.clone()));
        let remove = button(format!("Remove {name}"), "cross", move || {
            lens.edit(|map| drop(map.as_object_mut().map(|fields| fields.remove(&name))));
        });
        row(content, remove, shape.is_wide())
    };
    each(keys(lens, except), Arc::new(one))
}

pub fn keys(lens: Lens, except: Vec<String>) -> Signal<Vec<String>> {
    let of = move |value: &Value| {
        let all = value.as_object().into_iter().flat_map(Map::keys);
        all.filter(|key| !except.contains(key)).cloned().collect()
    };
    Memo::new(move |_| lens.with(&of)).into()
}

/// Draws each row once, so that adding another takes no focus away.
pub fn each(
    keys: Signal<Vec<String>>,
    row: Arc<dyn Fn(String) -> AnyView + Send + Sync>,
) -> AnyView {
    view! { <For each=move || keys.get() key=String::clone children=move |key| untrack(|| row(key)) /> }
        .into_any()
}

/// The button that moves a row up.
pub fn move_up_button(row: &str, raise: impl Fn() + 'static) -> AnyView {
    let name = format!("Move {row} up");
    view! { <button type="button" class="cross" title=name.clone() aria-label=name on:click=move |_| raise()>"↑"</button> }
        .into_any()
}

pub fn row(content: AnyView, buttons: AnyView, boxed: bool) -> AnyView {
    view! {
        <div class="entry" class:boxed=boxed>
            <div class="stack">{content}</div>
            <div class="entry-buttons">{buttons}</div>
        </div>
    }
    .into_any()
}

fn singular(label: &str) -> String {
    match (label.strip_suffix("ies"), label.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        _ if label == "Passes" => "Pass".into(),
        _ if label == "DLC" => label.into(),
        (_, Some(stem)) => stem.into(),
        _ => "Entry".into(),
    }
}
