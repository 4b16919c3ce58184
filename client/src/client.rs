use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use flate2::read::GzDecoder;
use manifests::snapshot::{FORMAT, LONGEST_WAIT, SERVER_HEADER, SIGNATURE_HEADER};
use ureq::http::StatusCode;

use crate::{
    Error, Follower, Held, Instant, Player, Snapshot, TrustedKey, Viewpoint, disk, signature,
};

/// Four times what Almanac lets a snapshot be.
const LARGEST: u64 = 64 << 20;

/// For an answer, besides any wait that was asked for.
const PATIENCE: Duration = Duration::from_secs(20);

/// Under the 30 seconds after which some load balancers give up on an answer.
const DEFAULT_WAIT: Duration = Duration::from_secs(25);

/// How far ahead of this machine's clock a sound node's may be.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(10);

/// The fleet view reads it as release 0. With no ETag at all, a server that refuses every snapshot would look current.
const NOTHING_HELD: &str = "\"0-0-none\"";

type KeySource = Box<dyn Fn() -> Option<Vec<TrustedKey>> + Send + Sync>;

/// Polls when it is told to. [`Client::follow`] makes it do so by itself.
pub struct Client {
    agent: ureq::Agent,
    url: String,
    authorization: String,
    name: Option<String>,
    /// `game/environment`.
    expected: String,
    viewpoint: Viewpoint,
    keys: Vec<TrustedKey>,
    key_source: Option<KeySource>,
    file: Option<PathBuf>,
    /// Whether `file` lacks the snapshot that is held.
    is_unsaved: bool,
    pub(crate) longest_wait: Duration,
    pub(crate) held: Option<Arc<Held>>,
}

impl Client {
    /// A snapshot must be signed by one of `keys`.
    pub fn new(
        url: &str,
        game: &str,
        environment: &str,
        token: &str,
        keys: Vec<TrustedKey>,
    ) -> Self {
        let url = url.trim_end_matches('/');
        Self {
            agent: ureq::Agent::config_builder()
                .http_status_as_error(false)
                .tls_config(crate::tls_config())
                .build()
                .into(),
            url: format!("{url}/v1/games/{game}/environments/{environment}/snapshot"),
            authorization: format!("Bearer {token}"),
            name: None,
            expected: format!("{game}/{environment}"),
            viewpoint: Viewpoint::default(),
            keys,
            key_source: None,
            file: None,
            is_unsaved: false,
            longest_wait: DEFAULT_WAIT,
            held: None,
        }
    }

