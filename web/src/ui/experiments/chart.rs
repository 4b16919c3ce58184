//! Draws what `projections::outcomes::chart` lays out.

use leptos::prelude::*;
use projections::outcomes::chart::{Chart, Dot, Line};

use crate::ui::parts::{Plot, percent};

#[component]
pub fn LineChart(chart: Chart, label: String) -> impl IntoView {
    let Chart { lines, zero, frame } = chart;
    let stretched = lines.iter().map(|line| {
        view! {
            <polygon points=line.band.clone() />
            <polyline class:faint=line.is_faint points=line.path() />
        }
    });
    let stretched = stretched.collect_view();
    let dots = lines.into_iter().map(|Line { dots, is_faint, .. }| {
        let dot = move |Dot { x, y, reach }| {
            let whisker = reach.map(|[top, bottom]| {
                view! { <line class="reach" x1=percent(x) x2=percent(x) y1=percent(top) y2=percent(bottom) /> }
            });
            view! {
                {whisker}
                <circle class:faint=is_faint cx=percent(x) cy=percent(y) r="3" />
            }
        };
        dots.into_iter().map(dot).collect_view()
    });
    let dots = dots.collect_view();
    view! {
        <Plot frame label class="trend">
            <svg viewBox="0 0 100 100" preserveAspectRatio="none">{stretched}</svg>
            <line class="zero" x1="0" x2="100%" y1=percent(zero) y2=percent(zero) />
            {dots}
        </Plot>
    }
}
