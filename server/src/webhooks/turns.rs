//! Whose turn it is to be sent. The turns are rows, so all nodes together keep to a receiver's pace.

use std::time::Duration;

use api::Attempt;
use events::WebhookId;
use sqlx::types::Json;
use sqlx::{PgPool, Result};

use super::pacing::Verdict;
use super::{Endpoint, Message};

/// A message that this node alone is sending, for now.
pub struct Claimed {
    webhook: WebhookId,
    number: i64,
    pub id: String,
    pub message: Message,
    pub endpoint: Endpoint,
    pub attempts: Vec<Attempt>,
}

/// Takes the next message that is due, and its address's turn. If no attempt is recorded within
/// `lease`, both are free again.
pub async fn claim(db: &PgPool, webhook: WebhookId, lease: Duration) -> Result<Option<Claimed>> {
    // `open` spares a waiting webhook any write. The upsert decides between nodes that race.
    let row = sqlx::query!(
        r#"WITH open AS (
               SELECT url, secret FROM webhooks
               WHERE id = $1
                   AND NOT EXISTS (SELECT FROM webhooks_off WHERE webhook = $1)
                   AND NOT EXISTS (
                       SELECT FROM webhook_turns WHERE address = webhook_address(url)
                           AND greatest(busy_until, paused_until) > now()
                   )
           ), due AS (
               SELECT number FROM webhook_deliveries
               WHERE webhook = $1 AND next_attempt_at <= now() AND EXISTS (SELECT FROM open)
               ORDER BY message->>'type' LIKE 'window.%', number LIMIT 1 FOR UPDATE SKIP LOCKED
           ), turn AS (
               INSERT INTO webhook_turns AS turn (address, busy_until)
               SELECT webhook_address(url), now() + make_interval(secs => $2) FROM open, due
               ON CONFLICT (address) DO UPDATE SET busy_until = excluded.busy_until
               WHERE greatest(turn.busy_until, turn.paused_until) <= now()
               RETURNING busy_until
           )
           UPDATE webhook_deliveries AS delivery SET next_attempt_at = turn.busy_until
           FROM open, due, turn WHERE delivery.number = due.number
           RETURNING delivery.number, 'msg_' || id AS "id!", message AS "message: Json<Message>",
               url AS "url!", secret AS "secret!", attempts AS "attempts: Json<Vec<Attempt>>""#,
        webhook.0.cast_signed(),
        lease.as_secs_f64(),
    );
    Ok(row.fetch_optional(db).await?.map(|row| Claimed {
        webhook,
        number: row.number,
        id: row.id,
        message: row.message.0,
        endpoint: Endpoint { url: row.url, secret: row.secret },
        attempts: row.attempts.0,
    }))
}

/// Notes an attempt and gives the turn back. It opens no transaction, so a node that freezes holds no lock.
pub async fn record(
    db: &PgPool,
    claimed: &Claimed,
    attempt: &Attempt,
    verdict: &Verdict,
) -> Result<()> {
    if verdict.switches_off {
        // This comes first, so that no node finds the turn free and the webhook still on.
        sqlx::query!(
            "INSERT INTO webhooks_off (webhook) SELECT id FROM webhooks WHERE id = $1
             ON CONFLICT DO NOTHING",
            claimed.webhook.0.cast_signed(),
        )
        .execute(db)
        .await?;
    }
    sqlx::query!(
        "WITH noted AS (
             UPDATE webhook_deliveries
             SET attempts = attempts || $2, delivered = $3,
                 next_attempt_at = now() + make_interval(secs => $4)
             WHERE number = $1
         )
         UPDATE webhook_turns
         SET busy_until = now() + make_interval(secs => $6),
             paused_until = now() + make_interval(secs => $7)
         WHERE address = webhook_address($5)",
        claimed.number,
        Json([attempt]) as _,
        verdict.is_delivered,
        verdict.retry_in.map(|wait| wait.as_secs_f64()),
        claimed.endpoint.url,
        verdict.gap.as_secs_f64(),
        verdict.pause.map(|pause| pause.as_secs_f64()),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn is_off(db: &PgPool, webhook: WebhookId) -> Result<bool> {
    sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM webhooks_off WHERE webhook = $1) AS "is_off!""#,
        webhook.0.cast_signed(),
    )
    .fetch_one(db)
    .await
}

/// Switches a webhook on, ends any pause that its receiver asked for, and sends all that waits.
pub async fn resume(db: &PgPool, webhook: WebhookId) -> Result<()> {
    sweep(db).await?;
    sqlx::query!(
        "WITH switched_on AS (DELETE FROM webhooks_off WHERE webhook = $1),
         hastened AS (
             UPDATE webhook_deliveries SET next_attempt_at = now()
             WHERE webhook = $1 AND next_attempt_at > now()
         )
         UPDATE webhook_turns SET paused_until = NULL
         FROM webhooks WHERE id = $1 AND address = webhook_address(url)",
        webhook.0.cast_signed(),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Gives up what has waited three days for a webhook that is off, and forgets turns that are long over.
pub async fn sweep(db: &PgPool) -> Result<()> {
    sqlx::query!(
        "WITH given_up AS (
             UPDATE webhook_deliveries SET next_attempt_at = NULL
             WHERE webhook IN (SELECT webhook FROM webhooks_off)
                 AND next_attempt_at < now() - interval '3 days'
         )
         DELETE FROM webhook_turns WHERE greatest(busy_until, paused_until) < now() - interval '1 day'"
    )
    .execute(db)
    .await?;
    Ok(())
}
