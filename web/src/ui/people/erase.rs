use api::IntendedStep;
use events::UserId;
use events::access::Grants;
use leptos::prelude::*;

use crate::ui::changes::Hindrances;
use crate::ui::parts::{Dialog, DialogButtons, Form};
use crate::ui::requests::{self, Submission};

#[component]
pub fn EraseDialog(person: UserId, name: String, on_close: Callback<()>) -> impl IntoView {
    let submission = Submission::new();
    let erase = move || submission.send(requests::erase(person), move |_| on_close.run(()));
    let step = move || {
        Some(IntendedStep {
            user: Some(person),
            grants: Some(Grants::default()),
            ..IntendedStep::default()
        })
    };
    view! {
        <Dialog title=format!("Erase {name}?") on_close>
            <Form submission on_submit=erase>
                <p>"Their name, email, roles and tokens go for good. The log keeps what they did and wrote, under a number."</p>
                <Hindrances step />
                <DialogButtons confirm="Erase for good" danger=true on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
