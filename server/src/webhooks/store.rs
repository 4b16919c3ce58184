//! The tables of webhooks and of their deliveries.

use std::collections::HashMap;

use api::{Attempt, DeliveryView};
use events::WebhookId;
use manifests::time::Instant;
use projections::read_models::Slice;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, Result};

use super::windows::{Aired, Progress};
use super::{Endpoint, Message, turns};

/// How a webhook is doing.
pub struct Status {
    pub url: String,
    /// How many of its messages have failed and are not delivered.
    pub undelivered: u64,
    pub off_since: Option<Instant>,
    pub paused_until: Option<Instant>,
}

pub async fn add(db: &mut PgConnection, id: WebhookId, endpoint: &Endpoint) -> Result<()> {
    sqlx::query!(
        "INSERT INTO webhooks (id, url, secret) VALUES ($1, $2, $3)",
        id.0.cast_signed(),
        endpoint.url,
        endpoint.secret
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn remove(db: &mut PgConnection, id: WebhookId) -> Result<()> {
    sqlx::query!("DELETE FROM webhooks WHERE id = $1", id.0.cast_signed()).execute(db).await?;
    Ok(())
}

pub async fn statuses(db: &PgPool) -> Result<HashMap<WebhookId, Status>> {
    let rows = sqlx::query!(
        r#"SELECT id, url, (
               SELECT count(*) FROM webhook_deliveries
               WHERE webhook = webhooks.id AND NOT delivered AND attempts <> '[]'
           ) AS "undelivered!", (
               SELECT since FROM webhooks_off WHERE webhook = webhooks.id
           ) AS off_since, (
               SELECT paused_until FROM webhook_turns
               WHERE address = webhook_address(url) AND paused_until > now()
           ) AS paused_until
           FROM webhooks"#
    );
    let statuses = rows.fetch_all(db).await?.into_iter().map(|row| {
        let status = Status {
            url: row.url,
            undelivered: row.undelivered.cast_unsigned(),
            off_since: row.off_since,
            paused_until: row.paused_until,
        };
        (WebhookId(row.id.cast_unsigned()), status)
    });
    Ok(statuses.collect())
}

/// A message for a webhook that has been removed meanwhile is dropped.
pub async fn enqueue(db: &mut PgConnection, messages: &[(WebhookId, Message)]) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    let (ids, messages): (Vec<_>, Vec<_>) =
        messages.iter().map(|(id, message)| (id.0.cast_signed(), Json(message))).unzip();
    sqlx::query!(
        "INSERT INTO webhook_deliveries (webhook, message)
         SELECT id, message
         FROM unnest($1::bigint[], $2::jsonb[]) WITH ORDINALITY AS new (id, message, place)
         JOIN webhooks USING (id) ORDER BY place",
        &ids,
        &messages as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Makes a message due now, and says whether there is such a one.
pub async fn retry(db: &PgPool, webhook: WebhookId, number: i64) -> Result<bool> {
    let update = sqlx::query!(
        "UPDATE webhook_deliveries SET next_attempt_at = now() WHERE webhook = $1 AND number = $2",
        webhook.0.cast_signed(),
        number,
    );
    Ok(update.execute(db).await?.rows_affected() > 0)
}

/// A webhook's deliveries, the newest first.
pub async fn deliveries(
    db: &PgPool,
    webhook: WebhookId,
    slice: Slice,
) -> Result<Vec<DeliveryView>> {
    let rows = sqlx::query!(
        r#"SELECT number, 'msg_' || id AS "id!", message AS "message: Json<Message>", delivered,
               attempts AS "attempts: Json<Vec<Attempt>>", next_attempt_at
           FROM webhook_deliveries WHERE webhook = $1 AND number < $2
           ORDER BY number DESC LIMIT $3"#,
        webhook.0.cast_signed(),
        slice.cursor.unwrap_or(i64::MAX),
        slice.limit,
    );
    let views = rows.fetch_all(db).await?.into_iter().map(|row| DeliveryView {
        number: row.number,
        id: row.id,
        r#type: row.message.0.r#type,
        text: row.message.0.text,
        time: row.message.0.time,
        delivered: row.delivered,
        next_attempt_at: row.next_attempt_at,
        attempts: row.attempts.0,
    });
    Ok(views.collect())
}

/// Locks a webhook's row, and reads how far it has been told of windows. The lock is a weak one,
/// which lets the writer go on queueing messages.
pub async fn lock_progress(db: &mut PgConnection, id: WebhookId) -> Result<Option<Progress>> {
    // A node that freezes here must not silence the others.
    sqlx::query!("SET LOCAL idle_in_transaction_session_timeout = '30s'").execute(&mut *db).await?;
    let row = sqlx::query!(
        r#"SELECT told_until, running AS "running: Json<Vec<Aired>>" FROM webhooks
           WHERE id = $1 FOR NO KEY UPDATE"#,
        id.0.cast_signed(),
    );
    let row = row.fetch_optional(db).await?;
    Ok(row.map(|row| Progress {
        told_until: row.told_until,
        running: row.running.map(|json| json.0),
    }))
}

pub async fn advance(
    db: &mut PgConnection,
    id: WebhookId,
    until: Instant,
    running: &[Aired],
) -> Result<()> {
    sqlx::query!(
        "UPDATE webhooks SET told_until = $2, running = $3 WHERE id = $1",
        id.0.cast_signed(),
        until,
        Json(running) as _
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn sweep(db: &PgPool) -> Result<()> {
    turns::sweep(db).await?;
    sqlx::query!(
        "DELETE FROM webhook_deliveries
         WHERE next_attempt_at IS NULL AND created_at < now() - interval '30 days'"
    )
    .execute(db)
    .await?;
    Ok(())
}
