//! Like findings as one line, which opens to them all.

use leptos::prelude::*;
use manifests::Severity;

use super::SeverityBadge;

/// An item of a list of findings. `all` is drawn only while it is open.
#[component]
pub fn Fold(
    severity: Severity,
    /// How many there are, such as "200".
    #[prop(into)]
    count: Signal<String>,
    /// What the first of them says.
    #[prop(into)]
    example: Signal<String>,
    all: Callback<(), AnyView>,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <li class="folded">
            <button
                type="button"
                class="disclosure"
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.set(!is_open.get())
            >
                <span>
                    <SeverityBadge severity /> " " <strong>{move || count.get()} " like this:"</strong> " "
                    {move || example.get()}
                </span>
            </button>
            {move || is_open.get().then(|| untrack(|| all.run(())))}
        </li>
    }
}
