//! Picks a manifest by its name.

use std::sync::atomic::{AtomicUsize, Ordering};

use api::{ManifestOrder, ManifestView};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use manifests::{Kind, Ref};
use serde_json::Value;
use web_sys::KeyboardEvent;

use super::controls::button;
use super::lens::Lens;
use super::state::{Editor, filter, look_up};
use crate::address::Address;
use crate::editing::typed::text;
use crate::groups::new_label;
use crate::ui::parts::Thumbnail;
use crate::ui::requests::{self, Remote};

const SHOWN: usize = 8;

/// Returns the search box and its list of matches. If `bare`, the choice is written as an id, and
/// not as a ref.
pub fn picker(lens: Lens, kind: Option<Kind>, bare: bool) -> (AnyView, AnyView) {
    let editor = lens.editor;
    let held = Memo::new(move |_| match (lens.with(text), kind) {
        (id, Some(kind)) if bare && !id.is_empty() => format!("{kind}/{id}"),
        (reference, _) => reference,
    });
    Effect::new(move || learn_name(editor, held.get()));
    let name =
        Memo::new(move |_| editor.names.read().get(&*held.read()).cloned().unwrap_or_default());
    let on_pick = Callback::new(move |picked: Ref| {
        lens.set(if bare { picked.id.to_string() } else { picked.to_string() }.into());
    });
    let (input, list) =
        search_box(editor, Signal::stored(Vec::from_iter(kind)), name.into(), on_pick);
    let clear = move || {
        let label = format!("Clear {}", name.get());
        let is_clearable = !held.read().is_empty() && !lens.is_kept();
        is_clearable.then(|| button(label, "cross inset", move || lens.set(Value::Null)))
    };
    (input, (clear, list).into_any())
}

/// A box that searches among `kinds`, or everything if there are none, and its list of matches. The
/// box shows `name` while the list is closed.
pub fn search_box(
    editor: Editor,
    kinds: Signal<Vec<Kind>>,
    name: Signal<String>,
    on_pick: Callback<Ref>,
) -> (AnyView, AnyView) {
    static PICKERS: AtomicUsize = AtomicUsize::new(0);
    let id = PICKERS.fetch_add(1, Ordering::Relaxed);
    let kind = kinds.with_untracked(|kinds| kinds.first().copied().filter(|_| kinds.len() == 1));
    // The text being searched for, which is `Some` while the list is open.
    let search = RwSignal::new(None::<String>);
    let active = RwSignal::new(0_usize);
    let found = Remote::new(move || {
        let words = search.get();
        let environment = editor.here.id();
        let mut filter = filter(None, words.as_deref().unwrap_or_default(), editor.change.get());
        let names: Vec<_> = kinds.get().into_iter().map(Kind::name).collect();
        filter.kind = (!names.is_empty()).then(|| names.join(","));
        filter.sort = Some(ManifestOrder::Name);
        async move {
            let Some(_) = words else { return Ok(Vec::new()) };
            Ok(requests::search(&environment, &filter).first(SHOWN).await?.items)
        }
    });
    let pick = move |picked: &ManifestView| {
        editor.names.write().insert(picked.reference.to_string(), picked.manifest.name.clone());
        on_pick.run(picked.reference.clone());
        search.set(None);
    };
    let open = move |words: String| {
        active.set(0);
        search.set(Some(words));
    };
    let node = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if let Some(input) = node.get().filter(|_| search.read().is_none()) {
            input.set_value(&name.read());
        }
    });
    let on_key = move |event: KeyboardEvent| {
        let options = untrack(|| found.get()).unwrap_or_default();
        let is_open = search.read_untracked().is_some();
        let at = active.get_untracked();
        let count = options.len().max(1);
        match event.key().as_str() {
            "ArrowDown" | "ArrowUp" if !is_open => open(String::new()),
            "ArrowDown" => active.set((at + 1) % count),
            "ArrowUp" => active.set((at + count - 1) % count),
            "Enter" if is_open => options.get(at).into_iter().for_each(pick),
            "Escape" if is_open => search.set(None),
            _ => return,
        }
        event.prevent_default();
    };
    // Someone who types a whole name and moves on has chosen it.
    let on_blur = move |_| {
        let Some(typed) = search.try_get_untracked().flatten() else { return };
        let options = untrack(|| found.get()).unwrap_or_default();
        let mut named =
            options.iter().filter(|own| own.manifest.name.eq_ignore_ascii_case(typed.trim()));
        match (named.next(), named.next()) {
            (Some(only), None) => pick(only),
            _ => search.set(None),
        }
    };
    let has_options =
        move || search.read().is_some() && found.with(|options| !options.is_empty()) == Some(true);
    let what = kind.map_or("by name".into(), |kind| kind.plural().to_lowercase());
    let input = view! {
        <input
            node_ref=node
            role="combobox"
            autocomplete="off"
            aria-autocomplete="list"
            aria-expanded=move || has_options().to_string()
            aria-controls=move || has_options().then(|| format!("picker-{id}"))
            aria-activedescendant=move || has_options().then(|| format!("picker-{id}-{}", active.get()))
            placeholder=format!("Search {what}…")
            on:click=move |_| {
                if search.read_untracked().is_none() {
                    node.get_untracked().inspect(|input| input.select());
                    open(String::new());
                }
            }
            on:input=move |event| open(event_target_value(&event))
            on:keydown=on_key
            on:blur=on_blur
        />
    };
    let option = move |(index, candidate): (usize, ManifestView)| {
        let name = candidate.manifest.name.clone();
        let thumbnail = candidate.manifest.picture().map(|picture| view! { <Thumbnail picture /> });
        let detail = if kind.is_some() {
            candidate.reference.id.to_string()
        } else {
            candidate.reference.kind.label().into()
        };
        view! {
            <li
                id=format!("picker-{id}-{index}")
                role="option"
                aria-selected=move || (active.get() == index).to_string()
                on:mousedown=|event| event.prevent_default()
                on:click=move |_| pick(&candidate)
            >
                {thumbnail} <span>{name}</span> <small>{detail}</small>
            </li>
        }
    };
    let list = move || {
        search.read().as_ref()?;
        let options = found.get().unwrap_or_default();
        if options.is_empty() {
            let message = match found.problem() {
                Some(problem) => problem.detail,
                None if found.is_reading() => "Searching…".into(),
                None => "Nothing matches.".into(),
            };
            // Another tab leaves this form as it is. The box keeps the focus, or the link would go.
            let create = kind.map(|kind| {
                let href = editor.here.link(&Address::New(kind));
                view! { " " <a href=href target="_blank" on:mousedown=|event| event.prevent_default()>{new_label(kind)}</a> }
            });
            return Some(
                view! { <p class="options" role="status">{message} {create}</p> }.into_any(),
            );
        }
        let options = options.into_iter().enumerate().map(option).collect_view();
        let list = view! { <ul class="options" id=format!("picker-{id}") role="listbox" aria-label="Matches">{options}</ul> };
        Some(list.into_any())
    };
    (input.into_any(), list.into_any())
}

/// Fetches a manifest's name, once however many pickers hold it. Until the answer comes, the ref
/// stands in for the name.
pub fn learn_name(editor: Editor, reference: String) {
    if reference.is_empty() || editor.names.read_untracked().contains_key(&reference) {
        return;
    }
    editor.names.write().insert(reference.clone(), reference.clone());
    let found = look_up(editor.here.id(), editor.change.get_untracked(), reference.clone());
    spawn_local(async move {
        if let Ok(Some(view)) = found.await {
            editor.names.try_update(|names| names.insert(reference, view.manifest.name.clone()));
        }
    });
}
