use std::collections::BTreeSet;

use api::{ChangeSummary, Problem, StopView};
use events::EnvironmentId;
use leptos::prelude::*;
use manifests::Finding;

use crate::address::Address;
use crate::changes::sentence;
use crate::ui::catalogue::{Name, Names, named};
use crate::ui::changes::SeverityBadge;
use crate::ui::clock::Time;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, Tone};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;
use crate::ui::stops::LiftButton;

/// How many open changes are looked into. Each takes a request, and may take a run of the checks.
const CHANGES_READ: usize = 20;
const FINDINGS_AT_FIRST: usize = 6;
const FINDINGS_AT_EACH_CLICK: usize = 100;

#[derive(Clone, PartialEq)]
struct Concerns {
    stops: Vec<StopView>,
    /// The open changes that are overtaken, blocked or suspended.
    stuck: Vec<ChangeSummary>,
    findings: Vec<Finding>,
    has_more_findings: bool,
}

async fn concerns(
    environment: EnvironmentId,
    open: Vec<ChangeSummary>,
    most_findings: usize,
) -> Result<Concerns, Problem> {
    let (mut stuck, others): (Vec<_>, Vec<_>) =
        open.into_iter().partition(|change| change.blocked.is_some() || change.suspended.is_some());
    for change in others.into_iter().take(CHANGES_READ) {
        let change = requests::change_totals(change.id, None).await?;
        let is_stuck = change.summary.blocked.is_some() || change.is_overtaken();
        stuck.extend(is_stuck.then_some(change.summary));
    }
    let stops = requests::stops(&environment).all().await?;
    let page = requests::standing_findings(&environment).first(most_findings).await?;
    let findings = named(environment, page.items, None).await?;
    Ok(Concerns { stops, stuck, findings, has_more_findings: page.next.is_some() })
}

#[component]
pub fn Attention(open: Remote<Vec<ChangeSummary>>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let wanted = RwSignal::new(FINDINGS_AT_FIRST);
    let remote =
        Remote::new(move || concerns(here.id(), open.get().unwrap_or_default(), wanted.get()));
    let names = Names::load(false, move || {
        let findings = remote.get().into_iter().flat_map(|report| report.findings);
        findings.filter_map(|finding| finding.reference).collect::<BTreeSet<_>>()
    });
    let stop = move |stop: StopView| {
        let StopView { reference, name, reason, stopped_by, stopped_at, .. } = stop.clone();
        view! {
            <li>
                <Badge tone=Tone::Danger text="stopped" />
                <div>
                    <a class="name" href=here.link(&Address::Manifest(reference))>{name}</a>
                    <p>{format!("“{reason}”")}</p>
                    <p class="muted small">{move || staff.name(stopped_by)} ", " <Time at=stopped_at /></p>
                </div>
                <LiftButton stop />
            </li>
        }
    };
    let change = move |ChangeSummary { id, title, suspended, blocked, .. }| {
        let (tone, text, why) = match (blocked, suspended) {
            (Some(why), _) => (
                Tone::Danger,
                "blocked",
                format!("It will not be published at its time, because {why}."),
            ),
            (None, Some(why)) => (
                Tone::Danger,
                "suspended",
                format!("It was not published at its time, because {why}."),
            ),
            (None, None) => (
                Tone::Caution,
                "overtaken",
                "A later release changed the same things. Bring it up to date.".into(),
            ),
        };
        view! {
            <li>
                <Badge tone text />
                <div>
                    <a class="name" href=here.link(&Address::Change(id))>{title}</a>
                    <p>{why}</p>
                </div>
            </li>
        }
    };
    let finding = move |Finding { severity, reference, message, .. }| {
        view! {
            <li>
                <SeverityBadge severity />
                <div>
                    {reference.map(|reference| view! { <Name reference names /> })}
                    <p>{sentence(&message)}</p>
                </div>
            </li>
        }
    };
    let list = move |Concerns { stops, stuck, findings, has_more_findings }| {
        if stops.is_empty() && stuck.is_empty() && findings.is_empty() {
            let text = "Nothing is stopped, and the checks find nothing wrong.";
            return view! { <p class="muted">{text}</p> }.into_any();
        }
        let more = has_more_findings.then(|| {
            let show = move |_| *wanted.write() += FINDINGS_AT_EACH_CLICK;
            view! { <button class="more" on:click=show>"Show more findings"</button> }
        });
        view! {
            <ul class="items">
                {stops.into_iter().map(stop).collect_view()}
                {stuck.into_iter().map(change).collect_view()}
                {findings.into_iter().map(finding).collect_view()}
            </ul>
            {more}
        }
        .into_any()
    };
    view! { <Card title="Needs attention"><Loaded remote children=list /></Card> }
}
