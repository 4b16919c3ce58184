use api::{ChangeState, ChangeSummary, Narrowing};
use chrono::TimeDelta;
use leptos::prelude::*;
use manifests::counted;

use crate::address::Address;
use crate::overview::{PendingAction, pending_action};
use crate::ui::clock::{Ago, now};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, Tone};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// How long a rejected change stays in the list. It is closed, but its authors must still hear of
/// it.
const REJECTION_SHOWN_FOR: TimeDelta = TimeDelta::days(7);
const REJECTIONS_READ: usize = 20;

#[component]
pub fn Waiting(open: Remote<Vec<ChangeSummary>>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let rejected = Remote::new(move || {
        let own = Narrowing { by: Some(staff.user.read_untracked().id), q: None };
        requests::search_changes(&here.id(), None, Some(ChangeState::Rejected), &own)
            .first(REJECTIONS_READ)
    });
    let item = move |(action, change): (PendingAction, ChangeSummary)| {
        let (tone, text) = match action {
            _ if change.state == ChangeState::Rejected => (Tone::Danger, "rejected"),
            PendingAction::Revise => (Tone::Danger, "changes requested"),
            PendingAction::Approve => (Tone::Caution, "to approve"),
            PendingAction::Publish => (Tone::Info, "to publish"),
            PendingAction::Finish => (Tone::Plain, "your draft"),
        };
        let comment = change.returned.clone().and_then(|returned| {
            let text = format!("{}: “{}”", staff.name(returned.by), returned.comment?);
            Some(view! { <p>{text}</p> })
        });
        let about =
            format!("{} by {}, ", counted(change.manifests, "edit"), staff.names(&change.authors));
        view! {
            <li>
                <Badge tone text />
                <div>
                    <a class="name" href=here.link(&Address::Change(change.id))>{change.title}</a>
                    {comment}
                    <p class="muted small">{about} <Ago at=change.updated_at /></p>
                </div>
            </li>
        }
    };
    let list = move |open: Vec<ChangeSummary>| {
        let all = open.len();
        let mine = open
            .into_iter()
            .filter_map(|change| Some((pending_action(&change, &staff.user.read())?, change)));
        let mut mine: Vec<_> = mine.collect();
        let others = (all > mine.len()).then(|| {
            let text = format!("{} with colleagues", counted(all - mine.len(), "open change"));
            view! { <p><a href=here.link(&Address::Changes) + "?state=open">{text}</a></p> }
        });
        let rejected = rejected.get().into_iter().flat_map(|page| page.items);
        let recent = rejected.filter(|change| now() - change.updated_at < REJECTION_SHOWN_FOR);
        mine.extend(recent.map(|change| (PendingAction::Revise, change)));
        mine.sort_by_key(|(action, _)| *action);
        let none = mine.is_empty().then_some("Nothing waits for you.");
        view! {
            <ul class="items">{mine.into_iter().map(item).collect_view()}</ul>
            {none.map(|text| view! { <p class="muted">{text}</p> })}
            {others}
        }
    };
    view! { <Card title="Waiting for you"><Loaded remote=open children=list /></Card> }
}
