use leptos::prelude::*;
use leptos::{ev, html};

use super::bar::{WindowBar, px};
use super::page::InView;
use crate::timeline::{Lane, Row, Scale, Tick, lay_out};
use crate::ui::clock::use_clock;
use crate::ui::parts::Empty;

#[component]
pub fn Chart(
    in_view: Signal<InView>,
    selected: Memo<Option<String>>,
    on_select: Callback<Option<String>>,
) -> impl IntoView {
    let clock = use_clock();
    let axis = NodeRef::<html::Div>::new();
    let width = width_of(axis);
    let scale = Memo::new(move |_| Scale { viewport: in_view.get().viewport, width: width.get() });

    let tick = |Tick { left, width, label }| {
        view! { <div class="tick" style:left=px(left) style:width=px(width)>{label}</div> }
    };
    let now_line = move || {
        let x = scale.get().x(clock.wall().civil(clock.now()));
        let line = || view! { <div class="now-line" style:left=px(x)><span>"Now"</span></div> };
        (0.0..width.get()).contains(&x).then(line)
    };
    let row = move |Row { caption, bars }| {
        let bars = bars
            .into_iter()
            .map(|bar| view! { <WindowBar bar clock=clock.wall() selected on_select /> });
        view! {
            {caption.map(|caption| view! { <div class="caption">{caption}</div> })}
            <div class="row">{bars.collect_view()}</div>
        }
    };
    let lane = move |Lane { kind, rows }| {
        view! {
            <section class="lane" data-kind=kind.name()>
                <h2>{kind.plural()}</h2>
                <div class="rows">{rows.into_iter().map(row).collect_view()}</div>
            </section>
        }
    };
    let lanes = move || {
        let scale = Some(scale.get()).filter(|scale| scale.width > 0.0)?;
        let lanes = lay_out(&in_view.get().windows, scale, &clock.wall());
        Some(if lanes.is_empty() {
            view! {
                <Empty title="Nothing is scheduled in these days">
                    "Look at other dates, schedule an event, or import a calendar."
                </Empty>
            }
            .into_any()
        } else {
            lanes.into_iter().map(lane).collect_view().into_any()
        })
    };
    let range =
        move || format!("{}, {}", scale.get().viewport.in_words(), clock.wall().zone.city());
    view! {
        <div class="chart">
            <div class="axis" node_ref=axis>
                {move || scale.get().ticks().into_iter().map(tick).collect_view()}
                {now_line}
            </div>
            {lanes}
        </div>
        <p class="legend muted">
            <strong>{range}</strong>
            <span><i class="solid" />"Published"</span>
            <span><i class="dashed" />"In an open change"</span>
            <span><i class="hatched" />"Preview, pre-season or review"</span>
        </p>
    }
}

/// In pixels, and 0 until the element is on the page.
fn width_of(element: NodeRef<html::Div>) -> Memo<f64> {
    let width = RwSignal::new(0);
    let measure = move || width.set(element.get().map_or(0, |it| it.client_width()));
    Effect::new(measure);
    let listener = window_event_listener(ev::resize, move |_| measure());
    on_cleanup(move || listener.remove());
    Memo::new(move |_| width.get().into())
}
