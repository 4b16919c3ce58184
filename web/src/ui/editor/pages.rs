//! The pages that open the editor, on a new manifest or an existing one.

use api::ChangeState;
use events::ChangeId;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;
use manifests::{Kind, Ref};
use serde_json::{Value, json};

use super::form::{FormSetup, form};
use super::saving::Autosave;
use super::state::filter;
use crate::address::Address;
use crate::editing::schedule::{Repeat, drawn};
use crate::editing::typed::text;
use crate::editing::{Shape, first_settings, id_from};
use crate::groups::new_label;
use crate::targeting::sale::Purpose;
use crate::ui::clock::use_clock;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Heading, Ready, keyed_by_param};
use crate::ui::requests::{self, Remote};
use crate::ui::targeting::targets_in_query;

/// What both pages read before they can draw.
#[derive(Clone, PartialEq)]
struct Reading {
    schema: Value,
    /// The manifest to edit or copy, which is null for a blank one.
    manifest: Value,
    /// The change that was applied when the manifest was read.
    change: Option<ChangeId>,
}

#[component]
pub fn NewPage() -> impl IntoView {
    keyed_by_param(&["kind"], |kind: Kind| match kind {
        Kind::Settings => by_query(Box::new(settings)),
        _ => by_query(Box::new(move |query| new(kind, query))),
    })
}

#[component]
pub fn EditPage() -> impl IntoView {
    keyed_by_param(&["kind", "id"], |reference: Ref| {
        by_query(Box::new(move |query| {
            edit(reference.clone(), query.get("change").and_then(|id| id.parse().ok()))
        }))
    })
}

/// Builds a page anew whenever its query changes. The page starts from the user's draft, so it
/// waits for that to load.
fn by_query(page: Box<dyn Fn(ParamsMap) -> AnyView + Send + Sync>) -> AnyView {
    let query = use_query_map();
    let page = StoredValue::new(page);
    let content = move |_| {
        move || {
            let query = query.get();
            untrack(|| page.read_value()(query))
        }
    };
    view! { <Ready remote=use_draft().remote children=content /> }.into_any()
}

fn read(kind: Kind, reference: Option<Ref>, target: Option<ChangeId>) -> Remote<Reading> {
    let here = use_here();
    let draft = use_draft();
    Remote::new(move || {
        let change = target.or_else(|| draft.id());
        let call = reference
            .as_ref()
            .map(|reference| requests::manifest_in(&here.id(), reference, change));
        async move {
            let schema = requests::schema(kind).await?;
            let manifest = match call {
                Some(call) => call.await?.manifest.json().clone(),
                None => Value::Null,
            };
            Ok(Reading { schema, manifest, change })
        }
    })
}

/// An environment has one settings manifest, so a new one is begun only if it has none.
fn settings(query: ParamsMap) -> AnyView {
    let here = use_here();
    let draft = use_draft();
    let remote = Remote::new(move || {
        let all = requests::search(&here.id(), &filter(Some(Kind::Settings), "", draft.id())).all();
        async move { Ok(all.await?.pop().map(|view| view.reference)) }
    });
    let content = move |found: Signal<Option<Ref>>| match found.get() {
        Some(reference) => {
            let path = here.link(&Address::Edit(reference));
            let options = NavigateOptions { replace: true, ..Default::default() };
            view! { <Redirect path options /> }.into_any()
        }
        None => new(Kind::Settings, query.clone()),
    };
    view! { <Ready remote children=content /> }.into_any()
}

