use chrono::{Datelike, NaiveDate};
use leptos::prelude::*;
use manifests::time::YEARS;
use web_sys::{FocusEvent, HtmlInputElement};

use super::view::View;
use crate::timeline::{LANE_GROUPS, Viewport, Zoom};
use crate::ui::clock::use_clock;
use crate::ui::parts::{Binding, Input, Select};
use crate::ui::servers::AudienceFields;

#[component]
pub fn Controls(view: View) -> impl IntoView {
    let clock = use_clock();
    let viewport = view.viewport;
    // Zooming closes in on the selected window, or else on today.
    let focus = move || view.selected_day().unwrap_or_else(|| clock.today());
    let go_to = move |day| view.show(Viewport::around(day, viewport.get().zoom));
    let page = move |pages| view.show(viewport.get().paged(pages));
    let zoom_button = move |zoom: Zoom| {
        view! {
            <button
                aria-pressed=move || (viewport.get().zoom == zoom).to_string()
                on:click=move |_| view.show(viewport.get().zoomed(zoom, focus()))
            >
                {zoom.label()}
            </button>
        }
    };
    // While a year is being typed, the input reports the years 2, 20 and 202.
    let typed = move |event| {
        let day = event_target_value(&event).parse::<NaiveDate>().ok();
        if let Some(day) = day.filter(|day| YEARS.contains(&day.year())) {
            go_to(day);
        }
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

#[component]
pub fn Filters(view: View) -> impl IntoView {
    let text = Binding::new(
        move || view.text.get().unwrap_or_default(),
        move |text| view.text.set(Some(text).filter(|text| !text.is_empty())),
    );
    let kind = Binding::new(
        move || view.kind.get().map(|kind| kind.to_string()).unwrap_or_default(),
        move |kind| view.kind.set(kind.parse().ok()),
    );
    let kinds = LANE_GROUPS.iter().flat_map(|group| group.kinds);
    let options = kinds
        .map(|offered| kind.option(offered.to_string(), offered.plural().into()))
        .collect_view();
    view! {
        <div class="timeline-filters" role="group" aria-label="Filters">
            <Input label="Find" kind="search" value=text optional=true />
            <Select label="Kind" value=kind>{kind.option(String::new(), "All kinds".into())} {options}</Select>
            <AudienceFields />
        </div>
    }
}
