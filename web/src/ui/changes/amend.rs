//! Small alterations to an open change.

use api::Amendment;
use events::ChangeId;
use leptos::prelude::*;
use manifests::Ref;

use crate::ui::parts::{ConfirmButton, Dialog, DialogButtons, Form, Input};
use crate::ui::requests::{self, Submission};

#[component]
pub fn TakeOutButton(
    change: ChangeId,
    reference: Ref,
    name: String,
    label: &'static str,
) -> impl IntoView {
    let amendment = Amendment { restore: vec![reference], ..Default::default() };
    view! {
        <ConfirmButton
            label
            question=format!("Take “{name}” out of the change?")
            consequence="Its edits are dropped, and what is published stays as it is. A change that was submitted returns to draft."
            confirm="Take it out"
            call=move || requests::amend(change, &amendment)
        />
    }
}

#[component]
pub fn RenameDialog(change: ChangeId, title: String, on_close: Callback<()>) -> impl IntoView {
    let title = RwSignal::new(title);
    let submission = Submission::new();
    let rename = move || {
        let amendment = Amendment { title: Some(title.get()), ..Default::default() };
        submission.send(requests::amend(change, &amendment), move |_| on_close.run(()));
    };
    view! {
        <Dialog title="Rename this draft" on_close>
            <Form submission on_submit=rename>
                <Input label="Title" value=title path="/title" hint="Reviewers and the log see it." />
                <DialogButtons confirm="Save the title" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
