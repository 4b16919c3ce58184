use api::{ChangeView, SinceReview};
use events::Actor;
use leptos::prelude::*;

use super::{EffectBadge, Fields};
use crate::changes::{Section, sections};
use crate::ui::catalogue::Names;
use crate::ui::clock::Ago;
use crate::ui::parts::{Card, Paged, Trail};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// A revised import can differ in thousands of manifests. They are read this many at a time.
const PAGE_SIZE: usize = 20;

/// What differs from the change as it was last reviewed, so that nobody must read it all again.
#[component]
pub fn SinceTheLastReview(change: Signal<ChangeView>) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let staff = use_staff();
    let trail = Trail::new(PAGE_SIZE);
    let remote = Remote::new(move || trail.read(move |page| requests::since_review(id, &page)));
    let review = Memo::new(move |_| remote.with(|since| since.review.clone()).flatten());
    let totals =
        Signal::derive(move || remote.with(|since| since.totals).flatten().unwrap_or_default());
    let next = Signal::derive(move || remote.with(|since| since.next.clone()).flatten());
    let sections = Memo::new(move |_| {
        remote.with(|SinceReview { diff, put, .. }| sections(diff, put)).unwrap_or_default()
    });
    let names = Names::load_in(change, move || {
        sections.read().iter().flat_map(Section::references).cloned().collect()
    });
    let item = move |section: Section| {
        let effect = section.effect;
        let name = section.name.clone();
        view! { <li><p><EffectBadge effect /> " " <strong>{name}</strong></p> <Fields section names /></li> }
    };
    let lead = move || {
        let review = review.get()?;
        let is_own = review.by == Actor::User(staff.user.read().id);
        let reviewer = if is_own { "You".into() } else { staff.name(review.by) };
        let outcome = if sections.read().is_empty() {
            ". Nothing in it has changed since."
        } else {
            ". Since then:"
        };
        Some(
            view! { <p class="muted">{reviewer} " reviewed it " <Ago at=review.at /> {outcome}</p> },
        )
    };
    view! {
        <Show when=move || review.read().is_some()>
            <Card title="Since the last review">
                {lead}
                <Paged trail subject="what differs since the review" totals next>
                    <ul class="ruled">{move || sections.get().into_iter().map(item).collect_view()}</ul>
                </Paged>
            </Card>
        </Show>
    }
}
