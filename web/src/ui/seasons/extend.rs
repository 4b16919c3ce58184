use api::{ExtensionRequest, Planning, Problem};
use leptos::prelude::*;
use manifests::{Finding, Id};

use super::plan::PlanForm;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Heading, Input, kept_in_query, keyed_by_param};
use crate::ui::requests::{self, Remote};

#[component]
pub fn ExtendSeasonPage() -> impl IntoView {
    keyed_by_param(&["season"], |season: Id| view! { <ExtendSeason season /> })
}

#[component]
fn ExtendSeason(season: Id) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let days = kept_in_query("days", "7");
    let choices = RwSignal::default();
    let remote = Remote::new(move || {
        let planning = Planning { choices: choices.get(), change: draft.id() };
        let days = days.read().trim().parse().ok().filter(|days| *days > 0);
        let call = days.map(|days| {
            requests::extension(&here.id(), &season, &ExtensionRequest { days, planning })
        });
        async move { call.ok_or_else(not_whole_days)?.await }
    });
    let name = move || remote.with(|plan| Some(plan.suggestions.first()?.manifest.name.clone()))?;
    let aside = move || view! { <span class="muted">{name}</span> };
    let explanation = "These have dates or weekdays of their own, and end with the season or come after it. Reveals stay where they are.";
    view! {
        <Heading title="Extend this season" aside />
        <PlanForm remote choices verb="Extend" heading="Shift what follows" explanation>
            <div class="pair"><Input label="Days to add" kind="number" value=days path="/days" /></div>
        </PlanForm>
    }
}

fn not_whole_days() -> Problem {
    let message = "give a whole number of days, 1 or more; to shorten a season, edit its schedule";
    Problem {
        r#type: "about:blank".into(),
        title: "Invalid".into(),
        status: 422,
        detail: message.into(),
        findings: vec![Finding::invalid("/days", message)],
    }
}
