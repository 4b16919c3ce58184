//! One poll of one of an environment's routes.

use std::time::Duration;

use manifests::snapshot::{LONGEST_WAIT, SERVER_HEADER, SIGNATURE_HEADER};
use ureq::Body;
use ureq::http::{Response, StatusCode};

use super::encoding::{DictionaryHash, LARGEST_BODY};
use crate::{Error, Signed};

/// How long an answer may take, besides any wait that was asked for.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Enough for the largest picture at one megabit a second.
const PICTURE_TIMEOUT: Duration = Duration::from_secs(90);

/// A proxy's mistake must not silence a game for longer than this.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);

/// An environment's address and token. Polls that overlap each get a connection of their own.
pub struct Remote {
    agent: ureq::Agent,
    url: String,
    authorization: String,
}

pub struct Poll<'a> {
    /// The last part of the path.
    pub route: &'a str,
    pub query: Vec<(&'static str, String)>,
    pub etag: Option<String>,
    /// What the fleet view calls this server.
    pub name: Option<&'a str>,
    pub dictionary: Option<DictionaryHash>,
    pub longest_wait: Duration,
}

pub struct Resolved {
    /// The answer with its bytes still compressed, or None if nothing has changed.
    pub outcome: Result<Option<Signed>, Error>,
    /// How long Almanac asks to be left alone.
    pub retry_after: Duration,
}

pub struct Failure {
    pub error: Error,
    /// Whether Almanac is away. Its refusal of the token or the audience is no outage: someone has to
    /// act on that, and a CDN would hide it from them.
    pub is_an_outage: bool,
}

impl Remote {
    pub fn new(url: &str, game: &str, environment: &str, token: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        let url = url.trim_end_matches('/');
        Self {
            agent: config.tls_config(crate::tls_config()).build().into(),
            url: format!("{url}/v1/games/{game}/environments/{environment}"),
            authorization: format!("Bearer {token}"),
        }
    }

    /// The answer with its bytes still compressed, or None if nothing has changed. `patience` limits
    /// how long it may take to begin, besides the wait.
    pub fn send(&self, poll: Poll, patience: Option<Duration>) -> Result<Option<Signed>, Failure> {
        let seconds = poll.longest_wait.as_secs().min(LONGEST_WAIT);
        let wait = (seconds > 0).then(|| ("wait", seconds.to_string()));
        // An ETag depends on the best encoding after `dcz`, so every poll offers the same ones.
        let encodings = if poll.dictionary.is_some() { "dcz, zstd, gzip" } else { "zstd, gzip" };
        let mut request = self
            .agent
            .get(format!("{}/{}", self.url, poll.route))
            .query_pairs(poll.query.into_iter().chain(wait))
            .header("authorization", &self.authorization)
            .header("accept-encoding", encodings);
        let dictionary = poll.dictionary.map(DictionaryHash::header);
        for (name, value) in [
            (SERVER_HEADER, poll.name),
            ("if-none-match", poll.etag.as_deref()),
            ("available-dictionary", dictionary.as_deref()),
        ] {
            if let Some(value) = value.filter(|text| !text.is_empty()) {
                request = request.header(name, value);
            }
        }
        let held_for = Duration::from_secs(seconds);
        let request = request
            .config()
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_recv_response(patience.map(|patience| held_for + patience))
            .timeout_global(Some(held_for + TIMEOUT))
            .build();
        read(request.call().map_err(unreachable)?)
    }

    /// Sends a request to `redeem`.
    pub fn redeem(&self, body: &str) -> Resolved {
        self.post("redeem", body, "identity", None)
    }

    /// The bytes that Almanac gives for a picture, not yet verified.
    pub fn picture(&self, hash: manifests::Digest) -> Result<Vec<u8>, Error> {
        let request = self.agent.get(format!("{}/pictures/{hash}", self.url));
        let request = request.header("authorization", &self.authorization);
        let response = request.config().timeout_global(Some(PICTURE_TIMEOUT)).build().call();
        let sent = response.map_err(unreachable).and_then(read).map_err(|failure| failure.error)?;
        Ok(sent.map(|sent| sent.bytes).unwrap_or_default())
    }

    /// Sends a game client's request to `resolve`.
    pub fn resolve(&self, body: &str, etag: Option<&str>) -> Resolved {
        self.post("resolve", body, "zstd, gzip", etag)
    }

    fn post(&self, route: &str, body: &str, encodings: &str, etag: Option<&str>) -> Resolved {
        let mut request = self
            .agent
            .post(format!("{}/{route}", self.url))
            .header("authorization", &self.authorization)
            .header("accept-encoding", encodings)
            .content_type("application/json");
        if let Some(etag) = etag.filter(|text| !text.is_empty()) {
            request = request.header("if-none-match", etag);
        }
        let response = request.config().timeout_global(Some(TIMEOUT)).build().send(body);
        let seconds = response.as_ref().ok().map(|response| header(response, "retry-after"));
        let seconds = seconds.and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
        Resolved {
            retry_after: Duration::from_secs(seconds).min(LONGEST_RETRY_AFTER),
            outcome: response.map_err(unreachable).and_then(read).map_err(|failure| failure.error),
        }
    }
}

fn unreachable(error: ureq::Error) -> Failure {
    Failure { error: Error::Unreachable(error.into()), is_an_outage: true }
}

fn header(response: &Response<Body>, name: &str) -> String {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or("").to_owned()
}

fn read(mut response: Response<Body>) -> Result<Option<Signed>, Failure> {
    let body = response.body_mut().with_config().limit(LARGEST_BODY);
    let bytes = body.read_to_vec().map_err(unreachable)?;
    match response.status() {
        StatusCode::NOT_MODIFIED => Ok(None),
        StatusCode::OK => Ok(Some(Signed {
            bytes,
            signatures: header(&response, SIGNATURE_HEADER),
            etag: header(&response, "etag"),
        })),
        status => Err(refusal(status.as_u16(), &bytes)),
    }
}

/// It quotes the `detail` of a problem document, or the start of whatever a proxy sent instead.
fn refusal(status: u16, body: &[u8]) -> Failure {
    let problem = serde_json::from_slice::<serde_json::Value>(body).unwrap_or_default();
    let start = || {
        String::from_utf8_lossy(body).lines().next().unwrap_or_default().chars().take(200).collect()
    };
    let detail = problem["detail"].as_str().map_or_else(start, String::from);
    let is_almanacs =
        problem["type"].as_str().is_some_and(|urn| urn.starts_with("urn:almanac:problem:"));
    let is_an_outage = match status {
        408 | 429 | 500.. => true,
        // Some proxies answer so when no node is behind them.
        403 | 404 => !is_almanacs,
        _ => false,
    };
    Failure { error: Error::Refused { status, problem: detail }, is_an_outage }
}
