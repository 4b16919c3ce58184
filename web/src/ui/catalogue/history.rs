use std::collections::BTreeSet;

use api::ManifestVersion;
use leptos::prelude::*;

use super::Names;
use crate::address::Address;
use crate::changes::{Effect, Section, sections};
use crate::ui::changes::{EffectBadge, Fields};
use crate::ui::clock::Time;
use crate::ui::frame::use_here;
use crate::ui::parts::Card;
use crate::ui::session::use_staff;
use crate::ui::transfers::RollbackButton;

/// Each release that touched a manifest, with what it changed.
#[component]
pub fn History(history: Vec<ManifestVersion>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let described =
        |version: &ManifestVersion| sections(&version.diff, version.manifest.as_slice()).pop();
    let described: Vec<_> = history.iter().map(described).collect();
    let edits = described.iter().flatten().filter(|section| section.effect == Effect::Edited);
    let mentioned: BTreeSet<_> = edits.flat_map(Section::references).cloned().collect();
    let names = Names::load(false, move || mentioned.clone());
    let latest = history.first().map(|version| version.release);
    let item = move |(version, section): (ManifestVersion, Option<Section>)| {
        let badge = section.as_ref().map(|section| view! { <EffectBadge effect=section.effect /> });
        let edits = section.filter(|section| section.effect == Effect::Edited);
        let past = version.manifest.as_ref().filter(|_| Some(version.release) != latest);
        let restore = past.map(
            |manifest| view! { <RollbackButton release=version.release only=manifest.reference.clone() /> },
        );
        let change = here.link(&Address::Change(version.change));
        view! {
            <li>
                <p>
                    {badge} " " <a href=change>{format!("Release {}", version.release)}</a>
                    <span class="muted">
                        " · by " {move || staff.name(version.published_by)} " · "
                        <Time at=version.published_at />
                    </span>
                </p>
                {edits.map(|section| view! { <Fields section names /> })}
                {restore}
            </li>
        }
    };
    let none = history.is_empty().then(|| view! { <p class="muted">"No release has it yet."</p> });
    let items = history.into_iter().zip(described).map(item).collect_view();
    view! { <Card title="History">{none} <ol class="ruled">{items}</ol></Card> }
}
