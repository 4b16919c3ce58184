use chrono::{Datelike, NaiveDate};
use leptos::prelude::*;
use manifests::time::YEARS;
use web_sys::{FocusEvent, HtmlInputElement};

use crate::timeline::{Viewport, Zoom};
use crate::ui::clock::use_clock;

#[component]
pub fn Controls(viewport: Memo<Viewport>, on_change: Callback<Viewport>) -> impl IntoView {
    let clock = use_clock();
    let go_to = move |day| on_change.run(Viewport::around(day, viewport.get().zoom));
    let page = move |pages| on_change.run(viewport.get().paged(pages));
    let zoom_button = move |zoom: Zoom| {
        view! {
            <button
                aria-pressed=move || (viewport.get().zoom == zoom).to_string()
                on:click=move |_| on_change.run(viewport.get().zoomed(zoom, clock.today()))
            >
                {zoom.label()}
            </button>
        }
    };
    // While a year is being typed, the input reports the years 2, 20 and 202.
    let typed = move |event| {
        let day = event_target_value(&event).parse::<NaiveDate>().ok();
        day.filter(|day| YEARS.contains(&day.year())).into_iter().for_each(go_to);
    };
    let clear = |event: FocusEvent| event_target::<HtmlInputElement>(&event).set_value("");
    view! {
        <div class="segments" role="group" aria-label="Zoom">{Zoom::ALL.map(zoom_button)}</div>
        <div class="segments" role="group" aria-label="Move">
            <button aria-label="Earlier" on:click=move |_| page(-1)>"‹"</button>
            <button on:click=move |_| go_to(clock.today())>"Today"</button>
            <button aria-label="Later" on:click=move |_| page(1)>"›"</button>
        </div>
        <input
            type="date"
            aria-label="Go to date"
            title="Go to date"
            max="2099-12-31"
            on:change=typed
            on:blur=clear
        />
    }
}
