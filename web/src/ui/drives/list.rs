use api::{DriveSignOff, DriveSummary};
use events::charity::Terms;
use leptos::prelude::*;
use manifests::Kind;
use projections::charity::words::{self, Stage};

use crate::address::Address;
use crate::ui::clock::now;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Badge, Empty, Heading, Listing, Tone};
use crate::ui::requests;

#[component]
pub fn DrivesPage() -> impl IntoView {
    let here = use_here();
    let row = move |DriveSummary { id, terms, owed, outstanding, sign_off, .. }| {
        view! {
            <tr>
                <td class="main">
                    <a href=here.link(&Address::Drive(id))>{terms.name.clone()}</a>
                    <p class="muted small">{words::promise(&terms)}</p>
                </td>
                <td>{stage(&terms, sign_off)}</td>
                <td class="muted">{words::window(&terms)}</td>
                <td class="end" data-label="Owed">{format!("{owed} {}", terms.currency)}</td>
                <td class="end" data-label="Outstanding">{format!("{outstanding} {}", terms.currency)}</td>
            </tr>
        }
    };
    let empty = || view! { <Empty title="No charity drive is published here">"Each one that is gets a ledger."</Empty> };
    view! {
        <Heading title="Charity drives">
            <EditorLink to=Address::New(Kind::CharityDrive) label="+ New charity drive" primary=true />
        </Heading>
        <div class="card drives">
            <Listing list=move || requests::drives(&here.id()) columns=&["Drive", "State", "Window", "Owed", "Outstanding"] row empty />
        </div>
    }
}

pub fn stage(terms: &Terms, sign_off: Option<DriveSignOff>) -> AnyView {
    let stage = Stage::of(terms, sign_off, now());
    let tone = match stage {
        Stage::Planned => Tone::Plain,
        Stage::Running => Tone::Good,
        Stage::Ended => Tone::Caution,
        Stage::SignedOff => Tone::Info,
    };
    view! { <Badge tone text=stage.label() /> }.into_any()
}
