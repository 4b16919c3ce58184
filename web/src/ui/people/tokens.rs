use events::Actor;
use leptos::prelude::*;
use projections::api::{TokenScope, TokenView};

use super::issue::IssueDialog;
use super::secret::Secret;
use crate::ui::api::{self, Submission};
use crate::ui::clock::Ago;
use crate::ui::parts::{Dialog, DialogButtons, Empty, Form, Listing};
use crate::ui::session::use_staff;

#[component]
pub fn Tokens(reveal: Callback<Option<Secret>>) -> impl IntoView {
    let staff = use_staff();
    let (issuing, revoking) = (RwSignal::new(false), RwSignal::<Option<TokenView>>::new(None));
    let row = move |token: TokenView| {
        let TokenView { name, game, environment, scope, user, issued_by, issued_at, .. } =
            token.clone();
        let bearer = move || match (scope, &game, &environment) {
            (Some(scope), Some(game), Some(environment)) => {
                format!("{} of {game}/{environment}", holder(scope))
            }
            _ => user.map(|user| staff.name(Actor::User(user))).unwrap_or_default(),
        };
        let revoke = move |_| revoking.set(Some(token.clone()));
        view! {
            <tr>
                <td class="main"><strong>{name}</strong></td>
                <td>{bearer}</td>
                <td class="muted"><Ago at=issued_at /> " by " {move || staff.name(issued_by)}</td>
                <td class="end actions"><button on:click=revoke>"Revoke"</button></td>
            </tr>
        }
    };
    let empty = || {
        view! { <Empty title="No tokens yet">"Game servers and scripts sign in with one."</Empty> }
    };
    let revoke = move |token| view! { <RevokeDialog token on_close=move || revoking.set(None) /> };
    view! {
        <section class="card">
            <header>
                <h2>"Tokens"</h2>
                <button on:click=move |_| issuing.set(true)>"Issue a token"</button>
            </header>
            <Listing list=api::tokens columns=&["Name", "For", "Issued", ""] row empty parameter="token-pages" />
        </section>
        <Show when=move || issuing.get()>
            <IssueDialog reveal on_close=move || issuing.set(false) />
        </Show>
        {move || revoking.get().map(revoke)}
    }
}

/// Who uses a token of this scope.
pub(super) fn holder(scope: TokenScope) -> &'static str {
    match scope {
        TokenScope::Server => "Game servers",
        TokenScope::Ladders => "Ladder backend",
    }
}

#[component]
fn RevokeDialog(token: TokenView, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let submission = Submission::new();
    let revoke = move || submission.send(api::revoke_token(token.id), move |_| on_close.run(()));
    view! {
        <Dialog title=format!("Revoke “{}”?", token.name) on_close>
            <Form submission on_submit=revoke>
                <p>"Whatever uses it is refused from now on. This cannot be undone."</p>
                <DialogButtons confirm="Revoke token" danger=true on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
