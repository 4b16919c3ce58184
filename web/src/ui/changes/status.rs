use api::{ChangeState, ChangeSummary, ChangeView, Returned};
use leptos::prelude::*;

use super::effects::TimelineLink;
use crate::ui::clock::Time;
use crate::ui::session::use_staff;

/// Notices that say whether a change is published, scheduled, suspended or sent back.
#[component]
pub fn StatusNotices(change: Signal<ChangeView>) -> impl IntoView {
    let staff = use_staff();
    let summary = Memo::new(move |_| change.read().summary.clone());
    move || {
        let ChangeSummary { state, release, publish_at, blocked, suspended, returned, .. } =
            summary.get();
        let published = release.map(|release| {
            let text = format!("This is release {release}. Game servers have it. ");
            view! { <p class="notice good" role="status">{text} <TimelineLink change /></p> }
        });
        let scheduled = publish_at.map(|at| match blocked {
            None => view! {
                <p class="notice info" role="status">"Almanac publishes this on " <Time at /> "."</p>
            }
            .into_any(),
            Some(why) => view! {
                <p class="notice danger" role="status">
                    "As things stand, this will not be published on " <Time at /> {format!(", because {why}.")}
                </p>
            }
            .into_any(),
        });
        let suspended = suspended.map(|why| {
            let text = format!("It was not published at its time, because {why}.");
            view! { <p class="notice danger" role="status">{text}</p> }
        });
        let returned = returned.map(|Returned { by, comment }| {
            let deed =
                if state == ChangeState::Rejected { "rejected this" } else { "asked for changes" };
            view! {
                <div class="notice caution" role="status">
                    <p>{format!("{} {deed}.", staff.name(by))}</p>
                    {comment.map(|comment| view! { <blockquote>{comment}</blockquote> })}
                </div>
            }
        });
        (published, scheduled, suspended, returned)
    }
}
