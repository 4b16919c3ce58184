//! Talking to a server, through the same API as any script.

use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use api::{ChangeView, ManifestView, Page, Problem};
use clap::Args;
use events::EnvironmentId;
use manifests::Id;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::Request;
use ureq::{Agent, AsSendBody, Body};

use super::progress;

#[derive(Args, Clone)]
#[command(next_help_heading = "Server")]
pub struct Remote {
    /// The server
    #[arg(long, env = "ALMANAC_URL", default_value = "http://127.0.0.1:8080")]
    pub url: String,
    /// From the console's page "People and tokens": your own, or for `follow`, a server's
    #[arg(long, env = "ALMANAC_TOKEN", hide_env_values = true)]
    pub token: String,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// One environment of a server.
#[derive(Args)]
pub struct Target {
    #[command(flatten)]
    pub remote: Remote,
    /// The game's id
    #[arg(long, env = "ALMANAC_GAME")]
    game: Id,
    /// Such as dev or prod
    #[arg(long, env = "ALMANAC_ENVIRONMENT")]
    environment: Id,
}

/// An export or an import of a large log takes minutes.
const PATIENCE: Duration = Duration::from_secs(1800);

/// The server's refusal, for commands that tell one from a failure to ask.
#[derive(Debug, thiserror::Error)]
pub struct Refused(pub Problem);

impl Remote {
    pub fn text(&self, path: &str) -> Result<String> {
        self.whole(self.send("GET", path, ())?)
    }

    /// Downloads to a temporary file, which is deleted when it is dropped.
    pub fn download(&self, path: &str) -> Result<File> {
        let _spinner = progress::spinner("Downloading");
        let mut file = tempfile::tempfile()?;
        let copied = std::io::copy(&mut self.send("GET", path, ())?.into_reader(), &mut file);
        copied.map(|_| file).with_context(|| self.unreachable())
    }

    pub fn upload_file<T: DeserializeOwned>(&self, path: &str, file: &Path) -> Result<T> {
        ensure!(file.is_file(), "{} is not a file", file.display());
        self.upload(
            path,
            File::open(file).with_context(|| format!("could not read {}", file.display()))?,
        )
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.read(&self.text(path)?)
    }

    /// The same as `get`, for a caller that cannot wait longer than `patience`.
    pub fn get_within<T: DeserializeOwned>(&self, path: &str, patience: Duration) -> Result<T> {
        self.read(&self.whole(self.send_within("GET", path, (), patience)?)?)
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.upload(path, serde_json::to_vec(body)?)
    }

    pub fn upload<T: DeserializeOwned>(&self, path: &str, body: impl AsSendBody) -> Result<T> {
        let _spinner = progress::spinner("Waiting for the server");
        self.read(&self.whole(self.send("POST", path, body)?)?)
    }

    /// Every item of a list. `path` has no query.
    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut cursor = String::new();
        let spinner = progress::spinner("Reading");
        loop {
            let page: Page<T> = self.get(&format!("{path}?limit=1000{cursor}"))?;
            items.extend(page.items);
            spinner.set_message(format!("Reading: {} so far", items.len()));
            let Some(next) = page.next else { return Ok(items) };
            cursor = form_urlencoded::byte_serialize(next.as_bytes())
                .fold("&cursor=".into(), |all: String, piece| all + piece);
        }
    }

    pub fn not_almanac(&self) -> String {
        format!("{} does not answer as Almanac does; check ALMANAC_URL", self.url)
    }

    fn read<T: DeserializeOwned>(&self, body: &str) -> Result<T> {
        serde_json::from_str(body).with_context(|| self.not_almanac())
    }

    fn unreachable(&self) -> String {
        format!("could not reach {}; check ALMANAC_URL", self.url)
    }

    fn whole(&self, body: Body) -> Result<String> {
        body.into_with_config().read_to_string().with_context(|| self.unreachable())
    }

    fn send(&self, method: &str, path: &str, body: impl AsSendBody) -> Result<Body> {
        self.send_within(method, path, body, PATIENCE)
    }

    fn send_within(
        &self,
        method: &str,
        path: &str,
        body: impl AsSendBody,
        patience: Duration,
    ) -> Result<Body> {
        static AGENT: LazyLock<Agent> = LazyLock::new(|| {
            let config = Agent::config_builder().http_status_as_error(false);
            config
                .tls_config(client::tls_config())
                .timeout_connect(Some(Duration::from_secs(30)))
                .build()
                .into()
        });
        let unreachable = || self.unreachable();
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url.trim_end_matches('/')));
        let request = request
            .header("authorization", format!("Bearer {}", self.token.trim()))
            .body(body)
            .with_context(unreachable)?;
        let request = AGENT.configure_request(request).timeout_global(Some(patience)).build();
        let (head, body) = AGENT.run(request).with_context(unreachable)?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        match serde_json::from_str::<Problem>(&self.whole(body)?) {
            Ok(problem) => Err(Refused(problem).into()),
            Err(_) => bail!("the server answered {}", head.status),
        }
    }
}

impl Target {
    pub fn id(&self) -> EnvironmentId {
        EnvironmentId { game: self.game.clone(), name: self.environment.clone() }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/v1/games/{}/environments/{}/{rest}", self.game, self.environment)
    }

    /// The published manifests. One that this version cannot fully read is an error.
    pub fn published(&self) -> Result<Vec<ManifestView>> {
        let mut views: Vec<ManifestView> = self.remote.list(&self.path("manifests"))?;
        for view in &mut views {
            view.manifest = view.manifest.checked().map_err(|fault| anyhow!("{fault}"))?;
        }
        Ok(views)
    }

    /// What has become of a change, and where to go on with it.
    pub fn tell(&self, change: &ChangeView) -> String {
        let id = change.summary.id;
        let state = change.summary.state.in_words();
        let link =
            format!("{}/g/{}/changes/{id}", self.remote.url.trim_end_matches('/'), self.id());
        format!("It is in change {id} ({state}). Review it at {link}")
    }
}

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Problem { status, title, detail, .. } = &self.0;
        let advice = if *status == 401 { "; check ALMANAC_TOKEN" } else { "" };
        write!(f, "the server answered {status} {title}: {detail}{advice}")
    }
}
