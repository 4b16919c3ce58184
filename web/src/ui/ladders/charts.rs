//! Draws what `projections::ladders::chart` lays out.

use api::{RankShare, Reading};
use leptos::prelude::*;
use leptos::svg;
use projections::ladders::chart::{self, Bar, Distribution, Edge};
use projections::ladders::words;

use crate::ui::clock::Time;

#[component]
pub fn HistogramChart(chart: Distribution) -> impl IntoView {
    let bar = |Bar { x, y, width, height, colour, title }| {
        let [x, y, width, height] = [x, y, width, height].map(percent);
        view! { <rect x=x y=y width=width height=height fill=colour>{tooltip(title)}</rect> }
    };
    let edge = |Edge { x, rank, is_tight, tick }| {
        let tick = tick.map(|rating| {
            view! { <text x=percent(x) y="100%" dy="16">{rating.to_string()}</text> }
        });
        view! {
            <line x1=percent(x) x2=percent(x) y1="0" y2="100%" />
            <text class="rank" class:tight=is_tight x=percent(x) y="0">{rank.to_string()}</text>
            {tick}
        }
    };
    view! {
        <svg class="histogram" role="img" aria-label="Players by rating">
            {chart.bars.into_iter().map(bar).collect_view()}
            {chart.edges.into_iter().map(edge).collect_view()}
        </svg>
    }
}

/// Each rank's share of the players over time. `readings` go oldest first.
#[component]
pub fn MovementChart(readings: Vec<Reading>) -> impl IntoView {
    let (first, last) = readings.first().zip(readings.last())?;
    let colour = |height| chart::colour(height, last.ranks.len());
    let moves = first.ranks.iter().zip(&last.ranks).zip(chart::movement(&readings));
    let bands = moves.enumerate().map(|(height, ((from, to), points))| {
        let [from_share, to_share] = [from.share, to.share].map(words::percent);
        let title = format!("{}: {from_share} to {to_share}", to.rank);
        view! { <polygon points=points fill=colour(height)>{tooltip(title)}</polygon> }
    });
    let legend = last.ranks.iter().enumerate().map(|(height, standing)| {
        view! { <li><Swatch colour=colour(height) /> {standing.rank.to_string()}</li> }
    });
    let bands = bands.collect_view();
    let legend = legend.collect_view();
    Some(view! {
        <div class="movement">
            <div class="scale"><span>"100%"</span><span>"50%"</span><span>"0%"</span></div>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Shares by day">
                {bands}
            </svg>
            <div class="scale dates"><Time at=first.taken_at /><Time at=last.taken_at /></div>
        </div>
        <ul class="chips small">{legend}</ul>
    })
}

/// The ranks side by side, each as wide as its share.
#[component]
pub fn ShareBar(ranks: Vec<RankShare>) -> impl IntoView {
    let mut below = 0.0;
    let parts = ranks.iter().enumerate().map(|(height, RankShare { rank, share, .. })| {
        let x = percent(below * 100.0);
        let width = percent(share * 100.0);
        below += share;
        let fill = chart::colour(height, ranks.len());
        let title = words::percent(*share);
        let title = format!("{rank}: {title}");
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

fn percent(place: f64) -> String {
    format!("{place}%")
}
