//! Polls an environment's snapshot from a game server, and trusts it only once it is verified.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use almanac_client::rules::PassProgress;
//! use almanac_client::{Client, Target, TrustedKey, Viewpoint};
//!
//! // From "snapshot" in GET /v1/keys. Ship it with the game server; do not fetch it at run time.
//! let key = TrustedKey::new("3f9a71c2", "O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=")?;
//! let viewpoint = Viewpoint { target: Some(Target::DedicatedServer), ..Viewpoint::default() };
//! let mut client = Client::new("http://127.0.0.1:8080", "vanguard", "prod", "<token>", vec![key])
//!     .with_viewpoint(viewpoint);
//! println!("{:?}", client.poll()?.live.active);
//!
//! let progress = client.ask(&PassProgress { pass: "season-01".parse()?, xp: 3500, premium: true })?;
//! println!("tier {}", progress.tier);
//! # Ok(())
//! # }
//! ```

use std::time::{Duration, SystemTime};

pub use manifests::kinds::{LocalPlayKind, PlatformClass};
use manifests::rules::{Question, RuleError, SnapshotAt};
use manifests::snapshot::{FORMAT, SIGNATURE_HEADER};
pub use manifests::snapshot::{Live, Snapshot};
pub use manifests::time::Instant;
pub use manifests::{Id, Target, Viewpoint, rules};
use ureq::http::StatusCode;

mod signature;

pub use signature::TrustedKey;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("expected an Ed25519 public key in base64")]
    BadKey,
    #[error("could not reach Almanac: {0}")]
    Unreachable(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("Almanac answered {status}: {problem}")]
    Refused { status: u16, problem: String },
    #[error("the snapshot is not signed by a trusted key")]
    Unsigned,
    #[error("the snapshot cannot be read: {0}")]
    Unreadable(String),
    #[error("expected a snapshot of {expected}, found one of {found}")]
    Misdirected { expected: String, found: String },
    #[error("the snapshot is older than the one already held")]
    Stale,
    #[error("no snapshot is held yet; poll first")]
    NoSnapshot,
    #[error("the snapshot covers {from} to {horizon}, and not {at}")]
    NotCovered { at: Instant, from: Instant, horizon: Instant },
    #[error(transparent)]
    Rule(#[from] RuleError),
}

pub struct Client {
    agent: ureq::Agent,
    url: String,
    authorization: String,
    /// `game/environment`.
    expected: String,
    viewpoint: Viewpoint,
    keys: Vec<TrustedKey>,
    held: Option<(Snapshot, String)>,
}

