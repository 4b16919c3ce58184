//! What has been published, by whom, and with what risks.

use api::ReleaseView;
use events::event::AcceptedRisk;
use leptos::prelude::*;

use super::catalogue::{Name, Names};
use super::clock::Time;
use super::frame::use_here;
use super::freezes::Freezes;
use super::parts::{Badge, Empty, Filters, Heading, Listing, NarrowingFields, Tone};
use super::requests;
use super::session::use_staff;
use super::transfers::{PromoteButtons, RollbackButton, TransferObstacle};
use crate::address::Address;

#[component]
pub fn ReleasesPage() -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let risk = |AcceptedRisk { code, reference, reason }| {
        let subject = match reference {
            Some(reference) => {
                let wanted = reference.clone();
                let names = Names::load(false, move || [wanted.clone()].into());
                view! { <Name reference names /> }.into_any()
            }
            None => code.replace('-', " ").into_any(),
        };
        view! {
            <p class="small"><Badge tone=Tone::Caution text="risk accepted" /> " " {subject} {format!(": “{reason}”")}</p>
        }
    };
    let row = move |release: ReleaseView| {
        let approvers = move || match release.approvals.as_slice() {
            [] => "None needed".into(),
            approvers => staff.names(approvers),
        };
        let digest = release.snapshot_digest;
        let number = release.release;
        let is_past = Memo::new(move |_| {
            here.environment().is_some_and(|environment| number < environment.release)
        });
        let roll_back = move || {
            is_past.get().then(|| {
                view! {
                    <a href=here.link(&Address::CompareWith(number))>"Compare"</a>
                    <RollbackButton release=number />
                }
            })
        };
        view! {
            <tr>
                <td class="main">
                    <strong class="number">{release.release}</strong>
                    <a href=here.link(&Address::Change(release.change))>{release.title}</a>
                    {release.accepted.into_iter().map(risk).collect_view()}
                </td>
                <td><Time at=release.published_at /></td>
                <td data-label="By">{move || staff.name(release.published_by)}</td>
                <td data-label="Approval:">{approvers}</td>
                <td><code class="muted digest" title=digest.to_string()>{digest.short()}</code></td>
                <td class="end actions">{roll_back}</td>
            </tr>
        }
    };
    let last_step = move || {
        Address::CompareWith(
            here.environment().map_or(0, |environment| environment.release.saturating_sub(1)),
        )
    };
    let narrowing = Filters::narrowing();
    let empty = Filters::new(&["q", "by"]).empty(|| {
        view! {
            <Empty title="Nothing is published yet">
                "Each published change is a release."
            </Empty>
        }
    });
    view! {
        <Heading title="Releases">
            <a class="button" href=move || here.link(&last_step())>"Compare"</a>
            <PromoteButtons />
        </Heading>
        <TransferObstacle />
        <Freezes />
        <div class="filters" role="search"><NarrowingFields /></div>
        <div class="card">
            <Listing
                list=move || requests::releases(&here.id(), &narrowing.get())
                columns=&["Release", "Published", "By", "Approval", "Snapshot", "Undo"]
                row
                empty
            />
        </div>
    }
}
