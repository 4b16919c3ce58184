use api::NewUser;
use events::access::Grants;
use leptos::prelude::*;

use super::grid::RoleGrid;
use crate::ui::parts::{Dialog, DialogButtons, Form, Input, Secret};
use crate::ui::requests::{self, Submission};

#[component]
pub fn InviteDialog(
    reveal: Callback<Option<Secret>>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let name = RwSignal::<String>::default();
    let email = RwSignal::<String>::default();
    let grants = RwSignal::<Grants>::default();
    let submission = Submission::new();
    let invite = move || {
        let request = NewUser { name: name.get(), email: email.get(), grants: grants.get() };
        submission.send(requests::invite(&request), move |invited| {
            reveal.run(Secret::invitation(&request.name, invited));
            on_close.run(());
        });
    };
    view! {
        <Dialog title="Invite someone" on_close>
            <Form submission on_submit=invite>
                <div class="pair">
                    <Input label="Name" value=name path="/name" />
                    <Input label="Email" kind="email" value=email path="/email" />
                </div>
                <RoleGrid grants />
                <DialogButtons confirm="Invite" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
