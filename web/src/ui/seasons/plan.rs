use std::collections::BTreeMap;

use api::{Amendment, ChangeSummary, SeasonPlan, SuggestionView};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Finding, Ref, counted};

use super::moves::Moves;
use crate::address::Address;
use crate::changes::{sentence, with_names};
use crate::ui::changes::SeverityBadge;
use crate::ui::clock::use_clock;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Card, Form, use_go};
use crate::ui::requests::{Remote, Submission};

/// The form that both season pages share. It shows the page's own fields and the server's
/// suggestions, and saves the ticked ones to the draft.
#[component]
pub fn PlanForm(
    remote: Remote<SeasonPlan>,
    choices: RwSignal<BTreeMap<Ref, bool>>,
    /// The word before the season's name in the title of a new draft.
    verb: &'static str,
    /// The heading over the suggestions.
    heading: &'static str,
    /// The sentence under that heading.
    explanation: &'static str,
    children: Children,
) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let go = use_go();
    let submission = Submission::new();
    let chosen = move || {
        let all = remote.get().into_iter().flat_map(|plan| plan.suggestions);
        all.filter(|suggestion| suggestion.chosen).collect::<Vec<_>>()
    };
    let save = move || {
        let chosen = chosen();
        let Some(season) = chosen.first() else { return };
        let amendment = Amendment {
            put: chosen.iter().map(|suggestion| suggestion.manifest.json().clone()).collect(),
            bases: chosen
                .iter()
                .map(|suggestion| (suggestion.manifest.reference.clone(), suggestion.release))
                .collect(),
            ..Amendment::default()
        };
        let review = move |change: ChangeSummary| go.run(here.link(&Address::Change(change.id)));
        submission.send(
            draft.save(crate::changes::title(verb, &season.manifest.name), amendment),
            review,
        );
    };
    let refused = Signal::<Vec<Finding>>::derive(move || {
        remote.problem().map(|problem| problem.findings).unwrap_or_default()
    });
    let refusal = move || {
        remote
            .problem()
            .map(|problem| view! { <p class="notice danger" role="alert">{sentence(&problem.detail)}</p> })
    };
    let others = move || remote.with(|plan| plan.suggestions[1..].to_vec()).unwrap_or_default();
    let findings = move || {
        let plan = remote.get().filter(|plan| !plan.findings.is_empty())?;
        let rows = plan.findings.iter().map(|finding| finding_row(finding, &plan)).collect_view();
        Some(view! { <Card title="Findings"><ul class="ruled">{rows}</ul></Card> })
    };
    let is_barred =
        move || !here.may(Permission::Edit) || remote.is_reading() || remote.problem().is_some();
    view! {
        <div class="columns">
            <Form submission on_submit=save findings=refused>
                <Card title="The season">{children()} <Outcome remote /> {refusal}</Card>
                <Card title=heading>
                    <p class="muted">{explanation}</p>
                    <Show when=move || remote.get().is_some() && others().is_empty()><p>"There is nothing else."</p></Show>
                    <ul class="ruled suggestions">
                        <For each=others key=|suggestion| suggestion.source.clone() let:first>
                            <Suggestion first remote choices />
                        </For>
                    </ul>
                </Card>
                <Moves remote />
                <div class="buttons">
                    <button class="primary" disabled=is_barred>"Add to my draft"</button>
                    <span class="muted">{move || format!("{}. Nothing is live until it is published.", counted(chosen().len(), "edit"))}</span>
                </div>
            </Form>
            <aside class="stack sticky">{findings}</aside>
        </div>
    }
}

#[component]
fn Outcome(remote: Remote<SeasonPlan>) -> impl IntoView {
    let clock = use_clock();
    let window = move || remote.with(|plan| plan.suggestions.first()?.window).flatten();
    view! { <p class="notice info" role="status">{move || window().map_or("Working it out…".into(), |window| clock.wall().format_extent(&window))}</p> }
}

#[component]
fn Suggestion(
    first: SuggestionView,
    remote: Remote<SeasonPlan>,
    choices: RwSignal<BTreeMap<Ref, bool>>,
) -> impl IntoView {
    let source = StoredValue::new(first.source.clone());
    let kind = first.source.kind;
    let latest = Memo::new(move |_| {
        let found = remote.with(|plan| {
            plan.suggestions
                .iter()
                .find(|suggestion| suggestion.source == *source.read_value())
                .cloned()
        });
        found.flatten().unwrap_or_else(|| first.clone())
    });
    let choose = move |event| {
        choices.write().insert(source.get_value(), event_target_checked(&event));
    };
    let is_blocked = move || latest.read().blocked;
    let is_ticked = move || {
        let ticked = choices.read().get(&source.read_value()).copied();
        !is_blocked() && ticked.unwrap_or(latest.read().chosen)
    };
    let notes = move || {
        let notes = latest.read().notes.clone();
        notes.into_iter().map(|note| view! { <span class="muted">{note}</span> }).collect_view()
    };
    view! {
        <li>
            <label>
                <input type="checkbox" prop:checked=is_ticked disabled=is_blocked on:change=choose />
                <strong>{move || latest.read().manifest.name.clone()}</strong>
            </label>
            <span class="muted">{kind.label()} " · " {move || latest.read().when.clone()}</span>
            {notes}
        </li>
    }
}

fn finding_row(finding: &Finding, plan: &SeasonPlan) -> impl IntoView + use<> {
    let name_of = |reference: &Ref| {
        let mut planned = plan.suggestions.iter().map(|suggestion| &suggestion.manifest);
        Some(planned.find(|manifest| manifest.reference == *reference)?.name.clone())
    };
    let severity = finding.severity;
    let message = sentence(&with_names(&finding.message, name_of));
    let written = plan
        .suggestions
        .iter()
        .map(|suggestion| &suggestion.manifest)
        .find(|manifest| Some(&manifest.reference) == finding.reference.as_ref());
    let moved =
        plan.moves.iter().find(|moved| Some(&moved.reference) == finding.reference.as_ref());
    let name =
        written.map(|manifest| manifest.name.clone()).or(moved.map(|moved| moved.name.clone()));
    let name = name.or(finding.reference.as_ref().map(Ref::to_string));
    view! { <li><p><SeverityBadge severity /> " " <strong>{name}</strong></p><p>{message}</p></li> }
}
