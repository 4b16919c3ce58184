use api::{SessionView, SignIn, UserView};
use leptos::prelude::*;

use super::{SignOnLink, StandalonePage};
use crate::ui::parts::{Form, Input};
use crate::ui::requests::{self, Submission};

#[component]
pub fn SignInPage(session: SessionView) -> impl IntoView {
    if session.needs_setup {
        return view! {
            <StandalonePage title="Almanac is not set up yet">
                <p>
                    "When the server started, it printed a one-time link. "
                    "Open that link to create the first administrator."
                </p>
            </StandalonePage>
        }
        .into_any();
    }
    let email = RwSignal::<String>::default();
    let password = RwSignal::<String>::default();
    let submission = Submission::new();
    let sign_in = move || {
        submission.send(
            requests::sign_in(&SignIn { email: email.get(), password: password.get() }),
            drop,
        );
    };
    let demo_button = move |user: UserView| {
        let sign_in = move |_| submission.send(requests::sign_in_to_demo(user.id), drop);
        view! { <button type="button" on:click=sign_in>{user.name}</button> }
    };
    let demo = (!session.demo_users.is_empty()).then(|| {
        view! {
            <p class="muted">"This is a demo. Sign in as anyone, with one click."</p>
            <div class="demo-users">
                {session.demo_users.into_iter().map(demo_button).collect_view()}
            </div>
            <hr />
        }
    });
    let provider = session.single_sign_on.then(|| {
        view! { <SignOnLink class="button" label="Use single sign-on" /> <hr /> }
    });
    view! {
        <StandalonePage title="Sign in">
            <Form submission on_submit=sign_in>
                {demo}
                {provider}
                <Input label="Email" kind="email" value=email autocomplete="username" />
                <Input
                    label="Password"
                    kind="password"
                    value=password
                    autocomplete="current-password"
                />
                <button class="primary">"Sign in"</button>
            </Form>
        </StandalonePage>
    }
    .into_any()
}
