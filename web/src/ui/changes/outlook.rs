use chrono::TimeDelta;
use leptos::prelude::*;
use manifests::counted;
use manifests::time::Span;
use projections::api::{ChangeState, ChangeView, TimelineWindow};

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
    let state = Memo::new(move |_| change.read().summary.state);
    let link = move || {
        let day = first_sight(&change.read(), now()).date_naive();
        view! { <a href=here.link(&Address::TimelineAround(day))>"See it on the timeline"</a> }
    };
    let table = move |windows: Vec<TimelineWindow>| {
        let rest = match windows.len() {
            0 => Some("Nothing in this change has a window in the coming year.".into()),
            1..=SHOWN => None,
            all => Some(format!("And {} within a year.", counted(all - SHOWN, "more window"))),
        };
        let row = |listed: TimelineWindow| {
            let when = clock.wall().tell_extent(&listed.window.extent);
            view! { <tr><td>{listed.name}</td><td>{when}</td></tr> }
        };
        view! {
            <table><tbody>{windows.into_iter().take(SHOWN).map(row).collect_view()}</tbody></table>
            <p class="muted">{rest}</p>
        }
    };
    let coming = move || {
        Remote::new(move || {
            // The server would refuse to draw a change that has closed, so it is asked about none.
            let id = change.with(|it| it.summary.state.is_open().then_some(it.summary.id));
            let from = (first_sight(&change.read(), now()) - TimeDelta::days(1)).max(now());
            let span = Span { from, to: from + TimeDelta::days(365) };
            let windows = api::timeline(&here.id(), span, id).all();
            async move { Ok(windows.await?.into_iter().filter(|it| it.change.is_some()).collect()) }
        })
    };
    move || match state.get() {
        ChangeState::Published => {
            let release = change.read_untracked().summary.release.unwrap_or_default();
            let text =
                format!("This is release {release}. Game servers have it from their next poll. ");
            view! { <p class="notice good">{text} {link}</p> }.into_any()
        }
        state if state.is_open() => view! {
            <Card title="What players will see">
                <Loaded remote=coming() children=table />
                <p>{link}</p>
            </Card>
        }
        .into_any(),
        _ => ().into_any(),
    }
}
