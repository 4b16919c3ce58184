use api::{NextSeasonRequest, Planning};
use leptos::prelude::*;
use manifests::Id;
use manifests::kinds::{OfKind, Season};

use super::plan::PlanForm;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Heading, Input, kept_in_query, keyed_by_param};
use crate::ui::requests::{self, Remote};

#[component]
pub fn NextSeasonPage() -> impl IntoView {
    keyed_by_param(&["season"], |model: Id| view! { <NextSeason model /> })
}

#[component]
fn NextSeason(model: Id) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let [name, start, days] =
        ["name", "start", "days"].map(|parameter| kept_in_query(parameter, ""));
    let copied = Season::reference(&model);
    let copied = Remote::new(move || requests::manifest_in(&here.id(), &copied, draft.id()));
    let aside = move || {
        let text = move || copied.with(|season| format!("as a copy of {}", season.manifest.name));
        view! { <span class="muted">{text}</span> }
    };
    let choices = RwSignal::default();
    let remote = Remote::new(move || {
        let request = NextSeasonRequest {
            id: None,
            name: Some(name.read().trim().to_owned()).filter(|name| !name.is_empty()),
            start: start.read().parse().ok(),
            days: (!days.read().is_empty()).then(|| days.read().parse().unwrap_or(0)),
            planning: Planning { choices: choices.get(), change: draft.id() },
        };
        requests::next_season(&here.id(), &model, &request)
    });
    let planned = move || {
        remote.with(|plan| {
            let season = &plan.suggestions.first()?.manifest;
            let city = plan.zone.as_ref()?.city();
            Some(format!("It will be called {}. Its start is on the clock of {city}.", season.name))
        })?
    };
    let explanation = "Each gets its dates moved on, and the new season in its name. Rewards and items stay the same until you edit the copies.";
    view! {
        <Heading title="Plan next season" aside />
        <PlanForm remote choices verb="Plan" heading="Copied with it" explanation>
            <Input label="Name" value=name path="/name" optional=true hint="Leave it empty to count on from the last season." />
            <div class="pair">
                <Input label="Starts" kind="datetime-local" value=start path="/start" optional=true hint="Leave it empty to follow the last season, and to move when that does." />
                <Input label="Length in days" kind="number" value=days path="/days" optional=true hint="Leave it empty for the same length." />
            </div>
            <p class="muted">{planned}</p>
        </PlanForm>
    }
}
