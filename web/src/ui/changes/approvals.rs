use api::{ChangeState, ChangeSummary, UserView};
use events::access::Permission;
use events::{Actor, UserId};
use leptos::prelude::*;
use manifests::{counted, listed};

use crate::ui::parts::{Badge, Card, Tone};
use crate::ui::session::use_staff;

/// The most possible approvers to list by name.
const NAMED: usize = 5;

/// The card of approvals. It is a function and not a component, so that its caller draws it again
/// when the list of people arrives.
pub fn approvals(summary: ChangeSummary) -> AnyView {
    let staff = use_staff();
    let home = summary.environment_id();
    let ChangeSummary {
        approvals,
        approvals_needed,
        sign_offs,
        digest,
        state,
        environment,
        authors,
        ..
    } = summary;
    if approvals_needed == 0 {
        let text = format!("Changes to {environment} need none.");
        return view! { <Card title="Approvals"><p class="muted">{text}</p></Card> }.into_any();
    }
    let awaited: Vec<_> = sign_offs
        .iter()
        .filter(|sign_off| sign_off.by.is_none())
        .map(|sign_off| sign_off.capacity)
        .collect();
    let missing = usize::from(approvals_needed).saturating_sub(approvals.len() + awaited.len());
    let needed = usize::from(approvals_needed).max(approvals.len() + awaited.len());
    let title = format!("Approvals: {} of {needed}", approvals.len());
    let signed: Vec<_> = sign_offs.iter().filter_map(|sign_off| sign_off.by).collect();
    let able = |can: &dyn Fn(&UserView) -> bool| {
        let people = staff
            .people
            .get()?
            .into_iter()
            .filter(|person| !person.invited && !authors.contains(&person.id) && can(person));
        let names: Vec<_> = people.map(|person| person.name).collect();
        let text = match names.len() {
            0 => "Nobody can give it yet; ask an administrator.".into(),
            1..=NAMED => format!("From {}.", listed(names, "or")),
            all => {
                format!("From {}, or {}.", names[..NAMED].join(", "), counted(all - NAMED, "other"))
            }
        };
        Some(view! { <span class="able muted small">{text}</span> })
    };
    let sign_off = |capacity| {
        let text = format!(" A sign-off for {capacity}");
        let who = able(&|person| {
            person.grants_with_lapsed().hold(capacity, &home) && !signed.contains(&person.id)
        });
        view! { <p><Badge tone=Tone::Caution text="waiting" /> {text} {who}</p> }
    };
    let approval = move |user: UserId| {
        let name = move || staff.name(Actor::User(user));
        let capacity = sign_offs
            .iter()
            .find(|sign_off| sign_off.by == Some(user))
            .map(|sign_off| sign_off.capacity);
        let capacity = capacity.map(|capacity| format!(", for {capacity}"));
        view! { <p><Badge tone=Tone::Good text="approved" /> " " {name} {capacity}</p> }
    };
    let waiting = (state.is_open() && missing > 0).then(|| {
        let once = if state == ChangeState::Draft { ", once it is submitted" } else { "" };
        let text = format!(" {} who did not write it{once}", counted(missing, "approver"));
        let who = able(&|person| {
            person.grants_with_lapsed().allow_in(Permission::Review, &home)
                && !approvals.contains(&person.id)
        });
        view! { <p><Badge tone=Tone::Caution text="waiting" /> {text} {who}</p> }
    });
    let awaited = state.is_open().then(|| awaited.into_iter().map(sign_off).collect_view());
    view! {
        <Card title>
            {approvals.into_iter().map(approval).collect_view()}
            {awaited}
            {waiting}
            <p class="muted small">
                "For content " <code title=digest.to_string()>{digest.short()}</code> "."
                {state.is_open().then_some(" Any edit voids them.")}
            </p>
        </Card>
    }
    .into_any()
}