impl Client {
    pub fn new(
        url: &str,
        game: &str,
        environment: &str,
        token: &str,
        keys: Vec<TrustedKey>,
    ) -> Self {
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(30)))
            .build();
        let url = url.trim_end_matches('/');
        Self {
            agent: agent.into(),
            url: format!("{url}/v1/games/{game}/environments/{environment}/snapshot"),
            authorization: format!("Bearer {token}"),
            expected: format!("{game}/{environment}"),
            viewpoint: Viewpoint::default(),
            keys,
            held: None,
        }
    }

    /// Polls for one platform, region or build target. A snapshot already held is dropped.
    #[must_use]
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint, held: None, ..self }
    }

    /// Answers a rule for this instant from the snapshot that is held, with no request.
    pub fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Error> {
        let valid_from = self.snapshot().ok_or(Error::NoSnapshot)?.valid_from;
        // This machine's clock may be a little behind Almanac's.
        self.ask_at(question, valid_from.max(SystemTime::now().into()))
    }

    /// Answers a rule for any instant from the snapshot's `validFrom` to its `horizon`.
    pub fn ask_at<Q: Question>(&self, question: &Q, at: Instant) -> Result<Q::Answer, Error> {
        let snapshot = self.snapshot().ok_or(Error::NoSnapshot)?;
        let (from, horizon) = (snapshot.valid_from, snapshot.horizon);
        if !(from..horizon).contains(&at) {
            return Err(Error::NotCovered { at, from, horizon });
        }
        Ok(question.answer(&SnapshotAt(snapshot, at))?)
    }

    /// The last snapshot that was verified. A failed poll leaves it in place.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.held.as_ref().map(|(snapshot, _)| snapshot)
    }

    /// Asks for a newer snapshot, and gives the current one.
    pub fn poll(&mut self) -> Result<&Snapshot, Error> {
        const LARGEST: u64 = 256 << 20;
        let unreachable = |error: ureq::Error| Error::Unreachable(error.into());
        let request = self.agent.get(&self.url).query_pairs(self.viewpoint.parameters());
        let mut request = request.header("authorization", &self.authorization);
        if let Some((_, etag)) = &self.held {
            request = request.header("if-none-match", etag);
        }
        let (head, body) = request.call().map_err(unreachable)?.into_parts();
        let body = body.into_with_config().limit(LARGEST).read_to_vec().map_err(unreachable)?;
        let header = |name| head.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or("");
        if head.status == StatusCode::OK {
            let snapshot = self.verified(&body, header(SIGNATURE_HEADER))?;
            self.held = Some((snapshot, header("etag").into()));
        }
        let is_current = matches!(head.status, StatusCode::OK | StatusCode::NOT_MODIFIED);
        self.snapshot().filter(|_| is_current).ok_or_else(|| Error::Refused {
            status: head.status.as_u16(),
            problem: String::from_utf8_lossy(&body).into(),
        })
    }

    /// One key signs for every environment, audience and time, so a good signature is not enough.
    fn verified(&self, body: &[u8], signatures: &str) -> Result<Snapshot, Error> {
        if !self.keys.iter().any(|key| key.signed(body, signatures)) {
            return Err(Error::Unsigned);
        }
        let snapshot: Snapshot =
            serde_json::from_slice(body).map_err(|error| Error::Unreadable(error.to_string()))?;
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
        let order = |it: &Snapshot| (it.epoch, it.log_position, it.valid_from);
        if self.snapshot().is_some_and(|held| order(&snapshot) < order(held)) {
            return Err(Error::Stale);
        }
        Ok(snapshot)
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;
    use ed25519_dalek::{Signer, SigningKey};
    use serde_json::json;

    use super::*;

    fn signer() -> SigningKey {
        SigningKey::from_bytes(&[3; 32])
    }

    fn client() -> Client {
        let key = TrustedKey::new("k1", &BASE64_STANDARD.encode(signer().verifying_key()));
        Client::new("http://127.0.0.1", "vanguard", "prod", "token", vec![key.unwrap()])
    }

    fn signed(environment: &str, log_position: u64) -> (Vec<u8>, String) {
        let day = "2027-01-12T00:00:00Z";
        let snapshot = json!({
            "format": 1, "game": "vanguard", "environment": environment, "audience": {},
            "release": 1, "epoch": 0, "logPosition": log_position, "validFrom": day,
            "validUntil": day, "horizon": day, "windows": [], "stopped": [], "later": true,
            "live": { "season": null, "theme": null, "active": ["quest/a"], "conditional": [] },
            "manifests": {},
        });
        let body = snapshot.to_string().into_bytes();
        let signature = BASE64_STANDARD.encode(signer().sign(&body).to_bytes());
        (body, format!("other:AAAA, k1:{signature}"))
    }

    #[test]
    fn unknown_kinds_fields_and_keys_are_passed_over() {
        let (body, signatures) = signed("prod", 5);
        assert!(client().verified(&body, &signatures).unwrap().live.active.contains("quest/a"));
    }

    #[test]
    fn a_snapshot_for_another_audience_is_refused() {
        let cabinet = Viewpoint { target: Some(Target::ArcadeCabinet), ..Viewpoint::default() };
        let (body, signatures) = signed("prod", 5);
        let refusal = client().with_viewpoint(cabinet).verified(&body, &signatures).unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "expected a snapshot of vanguard/prod for target ArcadeCabinet, found one of \
             vanguard/prod for everyone"
        );
    }

    #[test]
    fn an_altered_misdirected_or_older_snapshot_is_refused() {
        let mut client = client();
        let (body, signatures) = signed("prod", 5);
        client.held = Some((client.verified(&body, &signatures).unwrap(), String::new()));
        let verdict = |(body, signatures): (Vec<u8>, String)| client.verified(&body, &signatures);
        assert!(matches!(verdict((signed("prod", 6).0, signatures)), Err(Error::Unsigned)));
        assert!(matches!(verdict(signed("dev", 6)), Err(Error::Misdirected { .. })));
        assert!(matches!(verdict(signed("prod", 4)), Err(Error::Stale)));
    }
}
