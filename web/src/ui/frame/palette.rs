//! The command palette, which goes to any page or manifest from the keyboard.

use api::{ChangeSummary, ManifestFilter, ManifestOrder, ManifestView, Status};
use events::EnvironmentId;
use events::access::Permission;
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use manifests::Kind;

use super::pages::jobs;
use super::theme::{THEMES, ThemeChoice};
use super::{Here, use_draft, use_here};
use crate::address::{Address, Targets, switched};
use crate::groups::creations;
use crate::palette::matching;
use crate::targeting::sale::Purpose;
use crate::ui::catalogue::view_link;
use crate::ui::parts::{Dialog, ProblemNotice, use_go};
use crate::ui::requests::{self, Remote};
use crate::ui::session::{Staff, use_staff};

const MANIFESTS: usize = 12;

#[derive(Clone, PartialEq)]
struct Item {
    label: String,
    /// The category shown beside the label, such as "Page".
    category: &'static str,
    action: Action,
}

#[derive(Clone, PartialEq)]
enum Action {
    Go(String),
    Theme(&'static str),
}

#[component]
pub fn Palette() -> impl IntoView {
    let open = RwSignal::new(false);
    let keys = window_event_listener(ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key().eq_ignore_ascii_case("k") {
            event.prevent_default();
            open.try_update(|open| *open = !*open);
        }
    });
    on_cleanup(move || keys.remove());
    let on_close = Callback::new(move |()| open.set(false));
    view! {
        <button class="palette-button" aria-keyshortcuts="Control+K Meta+K" on:click=move |_| open.set(true)>
            <span>"Search" <span class="wide">" or jump to…"</span></span>
            <kbd class="wide" aria-hidden="true">"Ctrl K"</kbd>
        </button>
        <Show when=move || open.get()>
            <Dialog title="Search or jump to" on_close><Finder on_close /></Dialog>
        </Show>
    }
}

#[component]
fn Finder(on_close: Callback<()>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let draft = use_draft();
    let go = use_go();
    let path = use_location().pathname;
    let theme = expect_context::<ThemeChoice>();
    let typed = RwSignal::<String>::default();
    let active = RwSignal::new(0);
    let changes = Remote::new(move || requests::open_changes(&here.id()).all());
    let seasons = Remote::new(move || requests::manifests(&here.id(), Some(Kind::Season)).all());
    let views = Remote::new(move || requests::saved_views(&here.id().game).all());
    // The answer carries the text that it is for, so that Enter never opens a match for earlier
    // text.
    let found = Remote::new(move || {
        let text = typed.get();
        let sort = Some(ManifestOrder::Status);
        let filter = ManifestFilter {
            q: Some(text.clone()),
            sort,
            change: draft.id(),
            ..Default::default()
        };
        let search = requests::search(&here.id(), &filter);
        async move {
            let is_blank = text.trim().is_empty();
            Ok((text, if is_blank { Vec::new() } else { search.first(MANIFESTS).await?.items }))
        }
    });
    let current = move || {
        let (text, matches) = found.get()?;
        (text == *typed.read()).then_some(matches)
    };
    let entries = Memo::new(move |_| {
        let mut commands = commands(here, staff, &path.read(), changes.get().unwrap_or_default());
        commands.extend(
            seasons.get().iter().flatten().flat_map(|season| season_commands(here, season)),
        );
        commands.extend(views.get().into_iter().flatten().map(|saved| Item {
            action: Action::Go(view_link(here, &saved.settings)),
            label: saved.name,
            category: "Saved view",
        }));
        let mut entries = matching(commands, &typed.read(), |command| &command.label);
        // The server also looks in ids and descriptions, but a match in the name is the likelier.
        let all = current().unwrap_or_default();
        let text = typed.read().trim().to_lowercase();
        let (named, rest): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|view| view.manifest.name.to_lowercase().contains(&text));
        entries.extend(named.into_iter().chain(rest).map(|view: ManifestView| Item {
            label: view.manifest.name.clone(),
            category: view.reference.kind.label(),
            action: Action::Go(here.link(&Address::Manifest(view.reference))),
        }));
        entries
    });
    let run = move |index: usize| {
        let Some(entry) = entries.read_untracked().get(index).cloned() else { return };
        on_close.run(());
        match entry.action {
            Action::Go(path) => go.run(path),
            Action::Theme(name) => theme.choose(name),
        }
    };
    let key = move |event: KeyboardEvent| {
        let count = entries.read().len().max(1);
        match event.key().as_str() {
            "ArrowDown" => active.set((active.get() + 1) % count),
            "ArrowUp" => active.set((active.get() + count - 1) % count),
            "Enter" if !event.is_composing() => {
                event.prevent_default();
                return run(active.get());
            }
            _ => return,
        }
        event.prevent_default();
        if let Some(option) = document().get_element_by_id(&option_id(active.get())) {
            option.scroll_into_view_with_bool(false);
        }
    };
    let option = move |(index, Item { label, category, .. })| {
        view! {
            <li
                id=option_id(index)
                role="option"
                aria-selected=move || (active.get() == index).to_string()
                on:click=move |_| run(index)
            >
                <span>{label}</span> " " <span class="muted small">{category}</span>
            </li>
        }
    };
    let status = move || match (found.problem(), entries.read().is_empty(), current()) {
        (Some(problem), ..) => view! { <ProblemNotice problem /> }.into_any(),
        (_, true, Some(_)) => "Nothing matches.".into_any(),
        (_, true, None) => "Searching…".into_any(),
        _ => "↑ ↓ to choose, Enter to open, Esc to close".into_any(),
    };
    view! {
        <input
            class="palette-input"
            role="combobox"
            aria-label="What to find"
            aria-expanded="true"
            aria-controls="palette-options"
            aria-activedescendant=move || (!entries.read().is_empty()).then(|| option_id(active.get()))
            placeholder="A page, a name, or “new …”"
            autocomplete="off"
            maxlength="300"
            on:input=move |event| {
                typed.set(event_target_value(&event));
                active.set(0);
            }
            on:keydown=key
        />
        <ul id="palette-options" role="listbox" aria-label="Matches" tabindex="-1">
            {move || entries.get().into_iter().enumerate().map(option).collect_view()}
        </ul>
        <div class="muted small" role="status">{status}</div>
    }
}

