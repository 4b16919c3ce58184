//! What the HTTP API takes and returns. The server and the console share these types.
//!
//! The doc comments of a type that derives `JsonSchema` are published in the OpenAPI document. A type
//! that the state holds too, such as `ChangeState`, is defined in `events` and re-exported here.
//!
//! A manifest in an answer is read as `manifests::Trusted`, which keeps the console small. A request
//! holds plain JSON, which the server reads strictly.
//!
//! `E` below is `/v1/games/{game}/environments/{environment}`.

use events::UserId;
use manifests::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

mod bulk;
mod catalogue;
mod changes;
mod charity;
mod claims;
mod effects;
mod flags;
mod fleet;
mod games;
mod gifts;
mod goals;
mod imports;
mod ladders;
mod languages;
mod log;
mod odds;
mod outcomes;
mod overrides;
mod people;
mod resolving;
mod review;
mod saved;
mod seasons;
mod switches;
mod tie_ins;
mod tiers;
mod webhooks;

pub use bulk::*;
pub use catalogue::*;
pub use changes::*;
pub use charity::*;
pub use claims::*;
pub use effects::*;
pub use flags::*;
pub use fleet::*;
pub use games::*;
pub use gifts::*;
pub use goals::*;
pub use imports::*;
pub use ladders::*;
pub use languages::*;
pub use log::*;
pub use odds::*;
pub use outcomes::*;
pub use overrides::*;
pub use people::*;
pub use resolving::*;
pub use review::*;
pub use saved::*;
pub use seasons::*;
pub use switches::*;
pub use tie_ins::*;
pub use tiers::*;
pub use webhooks::*;

/// Every list. Send `next` as `cursor` for the page after it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}

/// Narrows a list of changes, releases or events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Narrowing {
    /// Words that must each be in its title or summary, in any case. Of an event, they may be in the
    /// name of who caused it or whom it is about.
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    /// Who wrote the change, published the release or caused the event.
    pub by: Option<UserId>,
}

/// Every error, as an RFC 9457 problem document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// `urn:almanac:problem:<code>`.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    /// What went wrong and what to do about it.
    pub detail: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}
