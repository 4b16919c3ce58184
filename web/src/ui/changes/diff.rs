use api::{ChangeView, Status};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{counted, listed};

use super::search::{Search, SearchBar};
use super::table::ChangeTable;
use super::{Fields, TakeOutButton};
use crate::address::Address;
use crate::changes::{Effect, Section};
use crate::ui::catalogue::{InWords, Name, Names, StatusBadge};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Paged, Tone, Trail};

/// An import may hold thousands of manifests. They are read this many at a time.
pub const PAGE_SIZE: usize = 40;

/// A change of more manifests than this opens as a table.
pub const MOST_AS_CARDS: usize = 12;

#[component]
pub fn Diff(
    change: Signal<ChangeView>,
    sections: Memo<Vec<Section>>,
    names: Names,
    trail: Trail,
    search: Search,
) -> impl IntoView {
    let here = use_here();
    let prefers_table = RwSignal::new(true);
    let is_large = Memo::new(move |_| change.read().summary.manifests > MOST_AS_CARDS);
    let is_table = Memo::new(move |_| is_large.get() && prefers_table.get());
    let choice = move |label: &'static str, as_table: bool| {
        let choose = move |_| {
            trail.restart();
            prefers_table.set(as_table);
        };
        let pressed = move || (is_table.get() == as_table).to_string();
        view! { <button aria-pressed=pressed on:click=choose>{label}</button> }
    };
    let card = move |section: Section| view! { <ManifestCard change section names /> };
    let totals = Signal::derive(move || change.read().totals.unwrap_or_default().entries);
    let next = Signal::derive(move || change.read().next.clone());
    let rest = move || {
        let zones = change.read().adopt_zones.clone();
        let is_alone = sections.read().is_empty()
            && change.read().summary.manifests == totals.get().manifests();
        if zones.is_empty() {
            let is_alone = is_alone && change.read().lowers_approvals_to.is_none();
            let text = "This change holds nothing that differs from what is published.";
            return is_alone.then(|| view! { <p class="notice">{text}</p> }).into_any();
        }
        let lead = if is_alone { "This change edits no manifest. It only" } else { "It also" };
        let text = format!(
            "{lead} adopts the newer clock rules of {}, so that windows there keep their time on the wall clock.",
            listed(zones.iter().map(|zone| zone.city()), "and")
        );
        view! { <Card title="Time zones"><p>{text}</p></Card> }.into_any()
    };
    let cards = move || sections.get().into_iter().map(card).collect_view();
    let approvals = move || {
        let lower = change.read().lowers_approvals_to?;
        let present = change.read().summary.approvals_needed;
        let name = here.id().name;
        let needed = counted(lower, "approval");
        let sign_offs = if lower == 0 { " Tie-ins then need no sign-off either." } else { "" };
        let text = format!(
            "Once this is published, a change to {name} needs {needed} in place of {present}.{sign_offs}"
        );
        Some(view! { <p class="notice caution">{text}</p> })
    };
    let contents = move || match is_table.get() {
        true => view! { <ChangeTable change search /> }.into_any(),
        false => view! { <Paged trail subject="the change" totals next>{cards}</Paged> }.into_any(),
    };
    view! {
        {approvals}
        <div class="review-tools">
            <SearchBar change search />
            <Show when=move || is_large.get()>
                <div class="segments" role="group" aria-label="Show as">
                    {choice("Table", true)} {choice("Cards", false)}
                </div>
            </Show>
        </div>
        {contents}
        {rest}
    }
}

/// All that a change does to one manifest. A row of the table opens the same card.
#[component]
pub fn ManifestCard(change: Signal<ChangeView>, section: Section, names: Names) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let is_open = Memo::new(move |_| change.read().summary.state.is_open());
    let Section { reference, name, effect, when, .. } = section.clone();
    let may_edit = Memo::new(move |_| is_open.get() && here.may(Permission::Edit));
    let edited = reference.clone();
    let buttons = move || {
        let href = here.link(&Address::EditIn(id, edited.clone()));
        let reference = edited.clone();
        let name = name.clone();
        may_edit.get().then(move || {
            view! {
                <TakeOutButton change=id reference name label="Take out" />
                {(effect != Effect::Removed).then(|| view! { <a class="button" href=href>"Edit"</a> })}
            }
        })
    };
    let own = reference.clone();
    let tells_when = section.rows.iter().any(|row| row.field == "When");
    let published = Memo::new(move |_| names.view(&own).filter(|_| is_open.get()));
    let on_air = move || {
        let status = published.get()?.status;
        matches!(status, Status::Live | Status::Stopped).then(|| view! { <StatusBadge status /> })
    };
    let when = (!tells_when).then(|| {
        let described = move || match (when.clone(), published.get()) {
            (Some(words), _) => view! { <InWords words names /> }.into_any(),
            (None, Some(view)) if view.manifest.schedule.is_none() => view.when.into_any(),
            (None, _) => "It has no schedule of its own".into_any(),
        };
        view! { <p class="muted">"When: " {described}</p> }
    });
    let kind = format!(" {} · ", reference.kind.label());
    let written = reference.to_string();
    view! {
        <section class="card">
            <header>
                <h2><EffectBadge effect /> {kind} <Name reference names /> " " {on_air}</h2>
                <div class="buttons slim"><code class="muted">{written}</code> {buttons}</div>
            </header>
            {when}
            <Fields section names />
        </section>
    }
}

#[component]
pub fn EffectBadge(effect: Effect) -> impl IntoView {
    let (tone, text) = match effect {
        Effect::New => (Tone::Good, "new"),
        Effect::Edited => (Tone::Info, "edited"),
        Effect::Removed => (Tone::Danger, "removed"),
    };
    view! { <Badge tone text /> }
}
