use api::{InvitationState, Join};
use leptos::prelude::*;

use super::{NewPasswordField, StandalonePage, enter, link_secret};
use crate::ui::parts::{Form, Ready};
use crate::ui::requests::{self, Remote, Submission};

#[component]
pub fn JoinPage() -> impl IntoView {
    let password = RwSignal::<String>::default();
    let submission = Submission::new();
    let join = move || {
        let request = Join { secret: link_secret(), password: password.get() };
        submission.send(requests::join(&request), |_| enter());
    };
    let link = Remote::new(|| requests::check_invitation(link_secret()));
    let content = move |link: Signal<InvitationState>| {
        match link.get().works {
        true => view! {
            <p class="muted">"Choose the password that you will sign in with."</p>
            <Form submission on_submit=join>
                <NewPasswordField password />
                <button class="primary">"Join"</button>
            </Form>
        }
        .into_any(),
        false => view! {
            <p class="notice caution" role="alert">"This link has been used or has expired. Ask an administrator for a new one."</p>
            <p><a href="/">"Sign in, if you have already joined"</a></p>
        }
        .into_any(),
    }
    };
    view! { <StandalonePage title="Join your team"><Ready remote=link children=content /></StandalonePage> }
}
