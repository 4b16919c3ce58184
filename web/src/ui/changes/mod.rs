//! Reviewing and publishing changes.

mod activity;
mod amend;
mod approvals;
mod confirm;
mod diff;
mod effects;
mod fields;
mod findings;
mod folds;
mod hindrances;
mod list;
mod overtaken;
mod publish;
mod review;
mod search;
mod since_review;
mod status;
mod steps;
mod table;
mod table_rows;
mod targeting;

pub use amend::TakeOutButton;
use api::ChangeState;
pub use diff::EffectBadge;
pub use fields::Fields;
pub use findings::SeverityBadge;
pub use folds::Fold;
pub use hindrances::Hindrances;
use leptos::prelude::*;
pub use list::ChangesPage;
pub use review::ReviewPage;

use super::parts::{Badge, Tone};

#[component]
pub fn StateBadge(state: ChangeState) -> impl IntoView {
    let tone = match state {
        ChangeState::InReview => Tone::Caution,
        ChangeState::Approved | ChangeState::Scheduled => Tone::Info,
        ChangeState::Published => Tone::Good,
        ChangeState::Rejected => Tone::Danger,
        ChangeState::Draft | ChangeState::Withdrawn => Tone::Plain,
    };
    view! { <Badge tone text=state.in_words() /> }
}
