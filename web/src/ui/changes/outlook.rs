use chrono::TimeDelta;
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::counted;
use manifests::time::Span;
use projections::api::{ChangeView, Problem, TimelineWindow};

use crate::address::Address;
use crate::changes::first_sight;
use crate::ui::api::{self, Remote};
use crate::ui::clock::{now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Loaded};

const SHOWN: usize = 8;

/// The coming windows of an open change. A closed one has become, or will never be, the timeline.
#[component]
pub fn Outlook(change: Signal<ChangeView>) -> impl IntoView {
    let (here, clock) = (use_here(), use_clock());
    let table = move |windows: Vec<TimelineWindow>| {
        let rest = match windows.len() {
            0 => Some("Nothing in it has a window in the coming year. What has no schedule changes when it is published.".into()),
            1..=SHOWN => None,
            all => Some(format!("And {} within a year.", counted(all - SHOWN, "more window"))),
        };
        let row = |listed: TimelineWindow| {
            let when = clock.wall().tell_extent(&listed.window.extent);
            view! { <tr><td>{listed.name}</td><td>{when}</td></tr> }
        };
        view! {
            <table class="windows">
                <tbody>{windows.into_iter().take(SHOWN).map(row).collect_view()}</tbody>
            </table>
            <p class="muted">{rest}</p>
        }
    };
    let id = change.read_untracked().summary.id;
    view! {
        <Show when=move || change.read().summary.state.is_open()>
            <Card title="What players will see">
                <Loaded remote=Remote::new(move || coming(here.id(), id)) children=table />
                <p><TimelineLink change /></p>
            </Card>
        </Show>
    }
}

#[component]
pub fn TimelineLink(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let day = move || first_sight(&change.read(), now()).date_naive();
    let href = move || here.link(&Address::TimelineAround(day()));
    view! { <a href=href>"See it on the timeline"</a> }
}

/// Reads the change first: it may have just been published, and then has no windows of its own.
async fn coming(environment: EnvironmentId, id: ChangeId) -> Result<Vec<TimelineWindow>, Problem> {
    let change = api::change(id).await?;
    if !change.summary.state.is_open() {
        return Ok(Vec::new());
    }
    let from = (first_sight(&change, now()) - TimeDelta::days(1)).max(now());
    let span = Span { from, to: from + TimeDelta::days(365) };
    let mut windows = api::timeline(&environment, span, Some(id)).all().await?;
    windows.retain(|listed| listed.change.is_some());
    Ok(windows)
}
