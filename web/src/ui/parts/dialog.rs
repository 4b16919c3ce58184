use leptos::html;
use leptos::prelude::*;

/// A modal, open for as long as it is rendered. The browser keeps focus in it, and closes it on
/// Escape.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || drop(dialog.get().map(|dialog| dialog.show_modal())));
    let closed = move |_: web_sys::Event| on_close.run(());
    view! {
        <dialog node_ref=dialog aria-label=title.clone() on:close=closed>
            <h2>{title.clone()}</h2>
            {children()}
        </dialog>
    }
}

/// The foot of a form in a dialog.
#[component]
pub fn DialogButtons(
    #[prop(into)] confirm: String,
    #[prop(optional)] danger: bool,
    #[prop(into)] on_cancel: Callback<()>,
) -> impl IntoView {
    view! {
        <div class="buttons">
            <button type="button" on:click=move |_| on_cancel.run(())>"Cancel"</button>
            <button class="primary" class:danger=danger>{confirm}</button>
        </div>
    }
}
