use events::{Actor, UserId};
use leptos::prelude::*;
use manifests::counted;
use projections::api::{ChangeState, ChangeSummary};

use crate::ui::parts::{Badge, Card, Tone};
use crate::ui::session::use_staff;

#[component]
pub fn Approvals(summary: ChangeSummary) -> impl IntoView {
    let staff = use_staff();
    let ChangeSummary {
        approvals, approvals_needed, sign_offs, digest, state, environment, ..
    } = summary;
    if approvals_needed == 0 {
        let text = format!("Changes to {environment} need none.");
        return view! { <Card title="Approvals"><p class="muted">{text}</p></Card> }.into_any();
    }
    let awaited: Vec<_> =
        sign_offs.iter().filter(|it| it.by.is_none()).map(|it| it.capacity).collect();
    let missing = usize::from(approvals_needed).saturating_sub(approvals.len() + awaited.len());
    let needed = usize::from(approvals_needed).max(approvals.len() + awaited.len());
    let title = format!("Approvals: {} of {needed}", approvals.len());
    let sign_off = |capacity| {
        let text = format!(" A sign-off for {capacity}");
        view! { <p><Badge tone=Tone::Caution text="waiting" /> {text}</p> }
    };
    let approval = move |user: UserId| {
        let name = move || staff.name(Actor::User(user));
        let capacity = sign_offs.iter().find(|it| it.by == Some(user)).map(|it| it.capacity);
        let capacity = capacity.map(|capacity| format!(", for {capacity}"));
        view! { <p><Badge tone=Tone::Good text="approved" /> " " {name} {capacity}</p> }
    };
    let waiting = (state.is_open() && missing > 0).then(|| {
        let once = if state == ChangeState::Draft { ", once it is submitted" } else { "" };
        let text = format!(" {} who did not write it{once}", counted(missing, "approver"));
        view! { <p><Badge tone=Tone::Caution text="waiting" /> {text}</p> }
    });
    view! {
        <Card title>
            {approvals.into_iter().map(approval).collect_view()}
            {state.is_open().then(|| awaited.into_iter().map(sign_off).collect_view())}
            {waiting}
            <p class="muted small">
                "For content " <code title=digest.to_string()>{digest.short()}</code> "."
                {state.is_open().then_some(" Any edit voids them.")}
            </p>
        </Card>
    }
    .into_any()
}
