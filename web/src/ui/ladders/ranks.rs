use api::Reading;
use leptos::prelude::*;
use manifests::kinds::Rank;
use projections::ladders::{chart, words};

use super::charts::Swatch;

/// The table of ranks. `ranks` and `rewards` go lowest first.
/// `readings` go oldest first.
#[component]
pub fn RankTable(ranks: Vec<Rank>, rewards: Vec<String>, readings: Vec<Reading>) -> impl IntoView {
    let count = ranks.len();
    let row = |(height, (rank, rewards)): (usize, (Rank, String))| {
        let name = rank.label().to_owned();
        let threshold = words::threshold(&rank);
        let [first, latest] =
            [readings.first(), readings.last()].map(|reading| reading?.ranks.get(height));
        let change = latest.and_then(|rank| rank.change);
        let overall =
            change.and(latest.zip(first)).map(|(latest, first)| latest.share - first.share);
        view! {
            <tr>
                <td class="main">
                    <Swatch colour=chart::colour(height, count) /> <strong>{name}</strong>
                </td>
                <td class="end" data-label="From">{threshold}</td>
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
