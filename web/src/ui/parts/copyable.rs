use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

/// Text that is meant to be pasted elsewhere. One click on it selects it all.
#[component]
pub fn Copyable(text: String) -> impl IntoView {
    let label = RwSignal::new("Copy");
    let copied = text.clone();
    let copy = move |_| {
        let writing = JsFuture::from(window().navigator().clipboard().write_text(&copied));
        spawn_local(async move {
            label.try_set(if writing.await.is_ok() { "Copied" } else { "Not allowed" });
        });
    };
    // Browsers offer no clipboard to a page that came over plain HTTP from another machine.
    let button = window()
        .is_secure_context()
        .then(|| view! { <button type="button" on:click=copy>{label}</button> });
    view! { <div class="copyable"><pre>{text}</pre>{button}</div> }
}
