use api::Reading;
use leptos::prelude::*;
use manifests::Id;
use projections::ladders::{chart, words};

use super::charts::Swatch;

/// The table of ranks. `ranks`, each with its least rating, and `rewards` go lowest first.
/// `readings` go oldest first.
#[component]
pub fn RankTable(
    ranks: Vec<(Id, f64)>,
    rewards: Vec<String>,
    readings: Vec<Reading>,
) -> impl IntoView {
    let count = ranks.len();
    let row = |(height, ((rank, min_rating), rewards)): (usize, ((Id, f64), String))| {
        let [first, latest] =
            [readings.first(), readings.last()].map(|reading| reading?.ranks.get(height));
        let change = latest.and_then(|rank| rank.change);
        let overall =
            change.and(latest.zip(first)).map(|(latest, first)| latest.share - first.share);
        view! {
            <tr>
                <td class="main">
                    <Swatch colour=chart::colour(height, count) /> <strong>{rank.to_string()}</strong>
                </td>
                <td class="end" data-label="From">{min_rating.to_string()}</td>
                <Figure label="Players" text=latest.map(|rank| words::grouped(rank.players)) />
                <Figure label="Share" text=latest.map(|rank| words::percent(rank.share)) />
                <Figure label="Since previous" text=change.map(words::points) />
                <Figure label="Since first" text=overall.map(words::points) />
                <td class="rewards">{rewards}</td>
            </tr>
        }
    };
    let rows = ranks.into_iter().zip(rewards).enumerate().rev().map(row).collect_view();
    let figures = ["From", "Players", "Share", "Since previous", "Since first"];
    view! {
        <table class="listing ranks">
            <thead>
                <tr>
                    <th>"Rank"</th>
                    {figures.map(|column| view! { <th class="end">{column}</th> })}
                    <th class="rewards">"Season reward"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
        {(readings.len() > 1).then(|| view! {
            <p class="hint">
                "Changes are in percentage points, since the previous histogram and the season’s first."
            </p>
        })}
    }
}

#[component]
fn Figure(label: &'static str, text: Option<String>) -> impl IntoView {
    view! { <td class="end" data-label=label>{text}</td> }
}
