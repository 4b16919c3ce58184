use leptos::prelude::*;
use projections::api::Join;

use super::{Doorway, NewPasswordField, enter, link_secret};
use crate::ui::api::{self, Submission};
use crate::ui::parts::Form;

#[component]
pub fn JoinPage() -> impl IntoView {
    let password = RwSignal::<String>::default();
    let submission = Submission::new();
    let join = move || {
        let request = Join { secret: link_secret(), password: password.get() };
        submission.send(api::join(&request), |_| enter());
    };
    view! {
        <Doorway title="Join your team">
            <p class="muted">"Choose the password that you will sign in with."</p>
            <Form submission on_submit=join>
                <NewPasswordField password />
                <button class="primary">"Join"</button>
            </Form>
        </Doorway>
    }
}
