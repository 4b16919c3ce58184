//! Signing in, and who is signed in.

mod join;
mod setup;
mod sign_in;
mod sign_on;
mod staff;
mod standalone;

use api::{SessionView, UserView};
pub use join::JoinPage;
use leptos::context::Provider;
use leptos::prelude::*;
pub use setup::SetupPage;
pub use sign_on::{LapseNotice, SignOnLink};
pub use staff::{Staff, use_staff};
pub use standalone::StandalonePage;

use self::sign_in::SignInPage;
use super::parts::{Input, Ready};
use super::requests::{self, Remote};

#[component]
pub fn NewPasswordField(password: RwSignal<String>) -> impl IntoView {
    view! {
        <Input
            label="Password"
            kind="password"
            value=password
            path="/password"
            hint="At least 12 characters. A few unrelated words work well."
            autocomplete="new-password"
        />
    }
}

/// Shows `children` to a signed-in user. Anyone else gets the sign-in page, at the address that
/// they came for.
#[component]
pub fn SignedIn(children: ChildrenFn) -> impl IntoView {
    let gate = move |session: Signal<SessionView>| {
        let children = children.clone();
        // The last known user is kept, since an expired sign-in must not take their unsaved work
        // away.
        let user = Memo::new(move |last: Option<&Option<UserView>>| {
            session.get().user.or_else(|| last.cloned().flatten())
        });
        let id = Memo::new(move |_| user.read().as_ref().map(|user| user.id));
        move || match id.get().and_then(|_| user.get_untracked()) {
            Some(first) => {
                let children = children.clone();
                let user = Signal::derive(move || user.get().unwrap_or(first.clone()));
                let staff = Staff::load(user, session.read_untracked().single_sign_on);
                view! { <Provider value=staff>{children()}</Provider> }.into_any()
            }
            None => view! { <SignInPage session=session.get_untracked() /> }.into_any(),
        }
    };
    view! { <Ready remote=Remote::new(requests::session) children=gate /> }
}

/// What follows the `#` of a one-time link. Browsers never send it, so no access log holds it.
fn link_secret() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

/// Loads the console afresh, and takes a used link out of the history.
fn enter() {
    let _ = window().location().replace("/");
}
