use api::{ChangeSummary, IntendedStep};
use leptos::prelude::*;

use crate::address::Address;
use crate::ui::clock::Time;
use crate::ui::requests::{self, Remote};

/// Warns of the scheduled changes that `step` would keep from being published.
#[component]
pub fn Hindrances(step: impl Fn() -> Option<IntendedStep> + 'static) -> impl IntoView {
    let blocked = Remote::new(move || {
        let call = step().map(|step| requests::hindrances(&step));
        async move {
            match call {
                Some(call) => call.await.map(|page| page.items),
                None => Ok(Vec::new()),
            }
        }
    });
    let warning = |change: ChangeSummary| {
        let href = Address::Change(change.id).within(&change.environment_id());
        let why = format!(", because {}.", change.blocked.unwrap_or_default());
        view! {
            <p class="notice caution" role="alert">
                "If you do this, " <a href=href target="_blank">{format!("“{}”", change.title)}</a>
                " will not be published on " {change.publish_at.map(|at| view! { <Time at /> })} {why}
            </p>
        }
    };
    move || blocked.get().into_iter().flatten().map(warning).collect_view()
}
