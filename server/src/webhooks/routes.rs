//! Adding, watching and removing webhooks.

use api::{DeliveryView, NewWebhook, Page, WebhookView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::Permission;
use events::webhook::{Subscription, Topic};
use events::{Command, EnvironmentId, Event, WebhookId};
use serde_json::json;
use sqlx::PgPool;
use tokio::task::block_in_place;
use url::Url;

use super::reach::AddressFilter;
use super::{Endpoint, Message, Summary, Webhooks, store, turns};
use crate::clock;
use crate::http::{
    Accepted, ApiError, Created, Db, EnvironmentPath, Log, NoContent, Own, Paging, Params, Path,
    Result, Scope, Staff, Table, Write,
};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table<Webhooks> {
    Table::default()
        .on("GET E/webhooks", list, "Lists webhooks")
        .on("POST E/webhooks", add, "Adds a webhook, and shows its secret once")
        .takes::<NewWebhook>()
        .on("DELETE /v1/webhooks/{id}", remove, "Removes a webhook")
        .on("GET /v1/webhooks/{id}/deliveries", deliveries, "Lists a webhook's deliveries")
        .on("POST /v1/webhooks/{id}/deliveries/{number}/retry", retry, "Sends a message again")
        .on("POST /v1/webhooks/{id}/test", test, "Sends a test message")
        .on("POST /v1/webhooks/{id}/resume", resume, "Resumes a webhook that is off or paused")
}

async fn list(
    State(db): Db,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<WebhookView>>> {
    let id = &scope.environment.id;
    scope.staff.context().environment(id, Permission::Administer)?;
    let statuses = store::statuses(&db).await?;
    let views = scope.staff.state.webhooks_in(id).filter_map(|(id, subscription)| {
        let status = statuses.get(&id)?;
        Some(WebhookView {
            host: host(&status.url),
            undelivered: status.undelivered,
            off_since: status.off_since,
            paused_until: status.paused_until,
            ..view(id, subscription)
        })
    });
    paging.page_of_sorted(views, |view| view.id).map(Json)
}

/// Adds a webhook. Its secret is in this answer and in no other.
async fn add(
    State(webhooks): Own<Webhooks>,
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Created<Reply<WebhookView>>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let NewWebhook { name, url, topics, format } = write.json()?;
    let url =
        block_in_place(|| AddressFilter(webhooks.allowed_networks.clone()).validate_url(&url));
    let endpoint = Endpoint::new(url.map_err(|why| ApiError::invalid("/url", why))?);
    let host = host(&endpoint.url);
    let secret = endpoint.secret.clone();
    let topics = topics.unwrap_or_else(|| Topic::ALL.into());
    let subscription =
        Subscription { environment, name, topics, format: format.unwrap_or_default() };
    let answer = move |outcome: &Outcome| {
        let Event::WebhookAdded(added) = outcome.first_event()? else { return None };
        Some(view(added.webhook, &added.subscription))
    };
    let mut reply = write.execute_with(Command::AddWebhook(subscription), endpoint, answer).await?;
    // The stored answer outlasts the webhook, so it holds no part of the address.
    match &mut reply {
        Reply::First(webhook) => {
            webhook.host = host;
            webhook.secret = Some(secret);
        }
        Reply::Repeated(stored) => stored["host"] = host.into(),
    }
    Ok(Created(reply))
}

async fn remove(Path(id): Path<WebhookId>, write: Write) -> Result<NoContent> {
    write.execute(Command::RemoveWebhook(id)).await?;
    Ok(NoContent)
}

async fn deliveries(
    State(db): Db,
    staff: Staff,
    Path(id): Path<WebhookId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<DeliveryView>>> {
    staff.context().webhook(id)?;
    let deliveries = store::deliveries(&db, id, paging.slice()?).await?;
    Ok(Json(paging.page(deliveries, |delivery| delivery.number)))
}

/// Queues a message that only shows that the receiver is reached.
async fn test(
    State(db): Db,
    State(log): Log,
    mut staff: Staff,
    Path(id): Path<WebhookId>,
) -> Result<Accepted> {
    staff.state = log.fresh_state().await;
    let webhook = staff.context().webhook(id)?;
    ensure_on(&db, id).await?;
    let summary = Summary {
        text: format!("this is a test of the webhook “{}”.", webhook.name),
        page: "webhooks".into(),
    };
    let message =
        Message::new("webhook.test", &webhook.environment, clock::now(), summary, json!({}));
    store::enqueue(&mut *db.acquire().await?, &[(id, message)]).await?;
    Ok(Accepted)
}

/// Sends a message again, now and with the same id.
async fn retry(
    State(db): Db,
    State(log): Log,
    mut staff: Staff,
    Path((id, number)): Path<(WebhookId, i64)>,
) -> Result<Accepted> {
    staff.state = log.fresh_state().await;
    staff.context().webhook(id)?;
    ensure_on(&db, id).await?;
    let exists = store::retry(&db, id, number).await?;
    exists.then_some(Accepted).ok_or_else(|| ApiError::not_found(format!("delivery {number}")))
}

/// Switches on a webhook that a 410 switched off, and ends any pause that its receiver asked for.
async fn resume(
    State(db): Db,
    State(log): Log,
    mut staff: Staff,
    Path(id): Path<WebhookId>,
) -> Result<NoContent> {
    staff.state = log.fresh_state().await;
    staff.context().webhook(id)?;
    turns::resume(&db, id).await?;
    Ok(NoContent)
}

async fn ensure_on(pool: &PgPool, id: WebhookId) -> Result<()> {
    if turns::is_off(pool, id).await? {
        let detail =
            format!("webhook {id} is off, since its receiver answered 410; resume it first");
        return Err(ApiError::new(StatusCode::CONFLICT, "wrong-state", detail));
    }
    Ok(())
}

fn view(id: WebhookId, subscription: &Subscription) -> WebhookView {
    let Subscription { name, topics, format, .. } = subscription.clone();
    WebhookView {
        id,
        name,
        host: String::new(),
        topics,
        format,
        undelivered: 0,
        off_since: None,
        paused_until: None,
        secret: None,
    }
}

fn host(url: &str) -> String {
    Url::parse(url).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or_default()
}
