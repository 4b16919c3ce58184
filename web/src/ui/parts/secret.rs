use leptos::prelude::*;
use projections::api::{Invited, TokenScope, TokenView, WebhookView};

use super::{Copyable, Dialog, on_this_server};

/// Something that the server says only once.
#[derive(Clone)]
pub struct Secret {
    title: String,
    advice: &'static str,
    text: String,
}

impl Secret {
    pub fn invitation(name: &str, invited: Invited) -> Option<Self> {
        Some(Self {
            title: format!("Send this link to {name}"),
            advice: "It works once, and lets them choose a password. It is not shown again.",
            text: on_this_server(&invited.invitation?),
        })
    }

    pub fn webhook(added: WebhookView) -> Option<Self> {
        Some(Self {
            title: format!("Copy the secret of “{}”", added.name),
            advice: "The receiver checks signatures with it. It is not shown again.",
            text: added.secret?,
        })
    }

    pub fn token(issued: TokenView) -> Option<Self> {
        if issued.scope == Some(TokenScope::Calendar) {
            return Some(Self {
                title: format!("Subscribe to “{}”", issued.name),
                advice: "Add this address to a calendar app. Whoever has it sees the published plan, less \
                         what is under embargo. It is not shown again.",
                text: on_this_server(&format!("/v1/calendars/{}.ics", issued.token?)),
            });
        }
        Some(Self {
            title: format!("Copy the token “{}”", issued.name),
            advice: "Keep it as you would a password. It is not shown again.",
            text: issued.token?,
        })
    }
}

#[component]
pub fn SecretDialog(secret: Secret, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let Secret { title, advice, text } = secret;
    view! {
        <Dialog title on_close>
            <p>{advice}</p>
            <Copyable text />
            <div class="buttons">
                <button class="primary" on:click=move |_| on_close.run(())>"Done"</button>
            </div>
        </Dialog>
    }
}
