//! Until when players can claim what a pass or a ladder owes them.

use api::{ChangeView, ClaimPeriod};
use leptos::prelude::*;
use manifests::{Kind, Ref, counted};

use crate::ui::clock::Time;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::Card;
use crate::ui::requests::{self, Remote};

/// The claim periods of a pass or a ladder, as the user's draft would leave them.
#[component]
pub fn ClaimPeriods(reference: Ref) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    matches!(reference.kind, Kind::BattlePass | Kind::Ladder).then(|| {
        let remote = Remote::new(move || {
            requests::claims(&here.id(), Some(reference.clone()), draft.id()).all()
        });
        view! { <Periods remote /> }
    })
}

/// The claim periods that an open change sets or moves. A default is in no manifest, and so in no diff.
#[component]
pub fn ClaimPeriodsOfChange(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let periods = move || {
        let remote = Remote::new(move || requests::claims(&here.id(), None, Some(id)).all());
        view! { <Periods remote /> }
    };
    let is_open = Memo::new(move |_| change.read().summary.state.is_open());
    move || is_open.get().then(periods)
}

#[component]
fn Periods(remote: Remote<Vec<ClaimPeriod>>) -> impl IntoView {
    move || {
        let periods = remote.get().filter(|periods| !periods.is_empty())?;
        let lines = periods.into_iter().map(line).collect_view();
        Some(view! { <Card title="Claim period">{lines}</Card> })
    }
}

fn line(period: ClaimPeriod) -> impl IntoView {
    let ClaimPeriod { name, season_name, days, is_default, until, .. } = period;
    let default = if is_default { ", which is the default" } else { "" };
    let opening = format!(
        "Players can claim the rewards of {name} for {} after {season_name}{default}, until ",
        counted(days, "day")
    );
    view! { <p>{opening} <Time at=until /> "."</p> }
}
