//! The public page of odds, now or as they were at a past instant.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use askama::Template;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use events::EnvironmentId;
use manifests::time::{Instant, Moment};
use sqlx::PgPool;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::odds::{self, PublicOdds};
use super::{
    PublicPages, Reader, STYLE, Sight, Words, absent, for_players, found, has_a_public_page,
    public_at,
};
use crate::clock;
use crate::http::pages::{HTML, policy};
use crate::http::{Db, EnvironmentPath, Log, Path, Result, Table};
use crate::log::{self, history};

/// Anyone can ask for a past state, which means folding the log, so only one visitor at a time does.
static TURNS_AT_THE_PAST: Semaphore = Semaphore::const_new(1);

/// The present odds have turns of their own, so that no visitor of the past can hold them up.
static TURNS_AT_THE_PRESENT: Semaphore = Semaphore::const_new(1);

const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The other public pages' policy, except that the form may be sent.
static POLICY: LazyLock<HeaderValue> = LazyLock::new(|| {
    let policy = policy(STYLE).replace("form-action 'none'", "form-action 'self'");
    policy.parse().expect("a policy is ASCII")
});

#[derive(Template)]
#[template(path = "public/past_odds.html")]
struct OddsPage<'a> {
    words: &'a Words,
    game: &'a str,
    id: &'a EnvironmentId,
    at: Instant,
    odds: Vec<PublicOdds>,
    trouble: Option<Trouble>,
}

#[derive(Clone, Copy)]
enum Trouble {
    NoPastTime,
    Busy,
}

impl Trouble {
    fn in_words(&self, words: &Words) -> &'static str {
        match self {
            Self::NoPastTime => words.say("Choose a date and a time that have passed."),
            Self::Busy => words.say("The odds are unavailable just now. Try again in a moment."),
        }
    }
}

pub fn routes() -> Table<PublicPages> {
    Table::default()
        .on("GET /public/{game}/{environment}/odds", page, "The public odds, now or at a past time")
        .with_its_query_untouched()
        .sends(200, &[HTML])
        .sends(404, &[HTML])
        .sends(422, &[HTML])
        .sends(503, &[HTML])
}

/// Shows the odds that the public page had at the time in `?at=`, or has now. A time with no zone is UTC.
async fn page(
    State(db): Db,
    State(log): Log,
    reader: Reader,
    RawQuery(query): RawQuery,
    path: Result<Path<EnvironmentPath>>,
) -> Response {
    let state = log.state();
    let Some((game, environment)) = public_at(&state, path) else { return absent(&reader) };
    let words = &reader.words(&environment.catalogue);
    let id = &environment.id;
    let now = clock::now();
    let at = asked_time(query.as_deref().unwrap_or_default(), now);
    let (odds, trouble) = match at {
        None => (Vec::new(), Some(Trouble::NoPastTime)),
        Some(at) => match odds_at(&db, &log, id, words, at).await {
            Some(odds) => (odds, None),
            None => (Vec::new(), Some(Trouble::Busy)),
        },
    };
    let html = OddsPage { words, game, id, at: at.unwrap_or(now), odds, trouble }.to_string();
    let mut response = found(html.into(), words);
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, POLICY.clone());
    *response.status_mut() = match trouble {
        None => StatusCode::OK,
        Some(Trouble::NoPastTime) => StatusCode::UNPROCESSABLE_ENTITY,
        Some(Trouble::Busy) => StatusCode::SERVICE_UNAVAILABLE,
    };
    response
}

/// None if the time cannot be read, or is still to come, since that would give plans away.
fn asked_time(query: &str, now: Instant) -> Option<Instant> {
    let mut pairs = form_urlencoded::parse(query.as_bytes());
    let Some((_, written)) = pairs.find(|(name, value)| name == "at" && !value.is_empty()) else {
        return Some(now);
    };
    let mut readings = ["", "Z", "T00:00Z"].into_iter().map(|rest| format!("{written}{rest}"));
    let Moment(at) = readings.find_map(|text| text.parse::<Moment>().ok())?;
    (at <= now).then_some(at)
}

/// None if the node is busy with another visitor, or cannot read the log.
async fn odds_at(
    db: &PgPool,
    log: &log::Reader,
    id: &EnvironmentId,
    words: &Words,
    at: Instant,
) -> Option<Vec<PublicOdds>> {
    let turns = if at < log.state().time { &TURNS_AT_THE_PAST } else { &TURNS_AT_THE_PRESENT };
    let _turn = tokio::time::timeout(LONGEST_WAIT, turns.acquire()).await.ok()?;
    let mut state = log.state();
    if at < state.time {
        let past = history::as_of(db, log, at, state.size()).await;
        let past = past.inspect_err(|why| tracing::warn!(%why, "past odds could not be read"));
        state = Arc::new(past.ok()?);
    }
    let environment =
        state.environments.get(id).filter(|environment| has_a_public_page(environment));
    let Some(environment) = environment else { return Some(Vec::new()) };
    Some(block_in_place(|| {
        let view = for_players(environment, at);
        odds::tables(environment, Sight::new(&view).in_language(&words.language), words, usize::MAX)
    }))
}
