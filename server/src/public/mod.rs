//! The page that anyone may see, for an environment whose settings ask for one.
//!
//! A request costs a look-up in memory. The first to find the page out of date renders the next.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError};

use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use events::EnvironmentId;
use manifests::Digest;
use manifests::time::Instant;
use projections::Environment;
use tokio::sync::Mutex;

use crate::clock;
use crate::http::{App, EnvironmentPath, Path, Result};
use crate::node::Node;

mod calendar;
mod content;
mod drive;
mod markdown;
mod sight;
mod standings;

use content::Content;
pub use drive::drive;

const STYLE: &str = include_str!("../../templates/public/style.css");

static POLICY: LazyLock<String> = LazyLock::new(|| policy(STYLE));

/// A page with this style may load nothing and run nothing, whatever text it holds.
pub fn policy(style: &str) -> String {
    format!(
        "default-src 'none'; style-src 'sha256-{}'; img-src data:; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'",
        BASE64_STANDARD.encode(Digest::of(style).0)
    )
}

#[derive(Default)]
pub struct PublicPages {
    /// The last rendering of each. Its lock is held while the next is made, so a crowd makes one.
    environments: std::sync::Mutex<HashMap<EnvironmentId, Arc<Mutex<Option<Rendered>>>>>,
    drives: drive::DrivePages,
}

struct Rendered {
    html: Bytes,
    log_position: u64,
    until: Instant,
}

#[derive(Template)]
#[template(path = "public/absent.html")]
struct Absent;

/// A page that is not public is answered exactly as that of a game that does not exist.
pub async fn page(State(node): App, path: Result<Path<EnvironmentPath>>) -> Response {
    let state = node.writer.state();
    let public = path.ok().and_then(|Path(path)| {
        let environment = state.environments.get(&EnvironmentId::from(path))?;
        let game = state.games.get(&environment.id.game)?;
        environment.catalogue.settings()?.1.public_page.then_some((game, environment))
    });
    let (status, html) = match public {
        Some((game, environment)) => (StatusCode::OK, current(&node, game, environment).await),
        None => (StatusCode::NOT_FOUND, Absent.to_string().into()),
    };
    answer(status, html)
}

fn answer(status: StatusCode, html: Bytes) -> Response {
    (status, [(header::CONTENT_SECURITY_POLICY, POLICY.as_str())], Html(html)).into_response()
}

async fn current(node: &Node, game: &str, environment: &Environment) -> Bytes {
    let slot = {
        let mut slots =
            node.public_pages.environments.lock().unwrap_or_else(PoisonError::into_inner);
        slots.entry(environment.id.clone()).or_default().clone()
    };
    let mut slot = slot.lock().await;
    let now = clock::now();
    let log_position = environment.log_position;
    if let Some(held) = slot.as_ref().filter(|it| it.log_position >= log_position && now < it.until)
    {
        return held.html.clone();
    }
    let stopped = environment.catalogue.taken_down_by(environment.stops.keys());
    let content = Content::gather(&node.pool, game, environment, &stopped, now).await;
    let html = content.to_string().into();
    slot.insert(Rendered { html, log_position, until: content.until }).html.clone()
}
