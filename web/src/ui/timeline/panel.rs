use chrono::NaiveDateTime;
use leptos::prelude::*;
use manifests::{Extent, Kind, Manifest, Phase};
use projections::api::{Problem, TimelineWindow};

use crate::address::Address;
use crate::changes::sentence;
use crate::time::{standing, stretch};
use crate::ui::api::{self, Remote};
use crate::ui::clock::{use_clock, wall_clock};
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Badge, Loaded, Tone};

/// With the user's own, a zone for each of the regions that most players are in.
const ZONES: [&str; 4] = ["America/Los_Angeles", "UTC", "Europe/Berlin", "Asia/Tokyo"];

#[component]
pub fn WindowPanel(listed: TimelineWindow, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (here, clock) = (use_here(), use_clock());
    let about = Remote::new({
        let listed = listed.clone();
        move || about(here.id(), listed.clone())
    });
    let TimelineWindow { reference, name, change, window, .. } = listed;
    let (extent, phases) = (window.extent, window.phases.clone());
    let badge = move || {
        let (tone, text) = match change {
            Some(_) => (Tone::Caution, "not published".into()),
            None if extent.contains(clock.now()) => (Tone::Good, standing(&window, clock.now())),
            None => (Tone::Info, standing(&window, clock.now())),
        };
        view! { <Badge tone text /> }
    };
    let phase = move |Phase { name, extent }| {
        let told = move || sentence(&format!("{name}: {}", clock.wall().tell_extent(&extent)));
        view! { <p class="muted small">{told}</p> }
    };
    let (address, label) = match change {
        Some(change) => (Address::Change(change), format!("Review change {change}")),
        None => (Address::Manifest(reference.clone()), "Details and history".into()),
    };
    let edit = (change.is_none() && reference.kind == Kind::Event).then(|| {
        let to = Address::Edit(reference.clone());
        view! { <EditorLink to label="Edit" primary=true /> }
    });
    view! {
        <section class="card window-panel" aria-label="Selected window">
            <header>
                <h2>{name}</h2>
                <button class="quiet" aria-label="Close" on:click=move |_| on_close.run(())>
                    "×"
                </button>
            </header>
            <p>{badge} " " <code class="muted">{reference.to_string()}</code></p>
            <Loaded remote=about let:about>
                <p>{about.when.as_deref().map(sentence)}</p>
                <p class="muted excerpt">{about.description}</p>
            </Loaded>
            <Times extent />
            {phases.into_iter().map(phase).collect_view()}
            <div class="buttons">{edit} <a class="button" href=here.link(&address)>{label}</a></div>
        </section>
    }
}

#[component]
fn Times(extent: Extent) -> impl IntoView {
    let clock = use_clock();
    let row = |zone: String, (start, end): (NaiveDateTime, Option<NaiveDateTime>)| {
        let told = |civil: NaiveDateTime| civil.format("%-d %b %H:%M").to_string();
        let end = end.map_or_else(|| "never".into(), told);
        view! { <tr><th scope="row">{zone}</th><td>{told(start)}</td><td>{end}</td></tr> }
    };
    let rows = move || {
        let own = clock.wall();
        if extent.is_local() {
            return vec![row("Local time".into(), own.edges(&extent))];
        }
        let others = ZONES.iter().filter_map(|it| it.parse().ok()).filter(|it| *it != own.zone);
        let clocks = [own.clone()].into_iter().chain(others.map(wall_clock));
        clocks.map(|clock| row(clock.zone.city(), clock.edges(&extent))).collect()
    };
    let worldwide = move || {
        let own = clock.wall();
        let span = stretch(own.civil(extent.start), extent.end.map(|end| own.civil(end)));
        format!("Each player gets it by their own clock. Worldwide: {span} {}.", own.zone.city())
    };
    view! {
        <table class="times">
            <thead><tr><th>"Zone"</th><th>"Starts"</th><th>"Ends"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
        {extent.is_local().then(|| view! { <p class="muted small">{worldwide}</p> })}
    }
}

#[derive(Clone, PartialEq)]
struct About {
    when: Option<String>,
    description: Option<String>,
}

/// From the manifest that makes this window: the published one, or a change's version of it.
async fn about(
    environment: events::EnvironmentId,
    listed: TimelineWindow,
) -> Result<About, Problem> {
    let proposed = match listed.change {
        Some(change) => api::change(change).await?.put,
        None => Vec::new(),
    };
    let in_words = |it: &Manifest| it.schedule.as_ref().map(|schedule| schedule.in_words());
    let (when, manifest) = match proposed.into_iter().find(|it| it.reference == listed.reference) {
        Some(manifest) => (in_words(&manifest), manifest),
        None => {
            let published = api::manifest(&environment, &listed.reference).await?;
            (Some(published.when), published.manifest)
        }
    };
    Ok(About { when, description: manifest.description.clone() })
}
