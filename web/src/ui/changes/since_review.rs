use api::{ChangeView, SinceReview};
use events::Actor;
use leptos::prelude::*;
use manifests::counted;

use super::{EffectBadge, Fields};
use crate::changes::{Section, sections};
use crate::ui::catalogue::Names;
use crate::ui::clock::Ago;
use crate::ui::parts::Card;
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// A revised import can differ in thousands of manifests. They are drawn this many at a time.
const AT_A_TIME: usize = 20;

/// What differs from the change as it was last reviewed, so that nobody must read it all again.
#[component]
pub fn SinceTheLastReview(change: Signal<ChangeView>, names: Names) -> impl IntoView {
    let staff = use_staff();
    let id = change.read_untracked().summary.id;
    let remote = Remote::new(move || requests::since_review(id));
    let shown = RwSignal::new(AT_A_TIME);
    let item = move |section: Section| {
        let effect = section.effect;
        let name = section.name.clone();
        view! { <li><p><EffectBadge effect /> " " <strong>{name}</strong></p> <Fields section names /></li> }
    };
    move || {
        let SinceReview { review, diff } = remote.get()?;
        let review = review?;
        let is_own = review.by == Actor::User(staff.user.read().id);
        let reviewer = if is_own { "You".into() } else { staff.name(review.by) };
        let sections = change.with_untracked(|change| sections(&diff, &change.put));
        let outcome = if sections.is_empty() {
            ". Nothing in it has changed since."
        } else {
            ". Since then:"
        };
        let folded = sections.len().saturating_sub(shown.get());
        let more = (folded > 0).then(|| {
            let label = format!("Show more ({} left)", counted(folded, "manifest"));
            view! { <button class="more" on:click=move |_| *shown.write() += AT_A_TIME>{label}</button> }
        });
        let items = sections.into_iter().take(shown.get()).map(item).collect_view();
        Some(view! {
            <Card title="Since the last review">
                <p class="muted">{reviewer} " reviewed it " <Ago at=review.at /> {outcome}</p>
                <ul class="ruled">{items}</ul>
                {more}
            </Card>
        })
    }
}
