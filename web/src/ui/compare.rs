//! Two releases or two environments side by side, and the way to carry a part of one to the other.

use std::collections::BTreeSet;

use events::EnvironmentId;
use leptos::prelude::*;
use manifests::{Id, Ref, counted};
use projections::api::{Comparison, Promotion, Rollback, Sides};

use super::api::{self, Remote};
use super::catalogue::Names;
use super::changes::Fields;
use super::frame::use_here;
use super::parts::{Badge, Binding, Empty, Filters, Heading, Loaded, Select, Tick, Tone};
use super::transfers::opener;
use crate::changes::{Effect, Section, sections};

/// A first release may hold thousands of manifests. They are drawn this many at a time.
const AT_A_TIME: usize = 40;

#[component]
pub fn ComparePage() -> impl IntoView {
    let here = use_here();
    let [base, base_release, release] = ["base", "baseRelease", "release"].map(Filters::bind);
    let environments =
        Memo::new(move |_| here.game().map(|it| it.environments).unwrap_or_default());
    let base_id = move || base.get.read().parse().unwrap_or_else(|_| here.id().name);
    let remote = Remote::new(move || {
        let number = |it: Binding| it.get.read().parse().ok();
        api::compare(
            &here.id(),
            &Sides {
                release: number(release),
                base: Some(base_id()),
                base_release: number(base_release),
            },
        )
    });
    let releases = move |value: Binding, of: Id| {
        let latest = environments.read().iter().find(|it| it.id == of).map_or(0, |it| it.release);
        let earlier = (0..latest).rev().map(|it| (it.to_string(), format!("Release {it}")));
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
            .map(|it| chosen_base.option(it.id.to_string(), it.id.to_string()))
            .collect_view()
    };
    view! {
        <Heading title="Compare" />
        <div class="card sides">
            <Select label="Before" value=chosen_base>{bases}</Select>
            <Select label="Its release" value=base_release>{move || releases(base_release, base_id())}</Select>
            <Select label="After: this environment’s release" value=release>{move || releases(release, here.id().name)}</Select>
        </div>
        <Loaded remote let:comparison><Differences comparison /></Loaded>
    }
}

#[component]
fn Differences(comparison: Comparison) -> impl IntoView {
    let here = use_here();
    let all = sections(&comparison.diff, &comparison.put);
    if all.is_empty() {
        return view! { <Empty title="They are the same">"Choose another release or environment."</Empty> }.into_any();
    }
    let (count, shown) = (all.len(), RwSignal::new(AT_A_TIME));
    let all = StoredValue::new(all);
    let in_view =
        move || all.with_value(|all| all.iter().take(shown.get()).cloned().collect::<Vec<_>>());
    let names = Names::load(false, move || {
        in_view().iter().flat_map(Section::references).cloned().collect()
    });
    let ticked = RwSignal::<BTreeSet<Ref>>::default();

    // Only the present can be promoted or rolled back from.
    let Comparison { release, base, base_release, .. } = comparison;
    let latest = |id: &Id| {
        untrack(|| here.game())?
            .environments
            .into_iter()
            .find(|it| it.id == *id)
            .map(|it| it.release)
    };
    let is_rollback = base == here.id().name;
    let can_act = latest(&here.id().name) == Some(release)
        && (is_rollback || latest(&base) == Some(base_release));
    let sides = StoredValue::new(match is_rollback {
        true => [base_release, release].map(|it| format!("only in release {it}")),
        false => [&base, &here.id().name].map(|it| format!("only in {it}")),
    });
    let side = move |effect| match effect {
        Effect::Removed => sides.read_value()[0].clone(),
        Effect::New => sides.read_value()[1].clone(),
        Effect::Edited => "differs".into(),
    };
    let action = move || {
        let refs = Some(Vec::from_iter(ticked.get())).filter(|refs| !refs.is_empty());
        let what =
            refs.as_ref().map_or("everything".into(), |refs| counted(refs.len(), "manifest"));
        if is_rollback {
            let request = Rollback { release: base_release, refs };
            opener(
                format!("Roll back {what} to release {base_release}"),
                Box::new(move || api::roll_back(&here.id(), &request)),
            )
        } else {
            let (to, request) = (
                EnvironmentId { name: base.clone(), ..here.id() },
                Promotion { from: here.id().name, refs },
            );
            opener(
                format!("Promote {what} to {base}"),
                Box::new(move || api::promote(&to, &request)),
            )
        }
    };
    let card = move |section: Section| {
        let Section { reference, name, effect, .. } = section.clone();
        let (title, own) = (format!(" {} · {name}", reference.kind.label()), reference.clone());
        let checked = Signal::derive(move || ticked.read().contains(&own));
        let label = reference.to_string();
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
                    {can_act.then(|| view! { <Tick label checked on_change /> })}
                </header>
                <Fields section names />
            </section>
        }
    };
    let more = move || {
        let show = move |_| *shown.write() += AT_A_TIME;
        (count > shown.get())
            .then(|| view! { <button class="more" on:click=show>"Show more"</button> })
    };
    let hint = match (can_act, is_rollback) {
        (false, _) => "",
        (true, true) => " Tick some to take only those.",
        (true, false) => " Tick some to take only those. A promotion removes only what is ticked.",
    };
    view! {
        <div class="heading">
            <p>{format!("They differ in {}.{hint}", counted(count, "manifest"))}</p>
            {can_act.then_some(action)}
        </div>
        {move || in_view().into_iter().map(card).collect_view()}
        {more}
    }
    .into_any()
}
