//! Compares two releases or two environments, and offers to promote or roll back the differences.

use std::collections::BTreeSet;

use api::{Comparison, EnvironmentView, Excerpt, Promotion, Rollback, Sides};
use events::EnvironmentId;
use leptos::prelude::*;
use manifests::{Id, Ref, counted};

use super::catalogue::Names;
use super::changes::Fields;
use super::frame::use_here;
use super::parts::{
    Badge, Binding, Empty, Filters, Heading, Paged, Ready, Select, Tick, Tone, Trail,
    export_links_for,
};
use super::requests::{self, Remote};
use super::transfers::{TransferObstacle, submit_change_button};
use crate::changes::{Effect, Section, sections};

/// A first release may hold thousands of manifests. They are read this many at a time.
const PAGE_SIZE: usize = 40;

#[component]
pub fn ComparePage() -> impl IntoView {
    let here = use_here();
    let [base, base_release, release] = ["base", "baseRelease", "release"].map(Filters::bind);
    let environments =
        Memo::new(move |_| here.game().map(|game| game.environments).unwrap_or_default());
    let base_id = move || base.get.read().parse().unwrap_or_else(|_| here.id().name);
    let sides = Memo::new(move |_| {
        let number = |binding: Binding| binding.get.read().parse().ok();
        Sides {
            release: number(release),
            base: Some(base_id()),
            base_release: number(base_release),
        }
    });
    let trail = Trail::new(PAGE_SIZE);
    let remote = Remote::new(move || {
        let sides = sides.get();
        trail.read(move |page| requests::compare(&here.id(), &sides, &page))
    });
    let ticked = RwSignal::<BTreeSet<Ref>>::default();
    // A tick that was made for other sides would be acted on unseen.
    let start_afresh = move || {
        trail.restart();
        ticked.write().clear();
    };
    leptos::prelude::Effect::watch(move || sides.track(), move |(), _, _| start_afresh(), false);
    let releases = move |value: Binding, of: Id| {
        let latest = environments
            .read()
            .iter()
            .find(|environment| environment.id == of)
            .map_or(0, |environment| environment.release);
        let earlier =
            (0..latest).rev().map(|release| (release.to_string(), format!("Release {release}")));
        let all = [(String::new(), format!("Latest ({latest})"))].into_iter().chain(earlier);
        all.map(|(own, label)| value.option(own, label)).collect_view()
    };
    let chosen_base = Binding::new(
        move || base_id().to_string(),
        move |id| {
            base_release.set.set(String::new());
            base.set.set(id);
        },
    );
    let bases = move || {
        environments
            .get()
            .into_iter()
            .map(|environment| {
                chosen_base.option(environment.id.to_string(), environment.id.to_string())
            })
            .collect_view()
    };
    // Only the present can be promoted or rolled back from.
    let transfer = Memo::new(move |_| {
        let is_present = |chosen: Binding, of: &Id, number: u32| {
            let is_latest = |other: &EnvironmentView| other.id == *of && other.release <= number;
            chosen.given().is_none() || environments.read().iter().any(is_latest)
        };
        let transfer = remote.with(|both| match &both.base {
            _ if !is_present(release, &here.id().name, both.release) => None,
            base if *base == here.id().name => Some(Transfer::BackTo(both.base_release)),
            base => is_present(base_release, base, both.base_release)
                .then(|| Transfer::OnTo(base.clone())),
        });
        transfer.flatten().filter(|_| remote.problem().is_none())
    });
    let differences = move |comparison| view! { <Differences comparison transfer trail ticked /> };
    view! {
        <Heading title="Compare" />
        <div class="card sides">
            <Select label="Before" value=chosen_base>{bases}</Select>
            <Select label="Its release" value=base_release>{move || releases(base_release, base_id())}</Select>
            <Select label="After: this environment’s release" value=release>{move || releases(release, here.id().name)}</Select>
        </div>
        <Ready remote children=differences />
    }
}

/// Which manifests the button promotes or rolls back.
#[derive(Clone, PartialEq)]
enum Choice {
    Everything,
    Only(Vec<Ref>),
    /// The ticked manifests no longer differ. That must never be read as "everything".
    Nothing,
}

/// What the button does: roll back to a release, or promote to an environment.
#[derive(Clone, PartialEq)]
enum Transfer {
    BackTo(u32),
    OnTo(Id),
}

