use leptos::prelude::*;

use crate::ui::parts::Form;
use crate::ui::requests::{self, Submission};

#[component]
pub fn SignOut() -> impl IntoView {
    let submission = Submission::without_refresh();
    // Reloading leaves nothing in memory for whoever signs in next.
    let sign_out =
        move || submission.send(requests::sign_out(), |_| drop(window().location().reload()));
    view! { <Form submission on_submit=sign_out><button>"Sign out"</button></Form> }
}
