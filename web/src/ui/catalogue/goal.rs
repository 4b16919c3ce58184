//! How far a published community goal has come.

use api::GoalView;
use leptos::prelude::*;
use manifests::Id;
use manifests::rules::MilestoneStanding;

use crate::passes::grouped;
use crate::ui::clock::{Ago, Time};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, Tone};
use crate::ui::requests::{self, Remote};

#[component]
pub fn GoalCard(id: Id) -> impl IntoView {
    let here = use_here();
    let remote = Remote::new(move || requests::goal(&here.id(), &id));
    view! { <Card title="Progress"><Loaded remote children=progress /></Card> }
}

fn progress(goal: GoalView) -> AnyView {
    let GoalView { metric, start, total, players, taken_at, synthetic, share, milestones, .. } =
        goal;
    let target = milestones.last().map_or(1, |last| last.threshold);
    let percent = |part: f64| format!("{:.2}%", part * 100.0);
    let mark = |milestone: &MilestoneStanding| {
        let place = percent(milestone.threshold as f64 / target as f64);
        view! { <span class="goal-mark" style:left=place></span> }
    };
    let marks = milestones.iter().filter(|own| own.threshold < target).map(mark).collect_view();
    let row = |MilestoneStanding { name, threshold, reached }| {
        let state = match reached {
            true => view! { <Badge tone=Tone::Good text="reached" /> }.into_any(),
            false => format!("{} to go", grouped(threshold.saturating_sub(total))).into_any(),
        };
        view! { <tr><th scope="row">{name}</th><td>{grouped(threshold)}</td><td>{state}</td></tr> }
    };
    let rows = milestones.into_iter().map(row).collect_view();
    let source = match taken_at {
        Some(at) => view! { "Players: " {grouped(players)} ". Counted " <Ago at /> "." }.into_any(),
        None => view! {
            "Nothing is counted yet. From " <Time at=start /> ", post or upload outcomes with the metric "
            <code>{metric.to_string()}</code> "."
        }
        .into_any(),
    };
    // Rounded down, so that 100% always means that the goal is met.
    let rest = format!(" of {} · {}%", grouped(target), (share * 100.0).floor());
    view! {
        <p class="goal-total">
            <strong>{grouped(total)}</strong> {rest} " "
            {synthetic.then(|| view! { <Badge tone=Tone::Caution text="synthetic" /> })}
        </p>
        <div class="goal-bar" aria-hidden="true">
            <span class="goal-fill" style:width=percent(share)></span>
            {marks}
        </div>
        <table class="goal-milestones">
            <thead><tr><th>"Milestone"</th><th>"Threshold"</th><th>"Progress"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
        <p class="muted small">{source}</p>
    }
    .into_any()
}
