//! The manifests: their lists, and a page for each.

mod actions;
mod classes;
mod code;
mod goal;
mod history;
mod list;
mod manifest;
mod names;
mod overrides;
mod relations;
mod row;
mod targeting;
mod views;

use api::Status;
pub use code::GiftCode;
use leptos::prelude::*;
pub use list::{CataloguePage, GroupPage};
pub use manifest::ManifestPage;
pub use names::{InWords, Name, Names, look_up, named};
pub use overrides::{OverriddenValues, mentioned_in};
pub use views::view_link;

use super::parts::{Badge, Tone};

/// How a status is shown.
struct StatusStyle {
    status: Status,
    /// The status's name in a URL.
    slug: &'static str,
    text: &'static str,
    tone: Tone,
}

const STATUSES: [StatusStyle; 7] = [
    StatusStyle { status: Status::Live, slug: "live", text: "live now", tone: Tone::Good },
    StatusStyle { status: Status::Upcoming, slug: "upcoming", text: "upcoming", tone: Tone::Info },
    StatusStyle {
        status: Status::Embargoed,
        slug: "embargoed",
        text: "embargoed",
        tone: Tone::Caution,
    },
    StatusStyle { status: Status::Always, slug: "always", text: "always on", tone: Tone::Plain },
    StatusStyle { status: Status::Off, slug: "off", text: "switched off", tone: Tone::Plain },
    StatusStyle { status: Status::Ended, slug: "ended", text: "ended", tone: Tone::Plain },
    StatusStyle { status: Status::Stopped, slug: "stopped", text: "stopped", tone: Tone::Danger },
];

#[component]
pub fn StatusBadge(status: Status) -> impl IntoView {
    let style = STATUSES.into_iter().find(|style| style.status == status);
    style.map(|StatusStyle { text, tone, .. }| view! { <Badge tone text /> })
}

/// Marks what only a segment or a rollout gets.
#[component]
pub fn TargetedBadge(targeted: bool) -> impl IntoView {
    targeted.then(|| view! { " " <Badge tone=Tone::Info text="some players" /> })
}
