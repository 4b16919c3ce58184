use events::ChangeId;
use leptos::prelude::*;
use projections::api::Rejection;

use crate::changes::Step;
use crate::ui::api::{self, Submission};
use crate::ui::parts::{Dialog, DialogButtons, Form, TextArea};

/// Asks before rejecting or withdrawing.
#[component]
pub fn AbandonDialog(change: ChangeId, step: Step, on_close: Callback<()>) -> impl IntoView {
    let rejecting = step == Step::Reject;
    let comment = RwSignal::<String>::default();
    let submission = Submission::new();
    let abandon = move || {
        let comment = Some(comment.get()).filter(|comment| !comment.trim().is_empty());
        let call = if rejecting {
            api::reject(change, &Rejection { comment })
        } else {
            api::withdraw(change)
        };
        submission.send(call, move |_| on_close.run(()));
    };
    view! {
        <Dialog title=format!("{} change {change}?", step.label()) on_close>
            <Form submission on_submit=abandon>
                <p>"This closes it for good. Nothing in it reaches players."</p>
                <Show when=move || rejecting>
                    <TextArea label="Tell them why" value=comment path="/comment" optional=true />
                </Show>
                <DialogButtons confirm=step.label() danger=true on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
