use leptos::prelude::*;
use manifests::time::{Civil, Instant};

use super::use_clock;
use crate::ui::parts::{Binding, Input};

/// A field for a date and a time on the user's own clock. `value` is `None` until both are
/// complete.
#[component]
pub fn InstantField(
    label: &'static str,
    value: RwSignal<Option<Instant>>,
    path: &'static str,
) -> impl IntoView {
    let clock = use_clock();
    let text = RwSignal::<String>::default();
    let typed = move |typed: String| {
        value.set(Civil::schedulable(&typed).ok().map(|civil| clock.wall().instant(civil.0)));
        text.set(typed);
    };
    view! {
        <div>
            <Input label kind="datetime-local" value=Binding::new(move || text.get(), typed) path />
            <p class="hint">{move || format!("{} time.", clock.wall().zone.city())}</p>
        </div>
    }
}
