use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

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
    // A browser gives focus back when a dialog closes, but not when its element is removed.
    let opener = document().active_element().and_then(|element| element.dyn_into().ok());
    let opener = StoredValue::<Option<web_sys::HtmlElement>, _>::new_local(opener);
    on_cleanup(move || opener.try_get_value().flatten().into_iter().for_each(hand_focus_back));
    let closed = move |_: web_sys::Event| on_close.run(());
    view! {
        <dialog node_ref=dialog aria-label=title.clone() on:close=closed>
            <h2>{title.clone()}</h2>
            {children()}
        </dialog>
    }
}

/// Focuses `control` once the page is drawn, unless something else has the focus by then.
pub(super) fn hand_focus_back(control: web_sys::HtmlElement) {
    request_animation_frame(move || {
        if document().active_element() == document().body().map(Into::into) {
            let _ = control.focus();
        }
    });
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
