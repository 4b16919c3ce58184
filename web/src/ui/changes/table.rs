//! A large change as a table, grouped by what changed.

use api::{ChangeGroup, ChangeGroups, ChangeView, Excerpt, GroupEffect, Totals};
use leptos::prelude::*;

use super::EffectBadge;
use super::diff::PAGE_SIZE;
use super::search::Search;
use super::table_rows::Rows;
use crate::changes::{Effect, group_heading};
use crate::passes::grouped;
use crate::ui::parts::{Badge, Loaded, Paged, Tone, Trail};
use crate::ui::requests::{self, Remote};

const GROUPS_A_PAGE: usize = 10;

#[component]
pub fn ChangeTable(change: Signal<ChangeView>, search: Search) -> impl IntoView {
    // Another search or another version starts again from the first page of everything.
    let asked = Memo::new(move |_| (search.excerpt(), change.read().summary.digest));
    move || {
        let (wanted, _) = asked.get();
        view! { <Groups change wanted /> }
    }
}

#[component]
fn Groups(change: Signal<ChangeView>, wanted: Excerpt) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let trail = Trail::new(GROUPS_A_PAGE);
    let searched = wanted.clone();
    let remote = Remote::new(move || {
        let searched = searched.clone();
        trail.read(move |Excerpt { limit, cursor, .. }| {
            requests::change_groups(id, &Excerpt { limit, cursor, ..searched.clone() })
        })
    });
    let totals = Signal::derive(move || {
        let totals =
            remote.with(|page| Totals { put: page.groups, remove: 0, earlier: page.earlier });
        totals.unwrap_or_default()
    });
    let next = Signal::derive(move || remote.with(|page| page.next.clone()).flatten());
    let list = move |page: ChangeGroups| {
        let card = |group: ChangeGroup| {
            let wanted = wanted.clone();
            view! { <GroupCard change group wanted /> }
        };
        page.items.into_iter().map(card).collect_view()
    };
    view! { <Paged trail subject="the groups" noun="Groups" totals next><Loaded remote children=list /></Paged> }
}

#[component]
fn GroupCard(change: Signal<ChangeView>, group: ChangeGroup, wanted: Excerpt) -> impl IntoView {
    let heading = group_heading(&group);
    let effect = match group.effect {
        GroupEffect::Added => Effect::New,
        GroupEffect::Edited => Effect::Edited,
        GroupEffect::Removed => Effect::Removed,
    };
    let unusual = (group.unusual > 0).then(|| {
        let text = format!("{} unlike the rest", grouped(group.unusual as u64));
        view! { <Badge tone=Tone::Caution text /> }
    });
    let is_whole = RwSignal::new(false);
    let count = grouped(group.totals.manifests() as u64);
    let toggle = group.next.is_some().then(|| {
        let label = move || match is_whole.get() {
            true => "Show only the first".to_owned(),
            false => format!("Show all {count}"),
        };
        view! { <button class="quiet more" on:click=move |_| is_whole.set(!is_whole.get())>{label}</button> }
    });
    let rows = move || {
        let group = group.clone();
        if is_whole.get() {
            let wanted = wanted.clone();
            let group = group.id;
            view! { <AllRows change group wanted /> }.into_any()
        } else {
            view! { <Rows change group /> }.into_any()
        }
    };
    view! {
        <section class="card change-group">
            <header><h2><EffectBadge effect /> " " {heading}</h2> {unusual}</header>
            {rows}
            {toggle}
        </section>
    }
}

/// The group with the id `group`, a page at a time.
#[component]
fn AllRows(change: Signal<ChangeView>, group: String, wanted: Excerpt) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let trail = Trail::new(PAGE_SIZE);
    let remote = Remote::new(move || {
        let group = group.clone();
        let wanted = wanted.clone();
        trail.read(move |Excerpt { limit, cursor, .. }| {
            requests::change_group(id, &group, &Excerpt { limit, cursor, ..wanted.clone() })
        })
    });
    let totals = Signal::derive(move || remote.with(|page| page.totals).unwrap_or_default());
    let next = Signal::derive(move || remote.with(|page| page.next.clone()).flatten());
    let rows = move |group: ChangeGroup| view! { <Rows change group /> };
    view! { <Paged trail subject="the group" totals next><Loaded remote children=rows /></Paged> }
}
