//! The messages that an event leads to. None holds anything that is under embargo at its time.

use api::ChangeState;
use events::webhook::Topic;
use events::{EnvironmentId, Event, Recorded, WebhookId};
use manifests::time::Instant;
use manifests::{Catalogue, Manifest, Ref};
use projections::{Change, State};
use serde_json::{Value, json};

use super::Message;

/// `before` and `after` are the states around the command that `recorded` is part of.
pub fn announce(before: &State, after: &State, recorded: &Recorded) -> Vec<(WebhookId, Message)> {
    if after.webhooks.is_empty() {
        return Vec::new();
    }
    let Some(News { topic, environment, told, data }) = news(before, after, recorded) else {
        return Vec::new();
    };
    let message = Message::new(topic, &environment, recorded.entry.time, told, data);
    let listeners = after.webhooks_in(&environment).filter(|(_, it)| it.topics.contains(&topic));
    listeners.map(|(id, _)| (id, message.clone())).collect()
}

struct News {
    topic: Topic,
    environment: EnvironmentId,
    /// In words, and the page that shows it.
    told: (String, String),
    data: Value,
}

fn news(before: &State, after: &State, Recorded { entry, event, .. }: &Recorded) -> Option<News> {
    let of_change = |topic, change: &Change, what: &str, mut data: Value| {
        let environment = change.content.environment.clone();
        let catalogue = &before.environments.get(&environment)?.catalogue;
        // Until it is published, a change lifts no embargo.
        let is_public = |&(reference, put): &(&Ref, Option<&Manifest>)| {
            let is_replaced = topic == Topic::Published && put.is_some();
            put.is_none_or(|it| it.is_revealed(entry.time))
                && (is_replaced || is_revealed(catalogue, reference, entry.time))
        };
        // A title can name anything in its change.
        let (public, secret): (Vec<_>, Vec<_>) = change.content.edit.entries().partition(is_public);
        let title = secret.is_empty().then_some(&change.content.title);
        (data["change"], data["title"]) = (json!(change.id), json!(title));
        data["refs"] = public.iter().map(|(reference, _)| json!(reference)).collect();
        let title = title.map(|title| format!(", “{title}”,")).unwrap_or_default();
        let told =
            (format!("change {}{title} {what}.", change.id), format!("changes/{}", change.id));
        Some(News { topic, environment, told, data })
    };
    let of_stop = |topic, id: &EnvironmentId, reference: &Ref, what: String, mut data: Value| {
        let catalogue = &after.environments.get(id)?.catalogue;
        let manifest = catalogue.get(reference).filter(|it| it.is_revealed(entry.time))?;
        (data["ref"], data["name"]) = (json!(reference), json!(manifest.name));
        let told = (format!("{} {what}", manifest.name), format!("catalogue/{reference}"));
        Some(News { topic, environment: id.clone(), told, data })
    };
    match event {
        Event::ChangeSubmitted(it) => {
            let change =
                after.changes.get(&it.change).filter(|it| it.state == ChangeState::InReview)?;
            let needs =
                json!({ "approvalsNeeded": change.approvals_needed, "signOffs": it.sign_offs });
            of_change(Topic::ReviewRequested, change, "awaits review", needs)
        }
        Event::ChangeReturned(_) | Event::ChangeRejected(_) => {
            let rejected = matches!(event, Event::ChangeRejected(_));
            let what = if rejected { "is rejected" } else { "needs changes, and is a draft again" };
            of_change(
                Topic::Returned,
                before.changes.get(&event.change()?)?,
                what,
                json!({ "rejected": rejected }),
            )
        }
        // The reason can name what is under embargo, so it stays on the change's page.
        Event::ChangeBlocked(blocked) => {
            let is_blocked = blocked.reason.is_some();
            let change = before
                .changes
                .get(&blocked.change)
                .filter(|change| change.blocked.is_some() != is_blocked)?;
            let what = match is_blocked {
                true => "will not be published at its time, unless someone acts",
                false => "will be published at its time after all",
            };
            let data =
                json!({ "blocked": is_blocked, "publishAt": change.appointment.as_ref()?.at });
            of_change(Topic::Blocked, change, what, data)
        }
        Event::ChangeSuspended(it) => {
            let what = "could not be published at its time, and is suspended";
            of_change(Topic::Suspended, after.changes.get(&it.change)?, what, json!({}))
        }
        Event::ReleasePublished(it) => {
            let what = format!("is published as release {}", it.release);
            of_change(
                Topic::Published,
                before.changes.get(&it.change)?,
                &what,
                json!({ "release": it.release }),
            )
        }
        Event::StopPlaced(it) => {
            let environment = after.environments.get(&it.environment)?;
            let mut others: Vec<_> =
                environment.casualties(&it.reference).into_iter().map(|it| it.reference).collect();
            others.retain(|other| is_revealed(&environment.catalogue, other, entry.time));
            let data = json!({ "reason": it.reason, "takesDown": others });
            of_stop(
                Topic::Stopped,
                &it.environment,
                &it.reference,
                format!("is stopped: “{}”", it.reason),
                data,
            )
        }
        Event::StopLifted(it) => of_stop(
            Topic::StopLifted,
            &it.environment,
            &it.reference,
            "is no longer stopped.".into(),
            json!({}),
        ),
        _ => None,
    }
}

fn is_revealed(catalogue: &Catalogue, reference: &Ref, at: Instant) -> bool {
    catalogue.get(reference).is_none_or(|manifest| manifest.is_revealed(at))
}
