use api::{ChangeView, Status};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{counted, listed};

use super::search::{Search, SearchBar};
use super::{Fields, TakeOutButton};
use crate::address::Address;
use crate::changes::{Effect, Section};
use crate::ui::catalogue::{InWords, Name, Names, StatusBadge};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Paged, Tone, Trail};

/// An import may hold thousands of manifests. They are read this many at a time.
pub const PAGE_SIZE: usize = 40;

#[component]
pub fn Diff(
    change: Signal<ChangeView>,
    sections: Memo<Vec<Section>>,
    names: Names,
    trail: Trail,
    search: Search,
) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let is_open = Memo::new(move |_| change.read().summary.state.is_open());
    let card = move |section: Section| {
        let Section { reference, name, effect, when, .. } = section.clone();
        let buttons = (is_open.get() && here.may(Permission::Edit)).then(|| {
            let href = here.link(&Address::EditIn(id, reference.clone()));
            view! {
                <TakeOutButton change=id reference=reference.clone() name=name.clone() label="Take out" />
                {(effect != Effect::Removed).then(|| view! { <a class="button" href=href>"Edit"</a> })}
            }
        });
        let own = reference.clone();
        let tells_when = section.rows.iter().any(|row| row.field == "When");
        let published = Memo::new(move |_| names.view(&own).filter(|_| is_open.get()));
        let on_air = move || {
            let status = published.get()?.status;
            matches!(status, Status::Live | Status::Stopped)
                .then(|| view! { <StatusBadge status /> })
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
        let id = reference.to_string();
        view! {
            <section class="card">
                <header>
                    <h2><EffectBadge effect /> {kind} <Name reference names /> " " {on_air}</h2>
                    <div class="buttons slim"><code class="muted">{id}</code> {buttons}</div>
                </header>
                {when}
                <Fields section names />
            </section>
        }
    };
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
    view! {
        {approvals}
        <SearchBar change search />
        <Paged trail subject="the change" totals next>{cards}</Paged>
        {rest}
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
