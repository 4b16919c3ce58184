use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::{Dialog, DialogButtons, Form, use_modal};
use crate::ui::requests::{Call, Submission};

/// A button that asks for confirmation, for an action that cannot be undone.
#[component]
pub fn ConfirmButton<T: DeserializeOwned + 'static>(
    label: &'static str,
    question: String,
    consequence: &'static str,
    confirm: &'static str,
    call: impl Fn() -> Call<T> + Clone + Send + Sync + 'static,
) -> impl IntoView {
    let modal = use_modal();
    let dialog = move |on_close: Callback<()>| {
        let submission = Submission::new();
        let call = call.clone();
        let send = move || submission.send(call(), move |_| on_close.run(()));
        view! {
            <Dialog title=question.clone() on_close>
                <Form submission on_submit=send>
                    <p>{consequence}</p>
                    <DialogButtons confirm danger=true on_cancel=on_close />
                </Form>
            </Dialog>
        }
    };
    view! { <button type="button" on:click=move |_| modal.open(dialog.clone())>{label}</button> }
}
