//! Webhooks and their deliveries.

use std::collections::BTreeSet;

use events::WebhookId;
use events::webhook::{Format, Topic};
use manifests::time::Instant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `POST E/webhooks`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NewWebhook {
    #[schemars(length(min = 1, max = 200))]
    pub name: String,
    #[schemars(length(max = 2000), extend("writeOnly" = true))]
    pub url: String,
    /// All by default.
    #[schemars(length(min = 1))]
    pub topics: Option<BTreeSet<Topic>>,
    pub format: Option<Format>,
}

/// An item of `GET E/webhooks`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookView {
    pub id: WebhookId,
    pub name: String,
    /// The rest of its address can be a secret.
    pub host: String,
    pub topics: BTreeSet<Topic>,
    pub format: Format,
    /// How many of its messages have failed an attempt, and are not delivered.
    pub undelivered: u64,
    /// When its receiver answered 410. Nothing is sent until it is resumed.
    pub off_since: Option<Instant>,
    /// The end of a pause that its receiver has asked for.
    pub paused_until: Option<Instant>,
    /// What its messages are signed with. Only the first answer to its creation has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

/// An item of `GET /v1/webhooks/{id}/deliveries`, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryView {
    /// Its place in the log of deliveries.
    pub number: i64,
    /// Its `webhook-id`, the same at every attempt.
    pub id: String,
    pub r#type: String,
    pub text: String,
    pub time: Instant,
    pub delivered: bool,
    /// Null once it is delivered or given up.
    pub next_attempt_at: Option<Instant>,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub time: Instant,
    /// The receiver's answer.
    pub status: Option<u16>,
    /// Why there was none.
    pub error: Option<String>,
}
