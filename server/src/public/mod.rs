//! The page that anyone may see, for an environment whose settings ask for one.
//!
//! A request costs a look-up in memory. The first request to find the page out of date renders it again.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError};

use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use events::EnvironmentId;
use manifests::Language;
use manifests::time::Instant;
use projections::Environment;
use sqlx::PgPool;
use tokio::sync::Mutex;

use crate::clock;
use crate::http::pages::{HTML, policy};
use crate::http::{Db, EnvironmentPath, Log, Own, Path, Result, Table};

mod calendar;
mod content;
mod goals;
mod markdown;
mod news;
mod odds;
mod past_odds;
mod reader;
mod sight;
mod standings;
mod words;

use content::Content;
pub use reader::Reader;
pub use sight::{Sight, for_players};
pub use words::Words;

/// Public, since the template of a drive's page, in `charity`, includes it too.
pub const STYLE: &str = concat!(
    include_str!("../../../web/style/0-typeface.css"),
    include_str!("../../../web/style/4-charts.css"),
    include_str!("../../templates/public/style.css"),
);

static POLICY: LazyLock<String> = LazyLock::new(|| policy(STYLE));

#[derive(Default)]
pub struct PublicPages {
    /// The last rendering of each environment's page, in each of its settings' languages.
    environments: std::sync::Mutex<HashMap<EnvironmentId, HashMap<Language, Slot>>>,
}

/// Its lock is held while the next rendering is made, so that many requests at once cause only one.
type Slot = Arc<Mutex<Option<Rendered>>>;

struct Rendered {
    html: Bytes,
    log_position: u64,
    until: Instant,
}

#[derive(Template)]
#[template(path = "public/absent.html")]
struct Absent<'a> {
    words: &'a Words,
}

pub fn routes() -> Table<PublicPages> {
    Table::default()
        .merge(past_odds::routes())
        .on("GET /public/{game}/{environment}", page, "The public page, if it is turned on")
        .with_its_query_untouched()
        .sends(200, &[HTML])
        .sends(404, &[HTML])
        .merge(news::routes())
}

async fn page(
    State(pages): Own<PublicPages>,
    State(db): Db,
    State(log): Log,
    reader: Reader,
    path: Result<Path<EnvironmentPath>>,
) -> Response {
    let state = log.state();
    let Some((game, environment)) = public_at(&state, path) else { return absent(&reader) };
    let words = reader.words(&environment.catalogue);
    found(current(&pages, &db, game, environment, &words).await, &words)
}

/// The game's name and the environment that `path` names, if that has a public page.
fn public_at(
    state: &projections::State,
    path: Result<Path<EnvironmentPath>>,
) -> Option<(&str, &Environment)> {
    let Path(path) = path.ok()?;
    let environment = state.environments.get(&EnvironmentId::from(path))?;
    let game = state.games.get(&environment.id.game)?;
    has_a_public_page(environment).then_some((game.as_ref(), environment))
}

fn has_a_public_page(environment: &Environment) -> bool {
    environment.catalogue.settings().is_some_and(|(_, settings)| settings.public_page)
}

pub fn found(html: Bytes, words: &Words) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (header::CONTENT_LANGUAGE, words.language.as_str()),
        (header::VARY, "Accept-Language"),
    ];
    (headers, Html(html)).into_response()
}

/// A page that is not public is answered exactly as that of a game that does not exist.
pub fn absent(reader: &Reader) -> Response {
    let words = &reader.plain_words();
    (StatusCode::NOT_FOUND, found(Absent { words }.to_string().into(), words)).into_response()
}

async fn current(
    pages: &PublicPages,
    db: &PgPool,
    game: &str,
    environment: &Environment,
    words: &Words,
) -> Bytes {
    let slot = {
        let mut slots = pages.environments.lock().unwrap_or_else(PoisonError::into_inner);
        let by_language = slots.entry(environment.id.clone()).or_default();
        by_language.retain(|language, _| words.offered.contains(language));
        by_language.entry(words.language.clone()).or_default().clone()
    };
    let mut slot = slot.lock().await;
    let now = clock::now();
    let log_position = environment.log_position;
    if let Some(held) =
        slot.as_ref().filter(|last| last.log_position >= log_position && now < last.until)
    {
        return held.html.clone();
    }
    let content = Content::gather(db, game, environment, words, now).await;
    let html = content.to_string().into();
    slot.insert(Rendered { html, log_position, until: content.until }).html.clone()
}
