use std::collections::BTreeSet;

use api::{NewWebhook, WebhookView};
use events::webhook::{Format, Topic};
use leptos::prelude::*;

use super::label;
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Dialog, DialogButtons, Form, Input, Select, Tick};
use crate::ui::requests::{self, Submission};

#[component]
pub fn AddDialog(
    on_added: Callback<WebhookView>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let here = use_here();
    let submission = Submission::new();
    let name = RwSignal::<String>::default();
    let url = RwSignal::<String>::default();
    let slack = Binding::from(RwSignal::<String>::default());
    let topics = RwSignal::new(BTreeSet::from(Topic::ALL));
    let add = move || {
        let format = slack.given().map(|_| Format::Slack);
        let request =
            NewWebhook { name: name.get(), url: url.get(), topics: Some(topics.get()), format };
        submission
            .send(requests::add_webhook(&here.id(), &request), move |added| on_added.run(added));
    };
    let tick = move |topic: Topic| {
        let on_change = move |on| {
            if on {
                topics.write().insert(topic)
            } else {
                topics.write().remove(&topic)
            };
        };
        view! { <Tick label=label(topic) checked=Signal::derive(move || topics.read().contains(&topic)) on_change /> }
    };
    view! {
        <Dialog title=format!("Add a webhook to {}", here.id()) on_close>
            <Form submission on_submit=add>
                <Input label="Name" value=name path="/name" />
                <Input label="Address" kind="url" value=url path="/url" hint="Only its host is shown again." />
                <Select label="Format" value=slack>
                    {slack.option(String::new(), "Standard Webhooks".into())}
                    {slack.option("slack".into(), "Slack".into())}
                </Select>
                <div class="chips" role="group" aria-label="What it is told of">{Topic::ALL.map(tick)}</div>
                <DialogButtons confirm="Add" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
