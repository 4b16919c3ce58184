use api::{Approval, ChangeState, ChangeSummary, ChangeView};
use events::access::Permission;
use leptos::prelude::*;

use super::StateBadge;
use super::amend::RenameDialog;
use super::confirm::AbandonDialog;
use super::publish::PublishDialog;
use crate::address::Address;
use crate::changes::{OfferedStep, Step, offers};
use crate::ui::clock::Ago;
use crate::ui::frame::use_here;
use crate::ui::parts::{Heading, ProblemNotice};
use crate::ui::people::PreviewTokenDialog;
use crate::ui::requests::{self, Submission};
use crate::ui::session::use_staff;

/// The head of the review page: where the change stands, and what this person can do with it.
#[component]
pub fn Steps(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    // The digest that the user has seen. The page redraws by itself, and a button must not approve
    // content that nobody has looked at.
    let read = RwSignal::new(change.read_untracked().summary.digest);
    let has_read = Memo::new(move |_| change.read().summary.digest == read.get());
    let offers = Memo::new(move |_| offers(&change.read(), &staff.user.read(), has_read.get()));
    let submission = Submission::new();
    // The steps that cannot be taken back ask first.
    let confirming = RwSignal::new(None);
    let renaming = RwSignal::new(false);
    let previewing = RwSignal::new(false);
    let take = move |step| {
        let ChangeSummary { id, digest, .. } = change.get().summary;
        let approve = |capacity| {
            submission
                .send(requests::approve(id, &Approval { digest, capacity, comment: None }), drop);
        };
        match step {
            Step::Submit => submission.send(requests::submit(id), move |_| read.set(digest)),
            Step::Reopen => submission.send(requests::reopen(id), drop),
            Step::Unschedule => submission.send(requests::unschedule(id), drop),
            Step::Approve => approve(None),
            Step::SignOff(capacity) => approve(Some(capacity)),
            Step::Withdraw | Step::Reject | Step::RequestChanges | Step::Publish => {
                confirming.set(Some(step));
            }
        }
    };
    let button = move |OfferedStep { step, obstacle }| {
        let blocked = obstacle.is_some();
        view! {
            <button
                class:primary=!step.abandons() && !blocked
                disabled=move || blocked || submission.is_pending()
                title=obstacle
                on:click=move |_| take(step)
            >
                {step.label()}
            </button>
        }
    };
    let heading = move || {
        let change = change.get();
        let ChangeSummary { id, state, title, authors, opened_at, .. } = change.summary.clone();
        let previews = state.is_open().then(|| {
            view! {
                <div class="previews buttons slim">
                    <a class="button" href=here.link(&Address::ServersWith(id))>"Preview as game servers"</a>
                    <a class="button" href=here.link(&Address::PlayerWith(id))>"Preview as a player"</a>
                    <button on:click=move |_| previewing.set(true)>"Preview in a test build"</button>
                </div>
            }
        });
        let rename = (state == ChangeState::Draft && here.may(Permission::Edit))
            .then(|| view! { <button on:click=move |_| renaming.set(true)>"Rename"</button> });
        let byline = format!("Change {id} · by {}, ", staff.names(&authors));
        let aside = move || {
            view! {
                <StateBadge state />
                <span class="muted">{byline.clone()} <Ago at=opened_at /></span>
            }
        };
        let buttons = offers.get().into_iter().map(button).collect_view();
        view! { <Heading title aside>{rename} {buttons}</Heading> {previews} }
    };
    // A tooltip cannot be read on a phone, so the first obstacle is spelled out.
    let obstacle = move || {
        let onward = offers.get().into_iter().find(|offer| !offer.step.abandons())?;
        let text =
            format!("You cannot {}. {}", onward.step.label().to_lowercase(), onward.obstacle?);
        Some(view! { <p class="notice">{text}</p> })
    };
    let on_close = Callback::new(move |()| confirming.set(None));
    let dialog = move |step| match step {
        Step::Publish => view! { <PublishDialog change on_close /> }.into_any(),
        _ => view! { <AbandonDialog change=change.read_untracked().summary.id step on_close /> }
            .into_any(),
    };
    let is_under_review = move || {
        change.with(|change| {
            change.summary.state.is_open() && change.summary.state != ChangeState::Draft
        })
    };
    let rename = move || {
        let ChangeSummary { id, title, .. } = change.get_untracked().summary;
        let on_close = Callback::new(move |()| renaming.set(false));
        view! { <RenameDialog change=id title on_close /> }
    };
    view! {
        {move || renaming.get().then(rename)}
        <Show when=move || previewing.get()>
            <PreviewTokenDialog change=change.read_untracked().summary.id on_close=move || previewing.set(false) />
        </Show>
        {heading}
        {obstacle}
        <Show when=move || !has_read.get() && is_under_review()>
            <p class="notice caution" role="alert">
                "This change has been edited since you opened the page, which now shows the new version. "
                <button on:click=move |_| read.set(change.read_untracked().summary.digest)>"I have read the new version"</button>
            </p>
        </Show>
        {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
        {move || confirming.get().map(dialog)}
    }
}