fn option_id(index: usize) -> String {
    format!("palette-option-{index}")
}

fn season_commands(here: Here, season: &ManifestView) -> Vec<Item> {
    if season.status != Status::Live || !here.may(Permission::Edit) {
        return Vec::new();
    }
    let id = &season.reference.id;
    let entry = |(label, address): (&str, _)| Item {
        label: label.into(),
        category: "Create",
        action: Action::Go(here.link(&address)),
    };
    [
        ("Plan next season", Address::NextSeason(id.clone())),
        ("Extend this season", Address::ExtendSeason(id.clone())),
    ]
    .map(entry)
    .into()
}

/// Every item of the palette but the manifests, which the server searches.
fn commands(here: Here, staff: Staff, path: &str, changes: Vec<ChangeSummary>) -> Vec<Item> {
    let mut entries = Vec::new();
    let mut add = |label: String, category, action| entries.push(Item { label, category, action });
    let to = |address| Action::Go(here.link(&address));
    for page in jobs(staff).into_iter().flatten().flat_map(|job| job.pages) {
        add(page.title.into(), "Page", to(page.address));
    }
    add("Time machine".into(), "Page", to(Address::Servers));
    add("Time machine for a player".into(), "Page", to(Address::Player));
    for change in changes {
        add(change.title, "Open change", to(Address::Change(change.id)));
    }
    if here.may(Permission::Edit) {
        for (label, address) in creations(Kind::ALL) {
            add(label, "Create", to(address));
        }
        for purpose in Purpose::ALL {
            add(
                purpose.label().into(),
                "Create",
                to(Address::NewOverride(purpose, Targets::Listed(Vec::new()))),
            );
        }
        add("Import a calendar".into(), "Create", to(Address::Import));
    }
    for game in staff.games.get().into_iter().flatten() {
        for environment in game.environments {
            let id = EnvironmentId { game: game.id.clone(), name: environment.id };
            if id != here.id() {
                let label = format!("Switch to {} {}", game.name, id.name);
                add(label, "Environment", Action::Go(switched(path, &id)));
            }
        }
    }
    for (name, label) in THEMES {
        add(format!("{label} theme"), "Appearance", Action::Theme(name));
    }
    entries
}
