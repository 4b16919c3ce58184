//! Who is told what happens in an environment, and whether it reached them.

mod add;
mod deliveries;

use events::WebhookId;
use events::access::Permission;
use events::webhook::{Format, Topic};
use leptos::prelude::*;
use projections::api::WebhookView;

use self::add::AddDialog;
use self::deliveries::Deliveries;
use super::api::{self, Submission};
use super::frame::use_here;
use super::parts::{
    Badge, ConfirmButton, Empty, Heading, Listing, ProblemNotice, Secret, SecretDialog, Tone, query,
};

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let here = use_here();
    if !here.may(Permission::Administer) {
        return view! { <Empty title="Webhooks are for administrators">"This takes the admin role on this game."</Empty> }.into_any();
    }
    let (adding, secret, submission) =
        (RwSignal::new(false), RwSignal::new(None), Submission::new());
    let (shown, show) = query::<WebhookId>("log");
    let row = move |WebhookView { id, name, host, topics, format, undelivered, .. }| {
        let slack =
            (format == Format::Slack).then(|| view! { <Badge tone=Tone::Plain text="Slack" /> });
        let failing = (undelivered > 0).then(
            || view! { <Badge tone=Tone::Danger text=format!("{undelivered} undelivered") /> },
        );
        let topics = match topics.len() == Topic::ALL.len() {
            true => "Everything".into(),
            false => topics.into_iter().map(label).collect::<Vec<_>>().join(", "),
        };
        let test = move |_| submission.send(api::test_webhook(id), move |_| show.set(Some(id)));
        let question = format!("Remove “{name}”?");
        let remove = move || {
            show.set(None);
            api::remove_webhook(id)
        };
        view! {
            <tr>
                <td class="main"><strong>{name}</strong> <span class="muted">{format!(" {id} ")}</span> {slack} " " {failing}</td>
                <td class="muted">{host}</td>
                <td>{topics}</td>
                <td class="end actions">
                    <button on:click=move |_| show.set(Some(id))>"Deliveries"</button>
                    <button on:click=test>"Send a test"</button>
                    <ConfirmButton
                        label="Remove"
                        question
                        consequence="Its waiting messages and its log of deliveries go with it."
                        confirm="Remove webhook"
                        call=remove
                    />
                </td>
            </tr>
        }
    };
    let empty = || view! { <Empty title="No webhook yet">"One tells Slack or your own service of reviews, releases, stops and windows."</Empty> };
    let added = move |webhook| {
        adding.set(false);
        secret.set(Secret::webhook(webhook));
    };
    view! {
        <Heading title="Webhooks">
            <button class="primary" on:click=move |_| adding.set(true)>"Add a webhook"</button>
        </Heading>
        {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
        <div class="card">
            <Listing list=move || api::webhooks(&here.id()) columns=&["Name", "Host", "Told of", ""] row empty />
        </div>
        {move || shown.get().map(|webhook| view! { <Deliveries webhook /> })}
        <Show when=move || adding.get()>
            <AddDialog on_added=Callback::new(added) on_close=move || adding.set(false) />
        </Show>
        {move || secret.get().map(|it| view! { <SecretDialog secret=it on_close=move || secret.set(None) /> })}
    }
    .into_any()
}

fn label(topic: Topic) -> &'static str {
    match topic {
        Topic::ReviewRequested => "Review requested",
        Topic::Published => "Published",
        Topic::Suspended => "Suspended",
        Topic::Stopped => "Stopped",
        Topic::StopLifted => "Stop lifted",
        Topic::WindowStarted => "Window started",
        Topic::WindowEnded => "Window ended",
    }
}