/// The list of differences. It is drawn once, so that the focus outlasts each new comparison.
#[component]
fn Differences(
    comparison: Signal<Comparison>,
    transfer: Memo<Option<Transfer>>,
    trail: Trail,
    ticked: RwSignal<BTreeSet<Ref>>,
) -> impl IntoView {
    let here = use_here();
    let all = Memo::new(move |_| comparison.with(|both| sections(&both.diff, &both.put)));
    let totals = Signal::derive(move || comparison.read().totals.unwrap_or_default());
    let next = Signal::derive(move || comparison.read().next.clone());
    let names = Names::load(false, move || {
        all.read().iter().flat_map(Section::references).cloned().collect()
    });
    let choice = Memo::new(move |_| {
        let all = all.read();
        let ticked = ticked.read();
        // A tick that is not on this page may be on another, unless there is no other.
        let is_paged = totals.get().manifests() > PAGE_SIZE;
        let differs = |reference: &&Ref| {
            is_paged || all.iter().any(|section| section.reference == **reference)
        };
        let refs: Vec<_> = ticked.iter().filter(differs).cloned().collect();
        match (ticked.is_empty(), refs.is_empty()) {
            (true, _) => Choice::Everything,
            (false, true) => Choice::Nothing,
            (false, false) => Choice::Only(refs),
        }
    });
    let tick_count = move || match choice.get() {
        Choice::Nothing => "Nothing that you ticked differs any more. ".into(),
        Choice::Everything | Choice::Only(_) => format!("{} ticked · ", ticked.read().len()),
    };
    let action = move || {
        let transfer = transfer.get()?;
        let refs = match choice.get() {
            Choice::Everything => None,
            Choice::Only(refs) => Some(refs),
            Choice::Nothing => return None,
        };
        Some(untrack(|| transfer_button(transfer, refs)))
    };
    let side = move |effect| {
        let Comparison { release, base, base_release, .. } = &*comparison.read();
        match (effect, *base == here.id().name) {
            (Effect::Edited, _) => "differs".into(),
            (Effect::Removed, true) => format!("only in release {base_release}"),
            (Effect::New, true) => format!("only in release {release}"),
            (Effect::Removed, false) => format!("only in {base}"),
            (Effect::New, false) => format!("only in {}", here.id().name),
        }
    };
    let can_act = Memo::new(move |_| transfer.read().is_some());
    let card = move |section: Section| {
        let Section { reference, name, effect, .. } = section.clone();
        let title = format!(" {} · {name}", reference.kind.label());
        let label = format!("Take the {} “{name}”", reference.kind.noun());
        let own = reference.clone();
        let checked = Signal::derive(move || ticked.read().contains(&own));
        let on_change = move |on| {
            if on {
                ticked.write().insert(reference.clone())
            } else {
                ticked.write().remove(&reference)
            };
        };
        view! {
            <section class="card">
                <header>
                    <h2><Badge tone=Tone::Plain text=side(effect) />{title}</h2>
                    {can_act.get().then(|| view! { <Tick label checked on_change /> })}
                </header>
                <Fields section names />
            </section>
        }
    };
    let summary = move || {
        let hint = match transfer.get() {
            None => "",
            Some(Transfer::BackTo(_)) => " Tick some to take only those.",
            Some(Transfer::OnTo(_)) => {
                " Tick some to take only those. A promotion removes only what is ticked."
            }
        };
        format!("They differ in {}.{hint}", counted(totals.get().manifests(), "manifest"))
    };
    // The links name both releases by number, so that the file holds what is shown even if another
    // release lands meanwhile.
    let exports = move || {
        let sides = comparison.with(|both| Sides {
            release: Some(both.release),
            base: Some(both.base.clone()),
            base_release: Some(both.base_release),
        });
        export_links_for(
            "the differences",
            &requests::compare(&here.id(), &sides, &Excerpt::default()),
        )
    };
    let same = || view! { <Empty title="They are the same">"Choose another release or environment."</Empty> };
    view! {
        <Show when=move || !all.read().is_empty() fallback=same>
            <div class="heading"><p>{summary}</p> {action}</div>
            <Show when=move || !ticked.read().is_empty()>
                <p role="status">
                    {tick_count}
                    <button on:click=move |_| ticked.write().clear()>"Clear the ticks"</button>
                </p>
            </Show>
            <TransferObstacle />
            {exports}
            <Paged trail subject="the differences" totals next>
                {move || all.get().into_iter().map(card).collect_view()}
            </Paged>
        </Show>
    }
}

fn transfer_button(transfer: Transfer, refs: Option<Vec<Ref>>) -> AnyView {
    let here = use_here();
    let what = refs.as_ref().map_or("everything".into(), |refs| counted(refs.len(), "manifest"));
    match transfer {
        Transfer::BackTo(release) => {
            let request = Rollback { release, refs };
            let label = format!("Roll back {what} to release {release}");
            submit_change_button(label, Box::new(move || requests::roll_back(&here.id(), &request)))
        }
        Transfer::OnTo(name) => {
            let label = format!("Promote {what} to {name}");
            let to = EnvironmentId { name, ..here.id() };
            let request = Promotion { from: here.id().name, refs };
            submit_change_button(label, Box::new(move || requests::promote(&to, &request)))
        }
    }
}
