//! Carries queued messages to their receivers. A crash loses nothing: a claim runs out, and the
//! message goes again with the same id.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use api::Attempt;
use events::WebhookId;
use events::webhook::Format;
use standardwebhooks::{
    HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook,
};
use tokio::task::{JoinHandle, block_in_place};
use ureq::Agent;
use ureq::http::header::RETRY_AFTER;
use ureq::unversioned::transport::DefaultConnector;

use super::Webhooks;
use super::pacing::{self, Answer};
use super::reach::AddressFilter;
use super::turns::{self, Claimed};
use crate::clock;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

/// Each webhook has a task of its own, so a slow receiver holds up no other.
pub async fn run(webhooks: Arc<Webhooks>) {
    // A redirect or a proxy would take a message past the check of its address.
    let config = Agent::config_builder().max_redirects(0).proxy(None).http_status_as_error(false);
    let config = config.timeout_global(Some(REQUEST_TIMEOUT)).user_agent("Almanac");
    let config = config.tls_config(client::tls_config()).build();
    let agent = Agent::with_parts(
        config,
        DefaultConnector::new(),
        AddressFilter(webhooks.allowed_networks.clone()),
    );
    let mut rounds: HashMap<WebhookId, JoinHandle<()>> = HashMap::new();
    loop {
        for (_, round) in rounds.extract_if(|_, round| round.is_finished()).collect::<Vec<_>>() {
            // The driver sees only this task, so a round's panic is passed on to be counted.
            if let Some(panic) = round.await.err().and_then(|error| error.try_into_panic().ok()) {
                std::panic::resume_unwind(panic);
            }
        }
        for (&id, subscription) in &webhooks.log.state().webhooks {
            let round =
                || tokio::spawn(drain(webhooks.clone(), agent.clone(), id, subscription.format));
            rounds.entry(id).or_insert_with(round);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn drain(webhooks: Arc<Webhooks>, agent: Agent, webhook: WebhookId, format: Format) {
    let all = async {
        while let Some(claimed) = turns::claim(&webhooks.db, webhook, 2 * REQUEST_TIMEOUT).await? {
            let body = claimed
                .message
                .body(format, webhooks.public_url.link(&claimed.message.path).as_ref());
            let time = clock::now();
            let answer = block_in_place(|| send(&agent, &claimed, time.timestamp(), &body));
            let verdict =
                pacing::judge(answer.as_ref().ok(), &claimed.attempts, format, fastrand::f64());
            let status = answer.as_ref().ok().map(|answer| answer.status);
            let attempt = Attempt { time, status, error: answer.err() };
            turns::record(&webhooks.db, &claimed, &attempt, &verdict).await?;
            if verdict.switches_off {
                tracing::warn!(%webhook, "switched a webhook off, since its receiver answered 410");
            }
        }
        Ok::<_, sqlx::Error>(())
    };
    if let Err(error) = all.await {
        tracing::debug!(%webhook, %error, "could not work through the outbox");
    }
}

/// The answer's body is not read, so a webhook cannot be used to fetch pages.
fn send(agent: &Agent, claimed: &Claimed, timestamp: i64, body: &str) -> Result<Answer, String> {
    let Claimed { id, endpoint, .. } = claimed;
    let signature =
        Webhook::new(&endpoint.secret).and_then(|key| key.sign(id, timestamp, body.as_bytes()));
    let request = agent
        .post(&endpoint.url)
        .content_type("application/json")
        .header(HEADER_WEBHOOK_ID, id)
        .header(HEADER_WEBHOOK_TIMESTAMP, timestamp)
        .header(HEADER_WEBHOOK_SIGNATURE, signature.map_err(|why| why.to_string())?);
    let response = request.send(body).map_err(|error| match error {
        ureq::Error::Other(why) => why.to_string(),
        ureq::Error::Io(why) => why.to_string(),
        ureq::Error::Timeout(_) => {
            format!("no answer came in {} seconds", REQUEST_TIMEOUT.as_secs())
        }
        other => other.to_string(),
    })?;
    let header = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    Ok(Answer {
        status: response.status().as_u16(),
        retry_after: header.and_then(|header| pacing::retry_after(header, SystemTime::now())),
    })
}
