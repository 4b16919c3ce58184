use std::collections::BTreeSet;

use api::{ManifestVersion, ManifestView, Problem};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::schedule::Schedule;
use manifests::{Kind, Manifest, Ref};

use super::actions::Actions;
use super::classes::Classes;
use super::goal::GoalCard;
use super::history::History;
use super::names::look_up;
use super::overrides::Overrides;
use super::relations::{NextWindows, UsedBy};
use super::targeting::{Reach, without_reach};
use super::{Names, StatusBadge};
use crate::address::Address;
use crate::changes::Section;
use crate::groups::Group;
use crate::ui::changes::Fields;
use crate::ui::experiments::{ContentOutcomes, ExperimentOverview};
use crate::ui::frame::{use_draft, use_here};
use crate::ui::loot::OddsCard;
use crate::ui::parts::{Badge, Card, Heading, Loaded, NotFound, Ready, Tone, keyed_by_param};
use crate::ui::passes::ClaimPeriods;
use crate::ui::requests::{self, Remote};
use crate::ui::stops::{StopNotice, load_stops};
use crate::ui::switches::SwitchPanel;
use crate::ui::targeting::RolloutCard;
use crate::ui::transfers::PromoteButtons;

/// The versions of a manifest. It may be published, in the user's draft, both, or only in past
/// releases.
#[derive(Clone, PartialEq)]
struct Versions {
    published: Option<ManifestView>,
    /// The manifest as the user's draft would leave it.
    drafted: Option<ManifestView>,
    history: Vec<ManifestVersion>,
}

impl Versions {
    async fn read(
        environment: EnvironmentId,
        reference: Ref,
        draft: Option<ChangeId>,
    ) -> Result<Self, Problem> {
        let find = |change| look_up(environment.clone(), [reference.clone()].into(), change);
        let published = find(None).await?.remove(&reference);
        let drafted = match draft {
            Some(_) => find(draft).await?.remove(&reference),
            None => published.clone(),
        };
        let history = match (&published, &drafted) {
            (None, Some(_)) => Vec::new(),
            _ => match requests::history(&environment, &reference).all().await {
                Err(Problem { status: 404, .. }) => Vec::new(),
                history => history?,
            },
        };
        Ok(Self { published, drafted, history })
    }

    fn latest(&self) -> Option<Manifest> {
        let current = self.drafted.as_ref().or(self.published.as_ref());
        let past = || self.history.iter().find_map(|version| version.manifest.clone());
        current.map(|view| view.manifest.clone()).or_else(past)
    }
}

#[component]
pub fn ManifestPage() -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let page = move |reference: Ref| {
        let remote = Remote::new(move || Versions::read(here.id(), reference.clone(), draft.id()));
        let children = |versions: Versions| match versions.latest() {
            Some(manifest) => view! { <Page manifest versions /> }.into_any(),
            None => view! { <NotFound /> }.into_any(),
        };
        view! { <Loaded remote children /> }
    };
    view! { <Ready remote=draft.remote children=move |_| keyed_by_param(&["kind", "id"], page) /> }
}

#[component]
fn Page(manifest: Manifest, versions: Versions) -> impl IntoView {
    let here = use_here();
    let stops = load_stops();
    let Versions { published, drafted, history } = versions;
    let reference = manifest.reference.clone();
    let section = Section::whole(&reference, &without_reach(&manifest));
    let mentioned: BTreeSet<Ref> = section.references().cloned().collect();
    let names = Names::load(true, move || mentioned.clone());
    let is_drafted = drafted.as_ref().is_some_and(|view| view.change.is_some());
    let (title, notice) = match (&published, &drafted) {
        (None, None) => {
            ("As it last was", Some("This has been removed. Game servers no longer get it."))
        }
        (None, Some(_)) => {
            ("In your draft", Some("Only your draft has this. It is not published yet."))
        }
        (Some(_), None) => ("As published", Some("Your draft removes this.")),
        _ if is_drafted => (
            "In your draft",
            Some("Your draft edits this. Game servers still get the published version."),
        ),
        _ => ("As published", None),
    };
    let status = published.as_ref().map(|view| view.status);
    let group = Group::of(reference.kind);
    let label = reference.kind.label();
    let id = reference.to_string();
    let aside = move || {
        view! {
            {status.map(|status| view! { <StatusBadge status /> })}
            {is_drafted.then(|| view! { <Badge tone=Tone::Caution text="in your draft" /> })}
            <span class="muted">{label} " · " <code>{id.clone()}</code></span>
        }
    };
    let is_published = published.is_some();
    let was_released = !history.is_empty();
    let experiment = view! { <ExperimentOverview manifest=manifest.clone() was_released /> };
    let has_progress = is_published && reference.kind == Kind::Goal;
    let progress = has_progress.then(|| view! { <GoalCard id=reference.id.clone() /> });
    let is_kept = drafted.is_some();
    let schedule = published.as_ref().and_then(|view| view.manifest.schedule.as_ref());
    let switch = schedule
        .is_some_and(Schedule::is_on_demand)
        .then(|| view! { <SwitchPanel reference=reference.clone() /> });
    let promote = is_published.then(|| view! { <PromoteButtons only=reference.clone() /> });
    let list = if group == Group::EVERYTHING { Address::Catalogue } else { Address::Browse(group) };
    let has_odds = reference.kind == Kind::LootTable;
    let odds = has_odds.then(|| view! { <OddsCard manifest=manifest.clone() /> });
    let reach = view! { <Reach manifest=manifest.clone() /> };
    let rollout = manifest.audience.rollout.clone().filter(|_| is_published || is_kept);
    let rollout = rollout.map(|rollout| view! { <RolloutCard rollout is_drafted /> });
    let is_segment = reference.kind == Kind::Segment;
    let has_classes = is_published && reference.kind == Kind::ConfigType;
    let classes = has_classes.then(|| view! { <Classes /> });
    let is_told = is_segment && section.rows.is_empty();
    let fields = (!is_told).then(|| view! { <Card title><Fields section names /></Card> });
    view! {
        <a class="back" href=here.link(&list)>{group.title}</a>
        <Heading title=manifest.name.clone() aside>
            {promote}
            <Actions manifest=manifest.clone() stops is_published is_kept is_drafted />
        </Heading>
        <StopNotice reference=reference.clone() stops />
        {switch}
        {notice.map(|text| view! { <p class="notice info">{text}</p> })}
        <div class="columns">
            <div class="stack">
                {experiment}
                {progress}
                {reach}
                {odds}
                {fields}
                <Overrides reference=reference.clone() />
                <ContentOutcomes reference=reference.clone() was_released />
                <History history />
            </div>
            <div class="stack">
                {rollout}
                <ClaimPeriods reference=reference.clone() />
                {classes}
                {drafted.or(published).filter(|_| !is_segment).map(|listed| view! { <NextWindows listed /> })}
                <UsedBy reference />
            </div>
        </div>
    }
}
