//! Tells other systems what happened, at least once.
//!
//! ```text
//! an event's transaction → announce ─┬→ outbox (store) → courier → receiver
//!          a window's edge → windows ┘
//! ```

use std::fmt::Display;

use base64::prelude::*;
use events::EnvironmentId;
use events::webhook::Format;
use manifests::time::{Instant, rfc3339};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::secret::random_bytes;

mod announce;
pub mod courier;
mod pacing;
pub mod reach;
pub mod store;
pub mod turns;
pub mod windows;

pub use announce::announce;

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

impl Message {
    /// `page` follows the environment in the console's paths, and `data` is an object.
    pub fn new(
        r#type: impl Display,
        environment: &EnvironmentId,
        time: Instant,
        (text, page): (String, String),
        mut data: Value,
    ) -> Self {
        (data["game"], data["environment"]) = (json!(environment.game), json!(environment.name));
        let text = format!("{environment}: {text}");
        let path = format!("/g/{environment}/{page}");
        Self { r#type: r#type.to_string(), time, text, path, data }
    }

    fn body(&self, format: Format, link: Option<&Url>) -> String {
        let body = match format {
            Format::Standard => {
                let mut data = self.data.clone();
                (data["text"], data["url"]) = (json!(self.text), json!(link.map(Url::as_str)));
                json!({ "type": self.r#type, "timestamp": rfc3339(self.time), "data": data })
            }
            Format::Slack => {
                // Unescaped, a title could hold a link or call the whole channel.
                let text =
                    self.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({ "text": text + &link.map(|it| format!(" <{it}|Open>")).unwrap_or_default() })
            }
        };
        body.to_string()
    }
}
