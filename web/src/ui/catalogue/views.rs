//! The saved views of a list.

use api::{ListSettings, NewSavedView, SavedView, SavedViewEdit};
use events::access::Permission;
use leptos::prelude::*;

use crate::address::Address;
use crate::ui::bulk::{Naming, fresh_id};
use crate::ui::frame::{Here, use_here};
use crate::ui::parts::{ConfirmButton, use_modal};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// The address of a list with these settings.
pub fn view_link(here: Here, settings: &ListSettings) -> String {
    let ListSettings { list, q, kind, status, tag, sort, columns } = settings;
    let group = list.as_ref().and_then(|slug| slug.as_str().parse().ok());
    let mut link = here.link(&group.map_or(Address::Catalogue, Address::Browse));
    let parameters = [
        ("q", q),
        ("kind", kind),
        ("status", status),
        ("tag", tag),
        ("sort", sort),
        ("columns", columns),
    ];
    for (name, value) in parameters {
        if let Some(value) = value {
            let joint = if link.contains('?') { '&' } else { '?' };
            link = format!("{link}{joint}{name}={}", js_sys::encode_uri_component(value));
        }
    }
    link
}

/// Links to the views of the list that has these `settings` now, and the buttons that keep them.
#[component]
pub fn SavedViews(settings: Memo<ListSettings>) -> impl IntoView {
    let here = use_here();
    let modal = use_modal();
    let staff = use_staff();
    let user = staff.user.get_untracked().id;
    let remote = Remote::new(move || requests::saved_views(&here.id().game).all());
    let views = Memo::new(move |_| {
        let mut views = remote.get().unwrap_or_default();
        views.retain(|view| view.settings.list == settings.read().list);
        views
    });
    let link = move |saved: SavedView| {
        let SavedView { name, shared, settings: own, .. } = saved;
        let href = view_link(here, &own);
        let title = if shared { "Shared with the game's staff" } else { "Only you see this" };
        let is_current = move || own == *settings.read();
        view! { <a class="saved-view" class:current=is_current href=href title=title>{name}</a> }
    };
    let save = move |_| {
        let game = here.id().game;
        let settings = settings.get_untracked();
        let mut own = views.get_untracked();
        own.retain(|view| view.owner == user);
        let fresh = fresh_id();
        let hint = "It keeps the filters, the order and the columns. The name of one of your views of this list replaces that.";
        let naming =
            Naming { title: "Save this view", hint, name: String::new(), shared: Some(false) };
        naming.open(modal, move |name, shared| {
            let replaced =
                own.iter().find(|view| view.name.to_lowercase() == name.trim().to_lowercase());
            let id = replaced.map_or(fresh.as_str(), |view| view.id.as_str());
            requests::save_view(
                &game,
                id,
                &NewSavedView { name, shared, settings: settings.clone() },
            )
        });
    };
    let keeping = move || {
        let administers =
            staff.user.read().grants.allow(Permission::Administer, Some(&here.id().game));
        let current = views.get().into_iter().filter(|view| view.settings == *settings.read());
        let saved = current.min_by_key(|view| view.owner != user)?;
        (saved.owner == user || administers).then(|| view! { <Keeping saved /> })
    };
    view! {
        <nav class="saved-views buttons slim" aria-label="Saved views">
            {move || views.get().into_iter().map(link).collect_view()}
            <button class="quiet" on:click=save>"Save this view"</button>
            {keeping}
        </nav>
    }
}

/// The buttons that rename, share and delete a view.
#[component]
fn Keeping(saved: SavedView) -> impl IntoView {
    let here = use_here();
    let modal = use_modal();
    let SavedView { id, name, shared, .. } = saved;
    let question = format!("Delete the view {name}?");
    let consequence =
        if shared { "Your colleagues lose it too." } else { "No manifest is affected." };
    let naming =
        Naming { title: "Rename or share this view", hint: "", name, shared: Some(shared) };
    let renamed = id.clone();
    let rename = move |_| {
        let id = renamed.clone();
        let game = here.id().game;
        naming.clone().open(modal, move |name, shared| {
            requests::edit_view(
                &game,
                &id,
                &SavedViewEdit { name: Some(name), shared: Some(shared) },
            )
        });
    };
    let game = here.id().game;
    let delete = move || requests::delete_view(&game, &id);
    view! {
        <button on:click=rename>"Rename or share"</button>
        <ConfirmButton label="Delete view" question consequence confirm="Delete the view" call=delete />
    }
}
