use leptos::prelude::*;
use manifests::time::{Instant, rfc3339};

use super::use_clock;
use crate::time::relative;

/// An instant on the user's clock, with its zone.
#[component]
pub fn Time(at: Instant) -> impl IntoView {
    let clock = use_clock();
    view! { <time datetime=rfc3339(at)>{move || clock.wall().format(at)}</time> }
}

/// An instant relative to now, such as "in 3 days", with the exact time on hover.
#[component]
pub fn Ago(at: Instant) -> impl IntoView {
    let clock = use_clock();
    view! {
        <time datetime=rfc3339(at) title=move || clock.wall().format(at)>
            {move || relative(at, clock.now())}
        </time>
    }
}
