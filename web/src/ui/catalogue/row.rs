//! One manifest in a list.

use std::collections::BTreeSet;

use api::ManifestView;
use leptos::prelude::*;
use manifests::{Digest, Ref};

use super::{InWords, Names, StatusBadge, TargetedBadge};
use crate::address::Address;
use crate::changes::Words;
use crate::columns::{Cell, Column};
use crate::ui::bulk::Selection;
use crate::ui::clock::use_clock;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Thumbnail, Tone};

/// The names of what the rows on the screen refer to. They are looked up together, for the page.
#[derive(Clone, Copy)]
pub struct Mentions {
    /// What each row has asked for.
    asked: RwSignal<Vec<BTreeSet<Ref>>>,
    names: Names,
}

impl Mentions {
    pub fn load() -> Self {
        let asked = RwSignal::new(Vec::<BTreeSet<Ref>>::new());
        let all =
            Memo::new(move |_| asked.read().iter().flatten().cloned().collect::<BTreeSet<_>>());
        Self { asked, names: Names::load(true, move || all.get()) }
    }

    /// Looks `refs` up for as long as the row is on the screen.
    fn ask(self, refs: BTreeSet<Ref>) {
        self.asked.write().push(refs.clone());
        on_cleanup(move || {
            self.asked.try_update(|asked| {
                asked.iter().position(|own| *own == refs).map(|place| asked.swap_remove(place))
            });
        });
    }
}

#[component]
pub fn Row(
    listed: ManifestView,
    columns: Vec<Column>,
    selection: Option<Selection>,
    mentions: Mentions,
) -> impl IntoView {
    let here = use_here();
    let clock = use_clock();
    let ManifestView { reference, release, change, when, status, window, targeted, manifest } =
        listed;
    let link = here.link(&Address::Manifest(reference.clone()));
    let drafted = change.map(|_| {
        let text = if release == 0 { "new in your draft" } else { "edited in your draft" };
        view! { " " <Badge tone=Tone::Caution text /> }
    });
    let tag = move |tag: &String| {
        let query = String::from(js_sys::encode_uri_component(tag));
        let href = format!("{}?tag={query}", here.link(&Address::Catalogue));
        view! { " " <a class="tag" href=href>{tag.clone()}</a> }
    };
    let picture: Option<Digest> =
        manifest.json()["spec"]["picture"].as_str().and_then(|hash| hash.parse().ok());
    let words: Vec<_> = columns.iter().map(|column| column.words(&manifest)).collect();
    mentions.ask(words.iter().flatten().flat_map(Words::references).cloned().collect());
    let kind = reference.kind;
    let names = mentions.names;
    let cell = |(column, words): (Column, Option<Words>)| {
        match (column.cell, words) {
        (Cell::Kind, _) => view! { <td class="kind">{kind.label()}</td> }.into_any(),
        // A manifest that exists only in a draft is not on the air, whatever its schedule says.
        (Cell::Status, _) if release == 0 => {
            view! { <td><Badge tone=Tone::Plain text="not published" /> <TargetedBadge targeted /></td> }.into_any()
        }
        (Cell::Status, _) => view! { <td><StatusBadge status /> <TargetedBadge targeted /></td> }.into_any(),
        (Cell::When, _) => {
            let window =
                window.map(|window| view! { <p>{move || clock.wall().format_extent(&window)}</p> });
            let when = when.clone();
            let title = when.clone();
            view! { <td class="when" title=title>{window} <p class="muted small">{when}</p></td> }.into_any()
        }
        (_, Some(words)) => {
            view! { <td class="value" data-label=column.label><InWords words names /></td> }.into_any()
        }
        (_, None) => view! { <td></td> }.into_any(),
    }
    };
    let cells = columns.into_iter().zip(words).map(cell).collect_view();
    view! {
        <tr data-kind=kind.name()>
            <td class="main">
                {selection.map(|selection| selection.checkbox(reference.clone(), &manifest.name))}
                {picture.map(|picture| view! { <Thumbnail picture /> })}
                <a href=link>{manifest.name.clone()}</a> {drafted}
                {manifest.tags.iter().map(tag).collect_view()}
            </td>
            {cells}
        </tr>
    }
}
