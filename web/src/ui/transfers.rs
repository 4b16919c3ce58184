//! The buttons that roll back or promote. Each opens a change, submits it, and goes to its review.

use api::{ChangeSummary, EnvironmentView, Promotion, Rollback};
use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use manifests::Ref;

use super::frame::use_here;
use super::parts::{Form, use_go};
use super::requests::{self, Call, Submission};
use crate::address::Address;

/// Returns everything to a release, or with `only`, one manifest.
#[component]
pub fn RollbackButton(release: u32, #[prop(optional)] only: Option<Ref>) -> impl IntoView {
    let here = use_here();
    let label = if only.is_some() { "Restore this version" } else { "Roll back to this" };
    let request = Rollback { release, refs: only.map(|reference| vec![reference]) };
    submit_change_button(label.into(), Box::new(move || requests::roll_back(&here.id(), &request)))
}

/// A button for each later environment, which promotes everything, or with `only`, one manifest.
#[component]
pub fn PromoteButtons(#[prop(optional)] only: Option<Ref>) -> impl IntoView {
    let here = use_here();
    let all = untrack(|| here.game()).into_iter().flat_map(|game| game.environments);
    let later = all.skip_while(|environment| environment.id != here.id().name).skip(1);
    let button = |EnvironmentView { id, .. }| {
        let request =
            Promotion { from: here.id().name, refs: only.clone().map(|reference| vec![reference]) };
        let to = EnvironmentId { name: id, ..here.id() };
        submit_change_button(
            format!("Promote to {}", to.name),
            Box::new(move || requests::promote(&to, &request)),
        )
    };
    later.map(button).collect_view()
}

pub fn submit_change_button(
    label: String,
    open: Box<dyn Fn() -> Call<ChangeSummary> + Send + Sync>,
) -> AnyView {
    let here = use_here();
    let go = use_go();
    let submission = Submission::new();
    let review = move |change: ChangeSummary| {
        go.run(Address::Change(change.id).within(&change.environment_id()));
    };
    let send = move || {
        let opening = open();
        // A change with errors cannot be submitted. It stays a draft, and its review shows them.
        let submitted = async move {
            let opened = opening.await?;
            Ok(requests::submit(opened.id).await.unwrap_or(opened))
        };
        submission.send(submitted, review);
    };
    let obstacle = Memo::new(move |_| here.missing_role(Permission::Edit));
    view! {
        <Form submission on_submit=send>
            <div><button disabled=move || obstacle.read().is_some() title=obstacle>{label}</button></div>
        </Form>
    }
    .into_any()
}

/// Says why the rollback and promote buttons are disabled, since a tooltip cannot be read without a
/// pointer.
#[component]
pub fn TransferObstacle() -> impl IntoView {
    let here = use_here();
    move || {
        let reason = here.missing_role(Permission::Edit)?;
        let message = format!("Rolling back or promoting writes a change for review. {reason}");
        Some(view! { <p class="muted">{message}</p> })
    }
}
