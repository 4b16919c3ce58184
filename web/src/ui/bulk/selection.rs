//! The ticks of a list, and the buttons that act on them.

use std::collections::BTreeSet;

use api::{ManifestFilter, ManifestSummary};
use leptos::prelude::*;
use manifests::{Kind, Ref};

use crate::address::{Address, Targets};
use crate::bulk::Task;
use crate::passes::grouped;
use crate::targeting::sale::Purpose;
use crate::ui::frame::use_here;
use crate::ui::parts::{ProblemNotice, use_go};
use crate::ui::requests::{self, Submission};
use crate::ui::targeting::for_a_link;

/// The ticked manifests of a list. They stay ticked as its pages and filters change.
#[derive(Clone, Copy, Default)]
pub struct Selection(RwSignal<BTreeSet<Ref>>);

impl Selection {
    pub fn checkbox(self, reference: Ref, name: &str) -> AnyView {
        let own = reference.clone();
        let toggle = move |event| match event_target_checked(&event) {
            true => self.0.write().insert(reference.clone()),
            false => self.0.write().remove(&reference),
        };
        view! {
            <input
                type="checkbox"
                class="select"
                aria-label=format!("Select {name}")
                prop:checked=move || self.0.read().contains(&own)
                on:change=move |event| { toggle(event); }
            />
        }
        .into_any()
    }

    /// The count, and the buttons that act on the selection. `filter` is what the list shows.
    pub fn bar(self, filter: Signal<ManifestFilter>) -> AnyView {
        let here = use_here();
        let go = use_go();
        let fetching = Submission::without_refresh();
        let note = RwSignal::new("");
        let select_all = move |_| {
            let all = requests::summaries(&here.id(), &filter.get_untracked()).all();
            fetching.send(all, move |all: Vec<ManifestSummary>| {
                self.0.write().extend(all.into_iter().map(|summary| summary.reference));
            });
        };
        let kinds = Memo::new(move |_| {
            self.0.read().iter().map(|reference| reference.kind).collect::<BTreeSet<Kind>>()
        });
        let open = move |refs: Vec<Ref>, page: &dyn Fn(Targets) -> Address| match for_a_link(refs) {
            Some(targets) => go.run(here.link(&page(targets))),
            None => {
                note.set("This browser will not store so large a selection. Select 20 or fewer.");
            }
        };
        let task = move |task: Task| {
            let start = move |_| {
                let refs = self.0.read_untracked().iter().cloned().collect();
                open(refs, &|targets| Address::Bulk(task, targets));
            };
            let is_of_use = kinds.read().iter().any(|kind| task.suits(*kind));
            is_of_use.then(|| view! { <button on:click=start>{task.label()}</button> })
        };
        let overriding = move |purpose: Purpose| {
            let count = purpose.targets_among(&self.0.read()).len();
            let label = match purpose {
                Purpose::Sale if count < self.0.read().len() => {
                    format!("Put {} on sale", grouped(count as u64))
                }
                _ => purpose.label().into(),
            };
            let start = move |_| {
                let refs = purpose.targets_among(&self.0.read_untracked());
                open(refs, &|targets| Address::NewOverride(purpose, targets));
            };
            (count > 0).then(|| view! { <button on:click=start>{label}</button> })
        };
        let count = move || {
            let count = self.0.read().len();
            let kinds =
                kinds.read().iter().map(|kind| kind.plural()).collect::<Vec<_>>().join(", ");
            (count > 0).then(|| view! { <strong>{grouped(count as u64)} " selected"</strong> <span class="muted">" · " {kinds}</span> })
        };
        view! {
            <div class="selection buttons slim" class:active=move || !self.0.read().is_empty()>
                <button class="quiet" disabled=move || fetching.is_pending() on:click=select_all>"Select all that match"</button>
                <button class="quiet" hidden=move || self.0.read().is_empty() on:click=move |_| self.0.write().clear()>"Select none"</button>
                <span role="status">{count} " " {note}</span>
                {move || Task::ALL.map(task)}
                {move || Purpose::ALL.map(overriding)}
            </div>
            {move || fetching.problem().map(|problem| view! { <ProblemNotice problem /> })}
        }
        .into_any()
    }
}
