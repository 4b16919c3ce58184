use leptos::prelude::*;
use manifests::snapshot::{ListedWindow, LiveSeason, Snapshot};
use manifests::{Kind, counted};
use serde::Deserialize;

use super::time_machine::SnapshotView;
use crate::ui::clock::{Time, use_clock};
use crate::ui::parts::Card;

/// How many windows the table lists. The rest are only in the JSON.
const SHOWN: usize = 50;

#[component]
pub fn SnapshotCards(shown: SnapshotView) -> impl IntoView {
    let live_exports = shown.live_exports();
    let exports = shown.window_exports();
    let json = shown.snapshot;
    let summary = Snapshot::deserialize(&json).ok().map(|snapshot| {
        let live = view! { <LiveSummary snapshot=snapshot.clone() /> };
        view! { <Card title="Live">{live} {live_exports}</Card> <WindowsCard snapshot exports /> }
    });
    view! {
        {summary}
        <details class="card">
            <summary>"The snapshot as JSON"</summary>
            <pre tabindex="0">{format!("{json:#}")}</pre>
        </details>
    }
}

#[component]
pub fn LiveSummary(snapshot: Snapshot) -> impl IntoView {
    let named = |kind: Kind, id: &str| name(&snapshot, &format!("{kind}/{id}"));
    let season = snapshot.live.season.as_ref().map(|season| {
        let LiveSeason { id, phase, day, balance_patch_day } = season;
        let day = day.map(|day| format!(", day {day}")).unwrap_or_default();
        let patch = if *balance_patch_day { ", balance patch day" } else { "" };
        format!("{} · {phase}{day}{patch}", named(Kind::Season, id))
    });
    let theme = snapshot.live.theme.as_ref().map(|id| named(Kind::Theme, id));
    let of_kind = |kind: Kind| {
        let is_of_kind = |reference: &&String| reference.split('/').next() == Some(kind.name());
        let everyone = snapshot
            .live
            .active
            .iter()
            .filter(is_of_kind)
            .map(|reference| name(&snapshot, reference));
        let some = snapshot.live.conditional.iter().filter(is_of_kind);
        let some = some.map(|reference| format!("{} (some players)", name(&snapshot, reference)));
        (kind.plural(), everyone.chain(some).collect::<Vec<_>>())
    };
    let kinds = Kind::ALL.iter().filter(|kind| ![Kind::Season, Kind::Theme].contains(kind));
    let stopped =
        ("Stopped", snapshot.stopped.iter().map(|reference| name(&snapshot, reference)).collect());
    let rest = kinds.copied().map(of_kind).chain([stopped]).filter(|(_, names)| !names.is_empty());
    let leading = [("Season", season), ("Theme", theme)]
        .map(|(label, name)| (label, vec![name.unwrap_or_else(|| "None".into())]));
    let row = |(label, names): (&'static str, Vec<String>)| {
        view! { <tr><th scope="row">{label}</th><td>{names.join("\n")}</td></tr> }
    };
    let rows = leading.into_iter().chain(rest).map(row).collect_view();
    let Snapshot { release, valid_from, valid_until, .. } = snapshot;
    view! {
        <table class="on-air"><tbody>{rows}</tbody></table>
        <p class="muted small">
            {format!("Release {release}. This holds from ")}
            <Time at=valid_from /> " to " <Time at=valid_until /> "."
        </p>
    }
}

#[component]
fn WindowsCard(snapshot: Snapshot, exports: Option<AnyView>) -> impl IntoView {
    let clock = use_clock();
    let row = |listed: &ListedWindow| {
        let name = name(&snapshot, &listed.reference);
        let extent = listed.window.extent;
        view! { <tr><td>{name}</td><td>{move || clock.wall().format_extent(&extent)}</td></tr> }
    };
    let rows: Vec<_> = snapshot.windows.iter().take(SHOWN).map(row).collect();
    let count = snapshot.windows.len();
    let horizon = snapshot.horizon;
    let cut = (count > SHOWN).then(|| format!(" The first {SHOWN} are shown."));
    view! {
        <Card title="Windows">
            <p class="muted">
                {format!("Game servers hold {}, up to ", counted(count, "window"))}
                <Time at=horizon /> ", and switch on time even if Almanac is unreachable." {cut}
            </p>
            <table class="windows"><tbody>{rows}</tbody></table>
            {exports}
        </Card>
    }
}

fn name(snapshot: &Snapshot, reference: &str) -> String {
    let manifest = snapshot.manifests.get(reference);
    manifest.and_then(|manifest| manifest["name"].as_str()).unwrap_or(reference).into()
}
