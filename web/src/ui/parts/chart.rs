//! The axes of every chart, and the values that it shows to a pointer, a finger or the arrow keys.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use projections::charts::{Frame, Spot, Tick};

/// Draws `frame` around its children, which are SVG marks placed in percentages.
#[component]
pub fn Plot(
    frame: Frame,
    #[prop(into)] label: String,
    /// Styles the marks.
    class: &'static str,
    /// Gets the index of a spot that is chosen: by a click, a second tap or Enter.
    #[prop(optional)]
    on_pick: Option<Callback<usize>>,
    children: Children,
) -> impl IntoView {
    let Frame { across, up, spots } = frame;
    let last = spots.len().saturating_sub(1);
    let active = RwSignal::new(None::<usize>);
    let was_active = StoredValue::new(false);
    let pick = move |index: usize| {
        if let Some(on_pick) = on_pick {
            on_pick.run(index);
        }
    };
    let strip = move |(index, spot): (usize, &Spot)| {
        let show = move || {
            if active.get_untracked() != Some(index) {
                active.set(Some(index));
            }
        };
        let press = move |_| {
            was_active.set_value(active.get_untracked() == Some(index));
            show();
        };
        let click = move |_| {
            if was_active.get_value() {
                pick(index);
            }
        };
        let [x, width] = [spot.left, spot.width].map(percent);
        view! { <rect x=x width=width height="100%" on:pointermove=move |_| show() on:pointerdown=press on:click=click /> }
    };
    let strips = spots.iter().enumerate().map(strip).collect_view();
    let key = move |event: KeyboardEvent| {
        let index = active.get_untracked().unwrap_or(last);
        match event.key().as_str() {
            "ArrowLeft" => active.set(Some(index.saturating_sub(1))),
            "ArrowRight" => active.set(Some(last.min(index + 1))),
            "Home" => active.set(Some(0)),
            "End" => active.set(Some(last)),
            "Escape" => return active.set(None),
            "Enter" => pick(index),
            _ => return,
        }
        event.prevent_default();
    };
    let readout = move || {
        let Spot { x, lines, .. } = spots.get(active.get()?)?.clone();
        let lines = lines.into_iter().map(|line| view! { <p>{line}</p> }).collect_view();
        let is_right = x > 50.0;
        Some(
            view! { <div class="readout" class:flipped=is_right style:left=percent(x)><div>{lines}</div></div> },
        )
    };
    let level = |Tick { place, label }| {
        view! {
            <line x1="0" x2="100%" y1=percent(place) y2=percent(place) />
            <text class="level" x="-8" y=percent(place) dy="4">{label}</text>
        }
    };
    let mark =
        |Tick { place, label }| view! { <text x=percent(place) y="100%" dy="17">{label}</text> };
    let levels = up.ticks.into_iter().map(level).collect_view();
    let marks = across.ticks.into_iter().map(mark).collect_view();
    let up = up.label;
    let across = across.label;
    let instructions = format!("{label}. The arrow keys read its values.");
    let is_pickable = on_pick.is_some();
    // The events come too when a chart that has the focus is taken off the page.
    let focus = move |_| {
        active.try_update(|active| *active = active.or(Some(last)));
    };
    let rest = move || {
        active.try_set(None);
    };
    view! {
        <div class="plot" class:pickable=is_pickable>
            <p class="axis-name">{up}</p>
            <div
                class="plot-area"
                role="group"
                tabindex="0"
                aria-label=instructions
                on:keydown=key
                on:focus=focus
                on:blur=move |_| rest()
                on:mouseleave=move |_| rest()
            >
                <svg class=class role="img" aria-label=label>
                    <g class="axes">{levels} {marks}</g>
                    {children()}
                    <g class="spots">{strips}</g>
                </svg>
                <div aria-live="polite">{readout}</div>
            </div>
            <p class="axis-name across">{across}</p>
        </div>
    }
}

/// A place, as an attribute of an SVG mark.
pub fn percent(place: f64) -> String {
    format!("{place}%")
}
