use api::{Attempt, DeliveryView};
use events::WebhookId;
use leptos::prelude::*;

use super::refresh_timer;
use crate::ui::clock::{Ago, Time, use_clock};
use crate::ui::parts::{Badge, Card, Empty, Listing, ProblemNotice, Tone};
use crate::ui::requests::{self, Submission};

#[component]
pub fn Deliveries(webhook: WebhookId) -> impl IntoView {
    let tick = refresh_timer();
    let list = move || {
        tick.track();
        requests::deliveries(webhook)
    };
    let clock = use_clock();
    let submission = Submission::new();
    let attempt = |Attempt { time, status, error }| {
        let answer = status.map(|status| format!("answered {status}")).or(error);
        view! { <p class="small"><Time at=time /> ": " {answer}</p> }
    };
    let row =
        move |DeliveryView {
                  number, r#type, text, delivered, next_attempt_at, attempts, ..
              }| {
            let (tone, standing) = match (delivered, next_attempt_at) {
                (true, _) => (Tone::Good, "delivered"),
                (false, Some(_)) => (Tone::Caution, "waiting"),
                (false, None) => (Tone::Danger, "given up"),
            };
            // A delivery that is already due shows no next time: it waits for its turn, or for its
            // webhook to be resumed.
            let planned = next_attempt_at.filter(|at| *at > untrack(|| clock.now()));
            let next = planned.map(|at| view! { <p class="muted small">"Next: " <Ago at /></p> });
            let retry = move |_| submission.send(requests::retry_delivery(webhook, number), drop);
            view! {
                <tr>
                    <td class="main">{text} <p class="muted small">{r#type}</p></td>
                    <td><Badge tone text=standing /></td>
                    <td>{attempts.into_iter().map(attempt).collect_view()} {next}</td>
                    <td class="end actions"><button on:click=retry>"Send again"</button></td>
                </tr>
            }
        };
    let empty =
        || view! { <Empty title="Nothing has been sent">"The last 30 days are kept."</Empty> };
    view! {
        <Card title=format!("Deliveries of {webhook}")>
            {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
            <Listing list columns=&["Message", "State", "Attempts", ""] row empty parameter="delivery-pages" />
        </Card>
    }
}
