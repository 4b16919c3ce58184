use api::Setup;
use leptos::prelude::*;

use super::{NewPasswordField, StandalonePage, enter, link_secret};
use crate::ui::parts::{Form, Input};
use crate::ui::requests::{self, Submission};

#[component]
pub fn SetupPage() -> impl IntoView {
    let [name, email, password] = std::array::from_fn(|_| RwSignal::<String>::default());
    let submission = Submission::new();
    let set_up = move || {
        let name = name.get();
        let email = email.get();
        let password = password.get();
        let request = Setup { secret: link_secret(), name, email, password };
        submission.send(requests::set_up(&request), |_| enter());
    };
    view! {
        <StandalonePage title="Set up Almanac">
            <p class="muted">"You will be its first administrator, and can then invite others."</p>
            <Form submission on_submit=set_up>
                <Input label="Your name" value=name path="/name" autocomplete="name" />
                <Input label="Email" kind="email" value=email path="/email" autocomplete="email" />
                <NewPasswordField password />
                <button class="primary">"Create administrator"</button>
            </Form>
        </StandalonePage>
    }
}
