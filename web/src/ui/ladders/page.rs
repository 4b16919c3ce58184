use api::{LadderView, ManifestView, Reading};
use leptos::prelude::*;
use manifests::kinds::Ladder;
use manifests::{Id, Kind};
use projections::ladders::chart::Distribution;
use projections::ladders::words;

use super::charts::{HistogramChart, MovementChart};
use super::posting::HowToPost;
use super::ranks::RankTable;
use crate::address::Address;
use crate::ui::clock::Time;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Heading, Loaded, keyed_by_param, query};
use crate::ui::requests::{self, Remote};

#[component]
pub fn LadderPage() -> impl IntoView {
    let here = use_here();
    keyed_by_param(&["ladder"], move |id: Id| {
        let (season, set_season) = query::<Id>("season");
        let seasons =
            Remote::new(move || requests::manifests(&here.id(), Some(Kind::Season)).all());
        let remote = Remote::new(move || {
            let ladder = requests::ladder(&here.id(), &id, season.get());
            let readings = requests::readings(&here.id(), &id, season.get()).all();
            async move { Ok((ladder.await?, readings.await?)) }
        });
        let page = move |(ladder, newest_first): (LadderView, Vec<Reading>)| {
            let shown = ladder.season.clone();
            let name = ladder.manifest.name.clone();
            let has_seasons = shown.is_some();
            let options = move || {
                let option = |ManifestView { reference, manifest, .. }| {
                    let id = reference.id.to_string();
                    let name = manifest.name.clone();
                    let chosen = shown.as_ref() == Some(&reference.id);
                    view! { <option value=id prop:selected=chosen>{name}</option> }
                };
                seasons.get().into_iter().flatten().map(option).collect_view()
            };
            let choose = move |event| set_season.set(event_target_value(&event).parse().ok());
            let picker = has_seasons
                .then(|| view! { <select aria-label="Season" on:change=choose>{options}</select> });
            let manifest = here.link(&Address::Manifest(ladder.manifest.reference.clone()));
            let readings: Vec<_> = newest_first.into_iter().rev().collect();
            view! {
                <Heading title=name>{picker} <a class="button" href=manifest>"Manifest"</a></Heading>
                <Statistics view=ladder readings />
            }
        };
        view! { <Loaded remote children=page /> }
    })
}

/// A ladder's charts and tables for one season. `readings` go oldest first.
#[component]
fn Statistics(view: LadderView, readings: Vec<Reading>) -> impl IntoView {
    let LadderView { manifest, season, rewards, .. } = view;
    let ladder: &Ladder = manifest.spec_as()?;
    let ranks = ladder.all_ranks_in(season.as_ref());
    let distribution = match readings.last() {
        None => view! { <HowToPost ladder=manifest.reference.id.clone() season /> }.into_any(),
        Some(latest) => {
            let chart = Distribution::of(&ranks, &latest.buckets);
            view! {
                <section class="card">
                    <header>
                        <h2>"Players by rating"</h2>
                        <p class="muted">
                            {words::players(latest.players)} " · " <Time at=latest.taken_at />
                        </p>
                    </header>
                    <HistogramChart chart />
                </section>
            }
            .into_any()
        }
    };
    let movement = (readings.len() > 1).then(|| {
        let readings = readings.clone();
        view! { <Card title="Shares over the season"><MovementChart readings /></Card> }
    });
    let mut rules = words::rules(ladder);
    if rules.is_empty() {
        rules.push("Ratings do not decay, and are not reset between seasons.".into());
    }
    let rules = rules.into_iter().map(|rule| view! { <p>{rule}</p> }).collect_view();
    Some(view! {
        {distribution}
        <Card title="Ranks"><RankTable ranks rewards readings /></Card>
        {movement}
        <Card title="Decay and reset">{rules}</Card>
    })
}
