use api::{ChangeRequest, ChangeSummary};
use events::ZoneAdoption;
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Move, ZoneUpdate, counted};

use super::use_here;
use crate::address::Address;
use crate::ui::clock::Time;
use crate::ui::parts::{Form, use_go};
use crate::ui::requests::{self, Remote, Submission};

/// Says that a zone's rules have changed under windows that are already published.
#[component]
pub fn ZoneNotices() -> impl IntoView {
    let here = use_here();
    let updates = Remote::new(move || requests::zone_updates(&here.id()).all());
    move || {
        updates.get().into_iter().flatten().map(|update| view! { <Notice update /> }).collect_view()
    }
}

#[component]
fn Notice(update: ZoneUpdate) -> impl IntoView {
    const LISTED: usize = 20;
    let here = use_here();
    let go = use_go();
    let submission = Submission::new();
    let ZoneUpdate { zone, moves } = update;
    let summary = format!(
        "The clock rules of {} have changed. Until you adopt them, {} will be off by the clock there.",
        zone.city(),
        counted(moves.len(), "manifest")
    );
    let adopt = move || {
        let request = ChangeRequest {
            title: format!("Adopt the new clock rules of {}", zone.city()),
            adopt_zones: Some(ZoneAdoption::Named(vec![zone.clone()])),
            ..ChangeRequest::default()
        };
        let review = move |change: ChangeSummary| go.run(here.link(&Address::Change(change.id)));
        submission.send(requests::open_change(&here.id(), &request), review);
    };
    let rows = moves.into_iter().take(LISTED).map(row).collect_view();
    view! {
        <Form submission on_submit=adopt>
            <div class="notice caution" role="status">
                <details><summary>{summary}</summary><ul>{rows}</ul></details>
                <Show when=move || here.may(Permission::Edit)>
                    <button>"Adopt in a change"</button>
                </Show>
            </div>
        </Form>
    }
}

fn row(Move { name, before, after, .. }: Move) -> impl IntoView {
    let (edge, old, new) = match after {
        Some(after) if after.start == before.start => ("ends", before.end, after.end),
        after => ("starts", Some(before.start), after.map(|after| after.start)),
    };
    let time = |at| view! { <Time at /> };
    let then = new.map_or_else(|| "never".into_any(), |at| time(at).into_any());
    view! { <li>{format!("{name} {edge} ")} {old.map(time)} ", and would then: " {then}</li> }
}