fn new(kind: Kind, query: ParamsMap) -> AnyView {
    let clock = use_clock();
    let model = query.get("copy").and_then(|id| Some(Ref { kind, id: id.parse().ok()? }));
    let remote = read(kind, model, None);
    let targets = targets_in_query(&query);
    let lost = targets.is_none().then(|| {
        view! { <p class="notice caution">"This link names a selection that was made in another tab. Select the targets again."</p> }
    });
    let purpose = query.get("for").and_then(|slug| slug.parse::<Purpose>().ok());
    let title = purpose.map_or_else(|| new_label(kind), |purpose| purpose.label().into());
    let autosave = Autosave::new(&format!("new/{kind}{}", query.to_query_string()));
    let content = move |reading: Signal<Reading>| {
        let Reading { schema, mut manifest, .. } = reading.get();
        let shape = Shape::of_kind(kind, &schema);
        let zone = query.get("zone").unwrap_or_else(|| clock.wall().zone.to_string());
        let schedule = match query.get("start") {
            Some(start) => drawn(&start, query.get("end").as_deref(), &zone),
            // A gift is mostly wanted at once, and one that never ends is a risk.
            None if manifest.is_null() && kind == Kind::Gift => {
                let start = format!("{}T00:00", clock.today());
                json!({ "type": "once", "zone": zone, "start": start, "duration": "P14D" })
            }
            None if manifest.is_null() => {
                Repeat::usual_for(kind).convert(&Value::Null, &zone, clock.today())
            }
            None => Value::Null,
        };
        if manifest.is_null() {
            manifest = shape.blank();
            manifest["kind"] = kind.name().into();
            match kind {
                Kind::Override => {
                    manifest["spec"]["targets"] = json!(targets.clone().unwrap_or_default());
                }
                Kind::Settings => manifest = first_settings(),
                Kind::Offer => manifest["spec"] = json!({ "items": [{}] }),
                Kind::Experiment => {
                    manifest["spec"]["variants"] =
                        json!([{ "id": "baseline", "weight": 50 }, { "id": "new", "weight": 50 }]);
                }
                _ => {}
            }
        } else {
            let name = format!("{} copy", text(&manifest["name"]));
            manifest["id"] = id_from(&name).into();
            manifest["name"] = name.into();
            // A store's SKU identifies one product, so a copy must not keep it.
            if matches!(kind, Kind::Offer | Kind::BattlePass | Kind::Dlc)
                && let Some(spec) = manifest.get_mut("spec")
            {
                manifests::kinds::remove_skus(spec);
            }
        }
        if !schedule.is_null() {
            manifest["schedule"] = schedule;
        }
        let about = view! { <p class="muted">{shape.hint.clone()}</p> };
        (about, form(FormSetup { kind, shape, manifest, latest: None, target: None, autosave }))
            .into_any()
    };
    view! { <Heading title /> {lost} <Ready remote children=content /> }.into_any()
}

fn edit(reference: Ref, target: Option<ChangeId>) -> AnyView {
    let kind = reference.kind;
    let draft = use_draft();
    let autosave = Autosave::new(
        &target.map_or(reference.to_string(), |change| format!("{reference}@{change}")),
    );
    let remote = read(kind, Some(reference), target);
    // Just after a save, a reading may predate the save, or lack the draft that the save opened.
    // Such a reading is ignored.
    let latest = Signal::derive(move || {
        let is_sure =
            !remote.is_reading() && !draft.remote.is_reading() && remote.problem().is_none();
        let is_current = |reading: &Reading| reading.change == target.or_else(|| draft.id());
        remote
            .get()
            .filter(|reading| is_sure && is_current(reading))
            .map(|reading| reading.manifest)
    });
    let content = move |reading: Signal<Reading>| {
        let Reading { schema, manifest, .. } = reading.get();
        let title = format!("Edit {}", text(&manifest["name"]));
        let shape = Shape::of_kind(kind, &schema);
        view! {
            <Heading title aside=move || view! { <span class="badge">{kind.label()}</span> } />
            {target.map(back_to_draft_warning)}
            {form(FormSetup { kind, shape, manifest, latest: Some(latest), target, autosave })}
        }
        .into_any()
    };
    view! { <Ready remote children=content /> }.into_any()
}

fn back_to_draft_warning(id: ChangeId) -> AnyView {
    let change = Remote::new(move || requests::change_totals(id, None));
    let warning = move || {
        let message = format!("Saving returns change {id} to draft, and voids its approvals.");
        let is_submitted = change.with(|change| change.summary.state != ChangeState::Draft)?;
        is_submitted.then(|| view! { <p class="notice caution">{message}</p> })
    };
    warning.into_any()
}
