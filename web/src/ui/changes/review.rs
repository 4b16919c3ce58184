use api::{ChangeSummary, ChangeView, Excerpt};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;

use super::activity::ActivityCard;
use super::approvals::approvals;
use super::diff::{Diff, PAGE_SIZE};
use super::effects::PlayerEffects;
use super::findings::Findings;
use super::overtaken::Overtaken;
use super::search::Search;
use super::since_review::SinceTheLastReview;
use super::status::StatusNotices;
use super::steps::Steps;
use crate::address::Address;
use crate::changes::{Effect, Section, sections};
use crate::ui::catalogue::Names;
use crate::ui::frame::use_here;
use crate::ui::loot::OddsChanges;
use crate::ui::parts::{Ready, Trail, keyed_by_param};
use crate::ui::passes::ClaimPeriodsOfChange;
use crate::ui::requests::{self, Remote};
use crate::ui::tie_ins::TouchedTieIns;

#[component]
pub fn ReviewPage() -> impl IntoView {
    let here = use_here();
    let review = move |change: Signal<ChangeView>, trail: Trail, search: Search| {
        let ChangeSummary { id, game, environment, .. } = change.get().summary;
        let home = EnvironmentId { game, name: environment };
        // A production change must never be approved under another environment's banner.
        if home != here.id() {
            let options = NavigateOptions { replace: true, ..Default::default() };
            return view! { <Redirect path=Address::Change(id).within(&home) options /> }
                .into_any();
        }
        let sections =
            Memo::new(move |_| change.with(|change| sections(&change.diff, &change.put)));
        let names = names(change, sections);
        view! {
            <Steps change />
            <StatusNotices change />
            <Overtaken change />
            <div class="columns">
                <div class="stack">
                    <SinceTheLastReview change />
                    <Diff change sections names trail search />
                    <OddsChanges change />
                    <TouchedTieIns change />
                    <PlayerEffects change />
                    <ClaimPeriodsOfChange change />
                </div>
                <aside class="stack">
                    {move || approvals(change.get().summary)}
                    <Findings change />
                    <ActivityCard change=id />
                </aside>
            </div>
        }
        .into_any()
    };
    keyed_by_param(&["change"], move |id: ChangeId| {
        let trail = Trail::new(PAGE_SIZE);
        let search = Search::new(trail);
        let remote = Remote::new(move || {
            let wanted = search.excerpt();
            trail.read(move |Excerpt { limit, cursor, .. }| {
                requests::change(id, &Excerpt { limit, cursor, ..wanted.clone() })
            })
        });
        view! { <Ready remote children=move |change| review(change, trail, search) /> }
    })
}

/// Loads the names of the manifests on the page, and of those that they refer to.
pub(super) fn names(change: Signal<ChangeView>, sections: Memo<Vec<Section>>) -> Names {
    let proposed = Memo::new(move |_| {
        sections
            .read()
            .iter()
            .map(|section| (section.reference.clone(), section.name.clone()))
            .collect()
    });
    let wanted = move || {
        let change = change.read();
        let sections = sections.read();
        let is_published = change.summary.release.is_some();
        let own = sections.iter().filter(|section| is_published || section.effect != Effect::New);
        let named = sections.iter().flat_map(Section::references);
        own.map(|section| &section.reference).chain(named).cloned().collect()
    };
    Names::load(false, wanted).proposing(proposed.into())
}
