use leptos::prelude::*;
use serde::de::IgnoredAny;

use super::{Dialog, DialogButtons, Form};
use crate::ui::api::{Call, Submission};

/// A button for what cannot be undone. It asks first.
#[component]
pub fn ConfirmButton(
    label: &'static str,
    question: String,
    consequence: &'static str,
    confirm: &'static str,
    #[prop(into)] call: Callback<(), Call<IgnoredAny>>,
) -> impl IntoView {
    let asking = RwSignal::new(false);
    let close = move || asking.set(false);
    let dialog = move || {
        let submission = Submission::new();
        let send = move || submission.send(call.run(()), move |_| close());
        view! {
            <Dialog title=question.clone() on_close=close>
                <Form submission on_submit=send>
                    <p>{consequence}</p>
                    <DialogButtons confirm danger=true on_cancel=close />
                </Form>
            </Dialog>
        }
    };
    view! {
        <button type="button" on:click=move |_| asking.set(true)>{label}</button>
        {move || asking.get().then(|| untrack(&dialog))}
    }
}
