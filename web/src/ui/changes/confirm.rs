use api::{Rejection, RequestedChanges};
use events::ChangeId;
use leptos::prelude::*;

use crate::changes::Step;
use crate::ui::parts::{Dialog, DialogButtons, Form, TextArea};
use crate::ui::requests::{self, Submission};

/// Asks before rejecting, withdrawing or sending back.
#[component]
pub fn AbandonDialog(change: ChangeId, step: Step, on_close: Callback<()>) -> impl IntoView {
    let comment = RwSignal::<String>::default();
    let submission = Submission::new();
    let abandon = move || {
        let comment = comment.get();
        let call = match step {
            Step::RequestChanges => {
                requests::request_changes(change, &RequestedChanges { comment })
            }
            Step::Reject => requests::reject(
                change,
                &Rejection { comment: Some(comment).filter(|text| !text.trim().is_empty()) },
            ),
            _ => requests::withdraw(change),
        };
        submission.send(call, move |_| on_close.run(()));
    };
    let sends_back = step == Step::RequestChanges;
    let (title, consequence) = match sends_back {
        true => (
            format!("Send change {change} back?"),
            "It returns to its authors as a draft, and its approvals are void.",
        ),
        false => (
            format!("{} change {change}?", step.label()),
            "This closes it, and nothing in it reaches players. An editor can reopen it.",
        ),
    };
    let label = if sends_back { "What should change?" } else { "Tell them why" };
    view! {
        <Dialog title on_close>
            <Form submission on_submit=abandon>
                <p>{consequence}</p>
                <Show when=move || step != Step::Withdraw>
                    <TextArea label value=comment path="/comment" optional=!sends_back />
                </Show>
                <DialogButtons confirm=step.label() danger=!sends_back on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
