use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::GzDecoder;
use manifests::snapshot::{LONGEST_WAIT, SERVER_HEADER, SIGNATURE_HEADER};
use ureq::http::StatusCode;

use super::{disk, now, write_atomically};
use crate::{Core, Error, Follower, Held, Player, Signed, TrustedKey, Viewpoint};

/// The most bytes that are read of an answer: four times what Almanac lets a snapshot be.
const LARGEST_BODY: u64 = 64 << 20;

/// How long an answer may take, besides any wait that was asked for.
const TIMEOUT: Duration = Duration::from_secs(20);

/// Under the 30 seconds after which some load balancers give up on an answer.
const DEFAULT_WAIT: Duration = Duration::from_secs(25);

type KeySource = Box<dyn Fn() -> Option<Vec<TrustedKey>> + Send + Sync>;

/// Polls when it is told to. [`Client::follow`] makes it do so by itself.
pub struct Client {
    agent: ureq::Agent,
    url: String,
    authorization: String,
    name: Option<String>,
    core: Core,
    key_source: Option<KeySource>,
    file: Option<PathBuf>,
    /// Whether `file` lacks the snapshot that is held.
    is_unsaved: bool,
    pub(super) longest_wait: Duration,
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
            core: Core::new(game, environment, keys),
            key_source: None,
            file: None,
            is_unsaved: false,
            longest_wait: DEFAULT_WAIT,
        }
    }

    /// Polls for one platform, region or build target. A snapshot already held is dropped.
    #[must_use]
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { core: self.core.with_viewpoint(viewpoint), ..self }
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
        if let Some(saved) = disk::load(self.file.insert(file.into())).map_err(Error::Disk)? {
            self.core.accept(saved, now())?;
        }
        Ok(())
    }

    /// The last snapshot that was verified. A failed poll leaves it in place.
    pub fn held(&self) -> Result<Arc<Held>, Error> {
        self.core.held()
    }

    /// Asks for a newer snapshot, and gives the current one.
    pub fn poll(&mut self) -> Result<Arc<Held>, Error> {
        self.wait(Duration::ZERO)
    }

    /// Like [`Client::poll`], but while there is no newer one, Almanac holds its answer for up to `longest`.
    /// After [`Error::Disk`], the newer one is held all the same.
    pub fn wait(&mut self, longest: Duration) -> Result<Arc<Held>, Error> {
        let seconds = longest.as_secs().min(LONGEST_WAIT);
        let unreachable = |error: ureq::Error| Error::Unreachable(error.into());
        let query = self
            .core
            .viewpoint()
            .parameters()
            .into_iter()
            .chain((seconds > 0).then(|| ("wait", seconds.to_string())));
        let mut request = self
            .agent
            .get(&self.url)
            .query_pairs(query)
            .header("authorization", &self.authorization)
            .header("accept-encoding", "gzip");
        let etag = self.core.etag();
        for (name, value) in [(SERVER_HEADER, self.name.as_deref()), ("if-none-match", Some(etag))]
        {
            if let Some(value) = value.filter(|text| !text.is_empty()) {
                request = request.header(name, value);
            }
        }
        let request =
            request.config().timeout_global(Some(Duration::from_secs(seconds) + TIMEOUT)).build();
        let (head, body) = request.call().map_err(unreachable)?.into_parts();
        let body =
            body.into_with_config().limit(LARGEST_BODY).read_to_vec().map_err(unreachable)?;
        let header = |name| {
            head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("").to_owned()
        };
        match head.status {
            StatusCode::NOT_MODIFIED => {}
            StatusCode::OK => {
                let offered = Signed {
                    bytes: unzipped(body)?,
                    signatures: header(SIGNATURE_HEADER),
                    etag: header("etag"),
                };
                self.refresh_keys(&offered);
                self.core.accept(offered, now())?;
                self.is_unsaved = true;
            }
            status => {
                return Err(Error::Refused { status: status.as_u16(), problem: detail(&body) });
            }
        }
        self.save()?;
        self.held()
    }

    fn refresh_keys(&mut self, offered: &Signed) {
        let Some(source) = &self.key_source else { return };
        if !offered.names_exactly(self.core.keys())
            && let Some(keys) = source()
        {
            self.core.set_keys(keys);
        }
    }

    /// Writes the held snapshot to the file. Each poll tries again until that works, since a restart
    /// from an old copy would bring back what has been stopped.
    fn save(&mut self) -> Result<(), Error> {
        if self.is_unsaved
            && let Some(file) = &self.file
        {
            write_atomically(file, &self.core.held()?.to_saved()).map_err(Error::Disk)?;
            self.is_unsaved = false;
        }
        Ok(())
    }

    /// Waits for each new snapshot on a thread of its own, and tells what changes for `player`.
    pub fn follow(self, player: Player) -> Follower {
        Follower::start(self, player)
    }
}

/// The `detail` of a problem document, or the start of whatever a proxy sent instead.
fn detail(body: &[u8]) -> String {
    let problem = serde_json::from_slice::<serde_json::Value>(body).unwrap_or_default();
    let start = || {
        String::from_utf8_lossy(body).lines().next().unwrap_or_default().chars().take(200).collect()
    };
    problem["detail"].as_str().map_or_else(start, String::from)
}

/// Decompresses a body whose first bytes say gzip. The headers cannot tell, since a proxy
/// or a feature of `ureq` may already have done it.
fn unzipped(body: Vec<u8>) -> Result<Vec<u8>, Error> {
    if !body.starts_with(&[0x1f, 0x8b]) {
        return Ok(body);
    }
    let mut plain = Vec::new();
    let read = GzDecoder::new(&body[..]).take(LARGEST_BODY).read_to_end(&mut plain);
    read.map(|_| plain).map_err(|error| Error::Unreadable(error.to_string()))
}
