use api::{ChangeSummary, LikeFindings, Problem, StopView};
use events::EnvironmentId;
use leptos::prelude::*;
use manifests::Finding;

use crate::address::Address;
use crate::changes::refs_in;
use crate::ui::catalogue::{Name, Names};
use crate::ui::changes::{Fold, SeverityBadge};
use crate::ui::clock::Time;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, LocalPages, Tone};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;
use crate::ui::stops::LiftButton;

/// How many open changes are looked into. Each takes a request, and may take a run of the checks.
const CHANGES_READ: usize = 20;
const FINDINGS_AT_A_TIME: usize = 200;
const ALIKE_ON_A_PAGE: usize = 10;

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
    Ok(Concerns { stops, stuck, findings: page.items, has_more_findings: page.next.is_some() })
}

#[component]
pub fn Attention(open: Remote<Vec<ChangeSummary>>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let wanted = RwSignal::new(FINDINGS_AT_A_TIME);
    let remote =
        Remote::new(move || concerns(here.id(), open.get().unwrap_or_default(), wanted.get()));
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
    let list = move |Concerns { stops, stuck, findings, has_more_findings }| {
        if stops.is_empty() && stuck.is_empty() && findings.is_empty() {
            let text = "Nothing is stopped, and the checks find nothing wrong.";
            return view! { <p class="muted">{text}</p> }.into_any();
        }
        let more = has_more_findings.then(|| {
            let show = move |_| *wanted.write() += FINDINGS_AT_A_TIME;
            view! { <button class="more" on:click=show>"Show more findings"</button> }
        });
        view! {
            <ul class="items">
                {stops.into_iter().map(stop).collect_view()}
                {stuck.into_iter().map(change).collect_view()}
                {folded(findings, has_more_findings)}
            </ul>
            {more}
        }
        .into_any()
    };
    view! { <Card title="Needs attention"><Loaded remote children=list /></Card> }
}

/// `has_more` says that there are findings beyond these, so that a count may be too low.
fn folded(findings: Vec<Finding>, has_more: bool) -> AnyView {
    let sorts = LikeFindings::of(findings);
    let firsts = sorts.iter().flat_map(|like| like.findings.iter().take(LikeFindings::FEW));
    let names = names_in(Signal::stored(firsts.cloned().collect::<Vec<_>>()));
    let sort = move |LikeFindings { severity, count, findings, .. }| {
        let Some(first) = findings.first().filter(|_| count > LikeFindings::FEW) else {
            return findings
                .into_iter()
                .map(|finding| item(finding, names))
                .collect_view()
                .into_any();
        };
        let message = first.message.clone();
        let example = Signal::derive(move || names.in_sentence(&message));
        let count = Signal::stored(format!("{}{count}", if has_more { "At least " } else { "" }));
        let all = Callback::new(move |()| paged(findings.clone()));
        view! { <Fold severity count example all /> }.into_any()
    };
    sorts.into_iter().map(sort).collect_view().into_any()
}

fn paged(findings: Vec<Finding>) -> AnyView {
    let pages = LocalPages::new(ALIKE_ON_A_PAGE, Signal::stored(findings.len()));
    let shown = Signal::derive(move || pages.of(&findings));
    let names = names_in(shown);
    let items = move || shown.get().into_iter().map(|finding| item(finding, names)).collect_view();
    view! { <ul class="items">{items}</ul> {pages.buttons()} }.into_any()
}

fn names_in(findings: Signal<Vec<Finding>>) -> Names {
    Names::load(false, move || {
        let findings = findings.get();
        let mentioned = findings.iter().flat_map(|finding| refs_in(&finding.message));
        findings.iter().filter_map(|finding| finding.reference.clone()).chain(mentioned).collect()
    })
}

fn item(Finding { severity, reference, message, .. }: Finding, names: Names) -> AnyView {
    view! {
        <li>
            <SeverityBadge severity />
            <div>
                {reference.map(|reference| view! { <Name reference names /> })}
                <p>{move || names.in_sentence(&message)}</p>
            </div>
        </li>
    }
    .into_any()
}
