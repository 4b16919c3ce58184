//! Tells other systems what happened, at least once.
//!
//! ```text
//! an event's transaction → announce ─┬→ outbox (store) → courier → receiver
//!          a window's edge → windows ┘
//! ```

use std::fmt::Display;
use std::sync::Arc;

use base64::prelude::*;
use events::EnvironmentId;
use events::webhook::Format;
use ipnet::IpNet;
use manifests::time::{Instant, rfc3339};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::PgPool;
use url::Url;

use crate::http::PublicUrl;
use crate::log::Reader;
use crate::secret::random_bytes;
use crate::tasks::Task;

mod announce;
mod courier;
mod pacing;
mod reach;
mod routes;
pub mod store;
mod turns;
mod windows;

pub use announce::announce;
pub use routes::routes;

pub struct Webhooks {
    pub db: PgPool,
    pub log: Reader,
    /// The private networks that the operator lets webhooks reach.
    pub allowed_networks: Vec<IpNet>,
    pub public_url: PublicUrl,
}

pub fn tasks(webhooks: &Arc<Webhooks>) -> [Task; 2] {
    [
        Task::new("webhook deliveries", webhooks, courier::run),
        Task::new("webhook windows", webhooks, windows::run),
    ]
}

/// Where a webhook's messages go, and what signs them. It has no `Debug`, since both are secrets.
pub struct Endpoint {
    pub url: String,
    pub secret: String,
}

impl Endpoint {
    pub fn new(url: Url) -> Self {
        Self {
            url: url.into(),
            secret: format!("whsec_{}", BASE64_STANDARD.encode(random_bytes())),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub r#type: String,
    pub time: Instant,
    /// One sentence, for people.
    pub text: String,
    /// The console's page about it.
    pub path: String,
    pub data: Value,
}

/// What a message says to people.
pub struct Summary {
    /// One sentence, which follows the environment's name.
    pub text: String,
    /// The page that shows it: what follows the environment in the console's paths.
    pub page: String,
}

impl Message {
    /// `data` must be an object. The game and the environment are added to it.
    pub fn new(
        r#type: impl Display,
        environment: &EnvironmentId,
        time: Instant,
        Summary { text, page }: Summary,
        mut data: Value,
    ) -> Self {
        data["game"] = json!(environment.game);
        data["environment"] = json!(environment.name);
        let text = format!("{environment}: {text}");
        let path = format!("/g/{environment}/{page}");
        Self { r#type: r#type.to_string(), time, text, path, data }
    }

    fn body(&self, format: Format, link: Option<&Url>) -> String {
        let body = match format {
            Format::Standard => {
                let mut data = self.data.clone();
                data["text"] = json!(self.text);
                data["url"] = json!(link.map(Url::as_str));
                json!({ "type": self.r#type, "timestamp": rfc3339(self.time), "data": data })
            }
            Format::Slack => {
                // Unescaped, a title could hold a link or call the whole channel.
                let text =
                    self.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({ "text": text + &link.map(|url| format!(" <{url}|Open>")).unwrap_or_default() })
            }
        };
        body.to_string()
    }
}
