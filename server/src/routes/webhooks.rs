use api::{DeliveryView, NewWebhook, Page, WebhookView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::Permission;
use events::webhook::{Subscription, Topic};
use events::{Command, EnvironmentId, Event, WebhookId};
use serde_json::{Value, json};
use sqlx::PgPool;
use tokio::task::block_in_place;
use url::Url;

use crate::clock;
use crate::http::{
    ApiError, App, EnvironmentPath, Paging, Params, Path, Result, Scope, Staff, Write, to_json,
};
use crate::webhooks::reach::Reach;
use crate::webhooks::{Endpoint, Message, store, turns};
use crate::writer::{Outcome, Unlogged};

pub async fn list(
    State(node): App,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<WebhookView>>> {
    let id = &scope.environment.id;
    scope.staff.context().environment(id, Permission::Administer)?;
    let standings = store::standings(&node.pool).await?;
    let views = scope.staff.state.webhooks_in(id).filter_map(|(id, subscription)| {
        let standing = standings.get(&id)?;
        Some(WebhookView {
            host: host(&standing.url),
            undelivered: standing.undelivered,
            off_since: standing.off_since,
            paused_until: standing.paused_until,
            ..view(id, subscription)
        })
    });
    paging.page_of_sorted(views, |view| view.id).map(Json)
}

/// Adds a webhook. Its secret is in this answer and in no other.
pub async fn add(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<(StatusCode, Json<Value>)> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let NewWebhook { name, url, topics, format } = write.json()?;
    let url = block_in_place(|| Reach(write.node.settings.webhook_allow.clone()).vet(&url));
    let endpoint = Endpoint::new(url.map_err(|why| ApiError::invalid("/url", why))?);
    let host = host(&endpoint.url);
    let secret = endpoint.secret.clone();
    let topics = topics.unwrap_or_else(|| Topic::ALL.into());
    let subscription =
        Subscription { environment, name, topics, format: format.unwrap_or_default() };
    let order = write.order(Command::AddWebhook(subscription), added);
    let mut reply = write.node.writer.execute(order.with(Unlogged::Endpoint(endpoint))).await?;
    reply.answer["host"] = host.into();
    if !reply.repeated {
        reply.answer["secret"] = secret.into();
    }
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn remove(Path(id): Path<WebhookId>, write: Write) -> Result<StatusCode> {
    write.execute(Command::RemoveWebhook(id), |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn deliveries(
    State(node): App,
    staff: Staff,
    Path(id): Path<WebhookId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<DeliveryView>>> {
    staff.context().webhook(id)?;
    let deliveries = store::deliveries(&node.pool, id, paging.slice()?).await?;
    Ok(Json(paging.page(deliveries, |it| it.number)))
}

/// Queues a message that only shows that the receiver is reached.
pub async fn test(
    State(node): App,
    mut staff: Staff,
    Path(id): Path<WebhookId>,
) -> Result<StatusCode> {
    staff.state = node.writer.fresh_state().await;
    let webhook = staff.context().webhook(id)?;
    ensure_on(&node.pool, id).await?;
    let told = (format!("this is a test of the webhook “{}”.", webhook.name), "webhooks".into());
    let message = Message::new("webhook.test", &webhook.environment, clock::now(), told, json!({}));
    store::enqueue(&mut *node.pool.acquire().await?, &[(id, message)]).await?;
    Ok(StatusCode::ACCEPTED)
}

/// Sends a message again, now and with the same id.
pub async fn retry(
    State(node): App,
    mut staff: Staff,
    Path((id, number)): Path<(WebhookId, i64)>,
) -> Result<StatusCode> {
    staff.state = node.writer.fresh_state().await;
    staff.context().webhook(id)?;
    ensure_on(&node.pool, id).await?;
    let exists = store::retry(&node.pool, id, number).await?;
    exists
        .then_some(StatusCode::ACCEPTED)
        .ok_or_else(|| ApiError::not_found(format!("delivery {number}")))
}

/// Switches on a webhook that a 410 switched off, and ends any pause that its receiver asked for.
pub async fn resume(
    State(node): App,
    mut staff: Staff,
    Path(id): Path<WebhookId>,
) -> Result<StatusCode> {
    staff.state = node.writer.fresh_state().await;
    staff.context().webhook(id)?;
    turns::resume(&node.pool, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn ensure_on(pool: &PgPool, id: WebhookId) -> Result<()> {
    if turns::is_off(pool, id).await? {
        let detail =
            format!("webhook {id} is off, since its receiver answered 410; resume it first");
        return Err(ApiError::new(StatusCode::CONFLICT, "wrong-state", detail));
    }
    Ok(())
}

fn added(Outcome { events, .. }: &Outcome) -> Value {
    to_json(&events.iter().find_map(|recorded| match &recorded.event {
        Event::WebhookAdded(it) => Some(view(it.webhook, &it.subscription)),
        _ => None,
    }))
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
