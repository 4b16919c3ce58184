//! Who and what may use Almanac.

mod invite;
mod issue;
mod roles;
mod roster;
mod secret;
mod tokens;

use leptos::prelude::*;

use self::roster::Roster;
use self::secret::{Secret, SecretDialog};
use self::tokens::Tokens;
use super::parts::Heading;

#[component]
pub fn PeoplePage() -> impl IntoView {
    let secret = RwSignal::<Option<Secret>>::new(None);
    let reveal = Callback::new(move |revealed| secret.set(revealed));
    let dialog = move |secret| view! { <SecretDialog secret on_close=move || reveal.run(None) /> };
    view! {
        <Heading title="People and tokens" />
        <Roster reveal />
        <Tokens reveal />
        {move || secret.get().map(dialog)}
    }
}
