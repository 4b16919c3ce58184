//! Draws what `projections::ladders::chart` lays out.

use api::{RankShare, Reading};
use leptos::prelude::*;
use leptos::svg;
use projections::ladders::chart::{self, Bar, Distribution, Edge};
use projections::ladders::words;

use crate::ui::parts::{Plot, percent};

#[component]
pub fn HistogramChart(chart: Distribution) -> impl IntoView {
    let Distribution { bars, edges, frame, .. } = chart;
    let bar = |Bar { x, y, width, height, colour }| {
        let [x, y, width, height] = [x, y, width, height].map(percent);
        view! { <rect x=x y=y width=width height=height fill=colour /> }
    };
    let edge = |Edge { x, rank, is_tight }| {
        view! {
            <line x1=percent(x) x2=percent(x) y1="0" y2="100%" />
            <text class="rank" class:tight=is_tight x=percent(x) y="0">{rank}</text>
        }
    };
    let bars = bars.into_iter().map(bar).collect_view();
    let edges = edges.into_iter().map(edge).collect_view();
    view! { <Plot frame class="histogram" label="Players by rating">{bars} {edges}</Plot> }
}

/// Each rank's share of the players over time. `readings` go oldest first.
#[component]
pub fn MovementChart(readings: Vec<Reading>) -> impl IntoView {
    let last = readings.last()?;
    let colour = |height| chart::colour(height, last.ranks.len());
    let bands = chart::movement(&readings).into_iter().enumerate();
    let bands =
        bands.map(|(height, points)| view! { <polygon points=points fill=colour(height) /> });
    let legend = last.ranks.iter().enumerate().map(|(height, standing)| {
        view! { <li><Swatch colour=colour(height) /> {standing.name.clone()}</li> }
    });
    let bands = bands.collect_view();
    let legend = legend.collect_view();
    let frame = chart::movement_frame(&readings);
    Some(view! {
        <Plot frame class="movement" label="Shares by day">
            <svg viewBox="0 0 100 100" preserveAspectRatio="none">{bands}</svg>
        </Plot>
        <ul class="chips small">{legend}</ul>
    })
}

/// The ranks side by side, each as wide as its share.
#[component]
pub fn ShareBar(ranks: Vec<RankShare>) -> impl IntoView {
    let mut below = 0.0;
    let parts = ranks.iter().enumerate().map(|(height, RankShare { name, share, .. })| {
        let x = percent(below * 100.0);
        let width = percent(share * 100.0);
        below += share;
        let fill = chart::colour(height, ranks.len());
        let title = words::percent(*share);
        let title = format!("{name}: {title}");
        view! { <rect x=x width=width height="100%" fill=fill>{tooltip(title)}</rect> }
    });
    let parts = parts.collect_view();
    view! { <svg class="shares" role="img" aria-label="Shares by rank">{parts}</svg> }
}

#[component]
pub fn Swatch(colour: String) -> impl IntoView {
    view! { <svg class="swatch" aria-hidden="true"><rect width="10" height="10" rx="3" fill=colour /></svg> }
}

fn tooltip(text: String) -> impl IntoView {
    svg::title().child(text)
}
