use api::NewPassword;
use leptos::prelude::*;

use crate::ui::parts::{Dialog, DialogButtons, Form, Input};
use crate::ui::requests::{self, Submission};
use crate::ui::session::NewPasswordField;

#[component]
pub fn PasswordButton() -> impl IntoView {
    let asking = RwSignal::new(false);
    let close = move || asking.set(false);
    let dialog = move || {
        let current = RwSignal::<String>::default();
        let password = RwSignal::<String>::default();
        let submission = Submission::new();
        let save = move || {
            let request = NewPassword { current: current.get(), password: password.get() };
            submission.send(requests::set_password(&request), move |_| close());
        };
        view! {
            <Dialog title="Change your password" on_close=close>
                <Form submission on_submit=save>
                    <Input
                        label="Current password"
                        kind="password"
                        value=current
                        path="/current"
                        autocomplete="current-password"
                    />
                    <NewPasswordField password />
                    <p class="muted">"This signs you out everywhere else."</p>
                    <DialogButtons confirm="Change password" on_cancel=close />
                </Form>
            </Dialog>
        }
    };
    view! {
        <button on:click=move |_| asking.set(true)>"Change my password"</button>
        {move || asking.get().then(|| untrack(dialog))}
    }
}
