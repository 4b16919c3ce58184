use api::{LadderView, ManifestView};
use leptos::prelude::*;
use manifests::Kind;
use manifests::kinds::Settings;
use projections::ladders::words;

use super::charts::ShareBar;
use crate::address::Address;
use crate::ui::clock::Ago;
use crate::ui::frame::use_here;
use crate::ui::parts::{Empty, Heading, Listing};
use crate::ui::requests::{self, Remote};

#[component]
pub fn LaddersPage() -> impl IntoView {
    let here = use_here();
    let row = move |LadderView { manifest, latest, .. }| {
        let link = here.link(&Address::Ladder(manifest.reference.id.clone()));
        let figures = match latest {
            None => {
                view! { <td class="muted" colspan="3">"No histogram this season"</td> }.into_any()
            }
            Some(reading) => view! {
                <td class="spread"><ShareBar ranks=reading.ranks /></td>
                <td>{words::players(reading.players)}</td>
                <td class="muted"><Ago at=reading.taken_at /></td>
            }
            .into_any(),
        };
        view! { <tr><td class="main"><a href=link>{manifest.name.clone()}</a></td>{figures}</tr> }
    };
    let empty = || {
        view! {
            <Empty title="No ladder is published here">
                "Publish a ladder and a season. The game’s backend can then post rating histograms."
            </Empty>
        }
    };
    view! {
        <Heading title="Ladders"><PublicPageLink /></Heading>
        <div class="card">
            <Listing
                list=move || requests::ladders(&here.id())
                columns=&["Ladder", "Ranks, lowest first", "This season", "Counted"]
                row
                empty
            />
        </div>
    }
}

/// Leads to the public page, or says how to get one.
#[component]
fn PublicPageLink() -> impl IntoView {
    let here = use_here();
    let settings = Remote::new(move || requests::manifests(&here.id(), Some(Kind::Settings)).all());
    let opts_in = |view: &ManifestView| {
        view.manifest.spec_as().is_some_and(|settings: &Settings| settings.public_page)
    };
    move || {
        Some(if settings.get()?.iter().any(opts_in) {
            let address = format!("/public/{}", here.id());
            view! { <a class="button" href=address rel="external">"Public page"</a> }.into_any()
        } else {
            view! {
                <span class="muted">
                    "For a public page, publish settings with " <code>"publicPage: true"</code> "."
                </span>
            }
            .into_any()
        })
    }
}