    /// Polls for one platform, region or build target. A snapshot already held is dropped.
    #[must_use]
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint, held: None, ..self }
    }

    /// What the fleet view calls this server: up to 100 characters of printable ASCII.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// How long [`Client::follow`] lets Almanac hold each answer: 25 seconds by default, and 120 at most.
    /// Keep it below the time after which a proxy in between gives up. With none, it polls each second.
    #[must_use]
    pub fn with_wait(self, longest_wait: Duration) -> Self {
        Self { longest_wait, ..self }
    }

    /// Replaces the trusted keys with those of `source` whenever a snapshot's signers are not the same.
    /// It is for `almanac follow` with no `--key`. A game server should ship its keys.
    #[doc(hidden)]
    #[must_use]
    pub fn with_key_source(
        self,
        source: impl Fn() -> Option<Vec<TrustedKey>> + Send + Sync + 'static,
    ) -> Self {
        Self { key_source: Some(Box::new(source)), ..self }
    }

    /// Keeps each snapshot in `file`, and starts from the one that is there. An error says only that
    /// there is none to start from: the next poll replaces it.
    pub fn keep_in(&mut self, file: impl Into<PathBuf>) -> Result<(), Error> {
        if let Some([signatures, etag, bytes]) =
            disk::load(self.file.insert(file.into())).map_err(Error::Disk)?
        {
            self.held = Some(self.verified(bytes.into(), signatures, etag)?.into());
        }
        Ok(())
    }

    /// The last snapshot that was verified. A failed poll leaves it in place.
    pub fn held(&self) -> Result<Arc<Held>, Error> {
        self.held.clone().ok_or(Error::NoSnapshot)
    }

    /// Asks for a newer snapshot, and gives the current one.
    pub fn poll(&mut self) -> Result<Arc<Held>, Error> {
        self.wait(Duration::ZERO)
    }

    /// The same, but while there is no newer one, Almanac holds its answer for up to `longest`.
    /// After [`Error::Disk`], the newer one is held all the same.
    pub fn wait(&mut self, longest: Duration) -> Result<Arc<Held>, Error> {
        let seconds = longest.as_secs().min(LONGEST_WAIT);
        let unreachable = |error: ureq::Error| Error::Unreachable(error.into());
        let query = self
            .viewpoint
            .parameters()
            .into_iter()
            .chain((seconds > 0).then(|| ("wait", seconds.to_string())));
        let mut request = self
            .agent
            .get(&self.url)
            .query_pairs(query)
            .header("authorization", &self.authorization)
            .header("accept-encoding", "gzip");
        let etag = self.held.as_ref().map_or(NOTHING_HELD, |it| &it.etag);
        for (name, value) in [(SERVER_HEADER, self.name.as_deref()), ("if-none-match", Some(etag))]
        {
            if let Some(value) = value.filter(|it| !it.is_empty()) {
                request = request.header(name, value);
            }
        }
        let request =
            request.config().timeout_global(Some(Duration::from_secs(seconds) + PATIENCE)).build();
        let (head, body) = request.call().map_err(unreachable)?.into_parts();
        let body = body.into_with_config().limit(LARGEST).read_to_vec().map_err(unreachable)?;
        let header =
            |name| head.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or("").to_owned();
        match head.status {
            StatusCode::NOT_MODIFIED => {}
            StatusCode::OK => {
                let signatures = header(SIGNATURE_HEADER);
                self.refresh_keys(&signatures);
                self.held =
                    Some(self.verified(unzipped(body)?, signatures, header("etag"))?.into());
                self.is_unsaved = true;
            }
            status => {
                return Err(Error::Refused { status: status.as_u16(), problem: detail(&body) });
            }
        }
        self.save()?;
        self.held()
    }

    fn refresh_keys(&mut self, signatures: &str) {
        let Some(source) = &self.key_source else { return };
        if !signature::names_exactly(signatures, &self.keys)
            && let Some(keys) = source()
        {
            self.keys = keys;
        }
    }

    /// Tried again at each poll until it works, or a restart would bring back what has been stopped since.
    fn save(&mut self) -> Result<(), Error> {
        if self.is_unsaved
            && let (Some(file), Some(held)) = (&self.file, &self.held)
        {
            disk::save(file, held).map_err(Error::Disk)?;
            self.is_unsaved = false;
        }
        Ok(())
    }

    /// Waits for each new snapshot on a thread of its own, and tells what changes for `player`.
    pub fn follow(self, player: Player) -> Follower {
        Follower::start(self, player)
    }

    /// One key signs for every environment, audience and time, so a good signature is not enough.
    pub(crate) fn verified(
        &self,
        bytes: Vec<u8>,
        signatures: String,
        etag: String,
    ) -> Result<Held, Error> {
        if !self.keys.iter().any(|key| key.signed(&bytes, &signatures)) {
            return Err(Error::Unsigned);
        }
        let snapshot: Snapshot =
            serde_json::from_slice(&bytes).map_err(|error| Error::Unreadable(error.to_string()))?;
        if snapshot.format != FORMAT {
            return Err(Error::Unreadable(format!("its format is {}", snapshot.format)));
        }
        let found = format!("{}/{}", snapshot.game, snapshot.environment);
        if found != self.expected {
            return Err(Error::Misdirected { expected: self.expected.clone(), found });
        }
        if snapshot.audience != self.viewpoint {
            let [expected, found] =
                [&self.viewpoint, &snapshot.audience].map(|it| format!("{found} for {it}"));
            return Err(Error::Misdirected { expected, found });
        }
        let now = SystemTime::now().into();
        if self.held.as_ref().is_some_and(|held| is_stale(&snapshot, &held.snapshot, now)) {
            return Err(Error::Stale);
        }
        Ok(Held { snapshot, bytes, signatures, etag })
    }
}

/// Whether taking `offered` in place of `held` would go back. A lower epoch or position could undo a stop,
/// and always does. An earlier date does not if `held` is dated in the future, as by a node with a wrong clock.
pub(crate) fn is_stale(offered: &Snapshot, held: &Snapshot, now: Instant) -> bool {
    let place = |snapshot: &Snapshot| (snapshot.epoch, snapshot.log_position);
    if place(offered) != place(held) {
        return place(offered) < place(held);
    }
    offered.valid_from < held.valid_from && held.valid_from <= now + CLOCK_TOLERANCE
}

/// That of a problem document, or the start of whatever a proxy sent instead.
fn detail(body: &[u8]) -> String {
    let problem = serde_json::from_slice::<serde_json::Value>(body).unwrap_or_default();
    let start = || {
        String::from_utf8_lossy(body).lines().next().unwrap_or_default().chars().take(200).collect()
    };
    problem["detail"].as_str().map_or_else(start, String::from)
}

/// By its first bytes, since a proxy or a feature of `ureq` may already have done it.
fn unzipped(body: Vec<u8>) -> Result<Vec<u8>, Error> {
    if !body.starts_with(&[0x1f, 0x8b]) {
        return Ok(body);
    }
    let mut plain = Vec::new();
    let read = GzDecoder::new(&body[..]).take(LARGEST).read_to_end(&mut plain);
    read.map(|_| plain).map_err(|error| Error::Unreadable(error.to_string()))
}
