use chrono::TimeDelta;
use leptos::prelude::*;
use manifests::Window;
use manifests::time::{Civil, Moment};
use projections::api::{PreviewRequest, Problem, SchedulePreview};

use crate::changes::sentence;
use crate::scheduling::{Repeat, Timing};
use crate::ui::api::{self, Remote};
use crate::ui::clock::{now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::Card;

const SHOWN: usize = 5;

/// What the server makes of the schedule as it is typed. `None` while there is none to ask about.
pub fn load_preview(timing: Memo<Timing>) -> Remote<Option<SchedulePreview>> {
    let here = use_here();
    Remote::new(move || {
        let (timing, id) = (timing.get(), here.id());
        let begins = if timing.repeat == Repeat::Once { &timing.start } else { &timing.from };
        let begins = Civil::schedulable(begins).ok().map(|it| it.0.and_utc() - TimeDelta::days(1));
        let from = begins.unwrap_or_default().max(now());
        let to = from + TimeDelta::days(366);
        let schedule = timing.schedule().filter(|_| timing.gap().is_none());
        let request = schedule.map(|schedule| PreviewRequest {
            schedule,
            from: Moment(from),
            to: Moment(to),
            game: Some(id.game),
            environment: Some(id.name),
            change: None,
        });
        async move {
            match request {
                Some(request) => api::preview(&request, SHOWN).await.map(Some),
                None => Ok(None),
            }
        }
    })
}

#[component]
pub fn Preview(preview: Remote<Option<SchedulePreview>>, timing: Memo<Timing>) -> impl IntoView {
    let clock = use_clock();
    let window =
        move |window: Window| view! { <li>{clock.wall().tell_extent(&window.extent)}</li> };
    let refusal = |problem: Problem| {
        let message = problem.findings.first().map_or(&problem.detail, |it| &it.message);
        view! { <p class="fault">{sentence(message)}</p> }.into_any()
    };
    let content = move || match (preview.problem(), preview.get()) {
        (Some(problem), _) => refusal(problem),
        (None, Some(Some(SchedulePreview { when, windows }))) => {
            let over = windows.items.is_empty().then(|| {
                view! { <p class="notice caution">"It has no window in the coming year."</p> }
            });
            view! {
                <p><strong>{sentence(&when)}</strong></p>
                <ul class="ruled">{windows.items.into_iter().map(window).collect_view()}</ul>
                {over}
            }
            .into_any()
        }
        (None, Some(None)) => {
            let text = timing.read().gap().unwrap_or("It is always available, with no windows.");
            view! { <p class="muted">{text}</p> }.into_any()
        }
        (None, None) => ().into_any(),
    };
    view! {
        <Card title="Next windows"><div class="stack" aria-live="polite">{content}</div></Card>
    }
}
