use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;

/// A button that drops a list of links.
#[component]
pub fn Menu(label: &'static str, links: Vec<(String, String)>) -> impl IntoView {
    let open = RwSignal::new(false);
    let is_within = |event: &ev::MouseEvent| {
        event_target::<web_sys::Element>(event).closest(".menu").is_ok_and(|menu| menu.is_some())
    };
    let clicks = window_event_listener(ev::click, move |event| {
        if !is_within(&event) {
            open.try_set(false);
        }
    });
    on_cleanup(move || clicks.remove());
    let escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            open.set(false);
        }
    };
    let link = |(label, href): (String, String)| view! { <a href=href>{label}</a> };
    view! {
        <div class="menu" on:keydown=escape>
            <button
                class="primary"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.set(!open.get())
            >
                {label}
            </button>
            <div hidden=move || !open.get()>{links.into_iter().map(link).collect_view()}</div>
        </div>
    }
}
