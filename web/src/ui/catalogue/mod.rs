//! The manifests: their lists, and a page for each.

mod actions;
mod history;
mod list;
mod manifest;
mod names;
mod relations;

use api::Status;
use leptos::prelude::*;
pub use list::{CataloguePage, GroupPage};
pub use manifest::ManifestPage;
pub use names::{InWords, Name, Names, look_up, named};

use super::parts::{Badge, Tone};

/// Each status, with its name in a URL and in words.
const STATUSES: [(Status, &str, &str, Tone); 6] = [
    (Status::Live, "live", "live now", Tone::Good),
    (Status::Upcoming, "upcoming", "upcoming", Tone::Info),
    (Status::Embargoed, "embargoed", "embargoed", Tone::Caution),
    (Status::Always, "always", "always on", Tone::Plain),
    (Status::Ended, "ended", "ended", Tone::Plain),
    (Status::Stopped, "stopped", "stopped", Tone::Danger),
];

#[component]
pub fn StatusBadge(status: Status) -> impl IntoView {
    let known = STATUSES.into_iter().find(|known| known.0 == status);
    known.map(|(.., text, tone)| view! { <Badge tone text /> })
}
