use events::event::AcceptedRisk;
use leptos::prelude::*;
use projections::api::{ChangeView, Publication};

use crate::changes::{name_in, risks, sentence};
use crate::ui::api::{self, Submission};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Dialog, DialogButtons, Form, TextArea, Tone};

/// Says where the change is going, and takes a reason for each of its risks.
#[component]
pub fn PublishDialog(change: ChangeView, on_close: Callback<()>) -> impl IntoView {
    let here = use_here();
    let (mut reasons, mut fields) = (Vec::new(), Vec::new());
    for ((code, reference), messages) in risks(&change) {
        let reason = RwSignal::<String>::default();
        let told = messages.iter().map(|it| sentence(it)).collect::<Vec<_>>().join(" ");
        let name = name_in(&change, &reference);
        fields.push(view! {
            <p><Badge tone=Tone::Danger text="risk" /> " " <strong>{name}</strong> ": " {told}</p>
            <TextArea label="Why is this acceptable?" value=reason hint="The log keeps this." />
        });
        reasons.push((code, reference, reason));
    }
    let id = change.summary.id;
    let submission = Submission::new();
    let publish = move || {
        let accept = reasons.iter().cloned().map(|(code, reference, reason)| AcceptedRisk {
            code,
            reference,
            reason: reason.get(),
        });
        let call = api::publish(id, &Publication { accept: accept.collect() });
        submission.send(call, move |_| on_close.run(()));
    };
    let audience = if here.is_production() { ", which players are in," } else { "" };
    let effect = format!("The game servers of {}{audience} get it at once.", here.id());
    let confirm = format!("Publish to {}", here.id().name);
    view! {
        <Dialog title=format!("Publish “{}”?", change.summary.title) on_close>
            <Form submission on_submit=publish>
                <p>{effect}</p>
                {fields}
                <DialogButtons confirm danger=here.is_production() on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
