use std::collections::BTreeSet;

use leptos::prelude::*;
use manifests::snapshot::{ListedWindow, LiveSeason, Snapshot};
use manifests::{Kind, counted};
use serde::Deserialize;
use serde_json::Value;

use crate::ui::clock::{Time, use_clock};
use crate::ui::parts::Card;

/// The windows past this many are left to the JSON.
const SHOWN: usize = 50;

#[component]
pub fn SnapshotCards(json: Value) -> impl IntoView {
    let summary = Snapshot::deserialize(&json).ok().map(|snapshot| {
        view! { <LiveCard snapshot=snapshot.clone() /> <WindowsCard snapshot /> }
    });
    view! {
        {summary}
        <details class="card">
            <summary>"The snapshot as JSON"</summary>
            <pre>{format!("{json:#}")}</pre>
        </details>
    }
}

#[component]
fn LiveCard(snapshot: Snapshot) -> impl IntoView {
    let named = |kind: Kind, id: &str| name(&snapshot, &format!("{kind}/{id}"));
    let season = snapshot.live.season.as_ref().map(|season| {
        let LiveSeason { id, phase, day, balance_patch_day } = season;
        let day = day.map(|day| format!(", day {day}")).unwrap_or_default();
        let patch = if *balance_patch_day { ", balance patch day" } else { "" };
        format!("{} · {phase}{day}{patch}", named(Kind::Season, id))
    });
    let theme = snapshot.live.theme.as_ref().map(|id| named(Kind::Theme, id));
    let names = |refs: &BTreeSet<String>| {
        let names: Vec<_> = refs.iter().map(|reference| name(&snapshot, reference)).collect();
        (!names.is_empty()).then(|| names.join("\n"))
    };
    let rows = [
        ("Season", season),
        ("Theme", theme),
        ("Active for everyone", names(&snapshot.live.active)),
        ("Active for some players", names(&snapshot.live.conditional)),
    ];
    let row = |(label, value): (&'static str, Option<String>)| {
        let none = value.is_none();
        let value = value.unwrap_or_else(|| "None".into());
        view! { <tr><th scope="row">{label}</th><td class:muted=none>{value}</td></tr> }
    };
    let Snapshot { release, log_position, valid_from, valid_until, .. } = snapshot;
    view! {
        <Card title="Live">
            <table class="fields"><tbody>{rows.map(row)}</tbody></table>
            <p class="muted small">
                {format!("Release {release}, log position {log_position}. It holds from ")}
                <Time at=valid_from /> " to " <Time at=valid_until /> "."
            </p>
        </Card>
    }
}

#[component]
fn WindowsCard(snapshot: Snapshot) -> impl IntoView {
    let clock = use_clock();
    let row = |listed: &ListedWindow| {
        let (name, extent) = (name(&snapshot, &listed.reference), listed.window.extent);
        view! { <tr><td>{name}</td><td>{move || clock.wall().tell_extent(&extent)}</td></tr> }
    };
    let rows: Vec<_> = snapshot.windows.iter().take(SHOWN).map(row).collect();
    let (count, horizon) = (snapshot.windows.len(), snapshot.horizon);
    let cut = (count > SHOWN).then(|| format!(" The first {SHOWN} are shown."));
    view! {
        <Card title="Windows">
            <p class="muted">
                {format!("Game servers hold {}, up to ", counted(count, "window"))}
                <Time at=horizon /> ", and switch on time even if Almanac is unreachable." {cut}
            </p>
            <table class="windows"><tbody>{rows}</tbody></table>
        </Card>
    }
}

fn name(snapshot: &Snapshot, reference: &str) -> String {
    let manifest = snapshot.manifests.get(reference);
    manifest.and_then(|manifest| manifest["name"].as_str()).unwrap_or(reference).into()
}
