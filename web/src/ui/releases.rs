//! What has been published, by whom, and with what risks.

use std::collections::BTreeMap;

use api::ReleaseView;
use events::event::AcceptedRisk;
use leptos::prelude::*;
use manifests::{Ref, counted};

use super::catalogue::{Name, Names};
use super::clock::Time;
use super::frame::use_here;
use super::freezes::Freezes;
use super::parts::{Badge, Empty, Filters, Heading, Listing, NarrowingFields, Tone};
use super::requests;
use super::session::use_staff;
use super::transfers::{PromoteButtons, RollbackButton, TransferObstacle};
use crate::address::Address;

/// How many manifests are named, of those whose risks share a code and a reason.
const EXAMPLES: usize = 3;

/// How many reasons a release shows. A program may give each of thousands of risks its own.
const REASONS: usize = 10;

#[component]
pub fn ReleasesPage() -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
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
                    <AcceptedRisks accepted=release.accepted />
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

/// A release's accepted risks, with one line for those that share a code and a reason.
#[component]
fn AcceptedRisks(accepted: Vec<AcceptedRisk>) -> impl IntoView {
    let mut groups = BTreeMap::<(String, String), Vec<Ref>>::new();
    for AcceptedRisk { code, reference, reason } in accepted {
        groups.entry((code, reason)).or_default().extend(reference);
    }
    let unshown = groups.len().saturating_sub(REASONS);
    let shown: Vec<_> = groups.into_iter().take(REASONS).collect();
    let examples: Vec<_> =
        shown.iter().flat_map(|(_, refs)| refs.iter().take(EXAMPLES)).cloned().collect();
    let names = Names::load(false, move || examples.iter().cloned().collect());
    let line = |((code, reason), refs): ((String, String), Vec<Ref>)| {
        let rest = match refs.len() {
            0 => code.replace('-', " "),
            1..=EXAMPLES => String::new(),
            all => format!(" and {} more", all - EXAMPLES),
        };
        let named = refs.into_iter().take(EXAMPLES).enumerate().map(|(place, reference)| {
            view! { {(place != 0).then_some(", ")} <Name reference names /> }
        });
        view! {
            <p class="small">
                <Badge tone=Tone::Caution text="risk accepted" /> " "
                {named.collect_view()} {format!("{rest}: “{reason}”")}
            </p>
        }
    };
    let more = (unshown != 0).then(|| {
        let text = format!("And {}, which an export lists.", counted(unshown, "more reason"));
        view! { <p class="small muted">{text}</p> }
    });
    (shown.into_iter().map(line).collect_view(), more)
}
