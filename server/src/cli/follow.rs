//! `almanac follow`: the `client` crate, for game servers in any language.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use client::{Client, Error, Held, Player, TrustedKey, Update, write_atomically};
use manifests::{Id, Viewpoint};
use projections::api::Keys;
use serde_json::json;

use super::remote::Target;
use super::report::print;
use crate::delivery::fleet;

#[derive(Args)]
pub struct Follow {
    /// The file to keep equal to the verified snapshot. FILE.signed beside it is what a start goes on from
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A snapshot key to trust, from GET /v1/keys. Give several to trust any of them [default: ask the server]
    #[arg(long, env = "ALMANAC_SNAPSHOT_KEYS", value_name = "ID:KEY", value_delimiter = ',')]
    key: Vec<TrustedKey>,
    /// A shell command to run after each write and at each start or end of a window, with ALMANAC_SNAPSHOT and ALMANAC_RELEASE set
    #[arg(long, value_name = "COMMAND")]
    on_change: Option<String>,
    /// What the fleet view calls this server
    #[arg(long, env = "ALMANAC_SERVER_NAME", value_parser = fleet::valid_name)]
    name: Option<String>,
    /// Write the current snapshot, and exit
    #[arg(long)]
    once: bool,
    /// Of the audience to poll for
    #[arg(long)]
    platform: Option<Id>,
    /// Of the audience to poll for
    #[arg(long)]
    region: Option<Id>,
    /// Of the audience to poll for, such as DedicatedServer
    #[arg(long = "target", id = "build_target", value_name = "TARGET")]
    build_target: Option<manifests::Target>,
    #[command(flatten)]
    target: Target,
}

impl Follow {
    /// Once it has begun, only a file that it cannot write ends it: the game must outlast any outage.
    pub fn run(&self) -> Result<ExitCode> {
        let mut client = self.client()?;
        if self.once {
            let held = client.poll()?;
            self.write(&held)?;
            return Ok(ExitCode::from(u8::from(!self.run_hook(held.snapshot.release))));
        }
        std::thread::scope(|scope| {
            // On a thread of its own, so that a slow hook holds back no stop. What comes meanwhile gets one more run.
            let (changed, changes) = mpsc::channel();
            scope.spawn(move || {
                while let Ok(release) = changes.recv() {
                    self.run_hook(changes.try_iter().last().unwrap_or(release));
                }
            });
            self.follow(client, &changed)
        })
    }

    fn follow(&self, client: Client, changed: &mpsc::Sender<u32>) -> Result<ExitCode> {
        let (mut follower, mut last_failure) = (client.follow(Player::default()), String::new());
        loop {
            let updates = follower.updates(Duration::from_secs(1));
            let has_changed = updates.iter().any(|it| !matches!(it, Update::Failed(_)));
            for update in updates {
                match update {
                    Update::Snapshot(held) => {
                        last_failure.clear();
                        self.write(&held)?;
                    }
                    Update::PastHorizon => {
                        eprintln!("warning: the snapshot has run past its horizon");
                    }
                    Update::Failed(why @ Error::Refused { status: 401..=422, .. })
                        if follower.held().is_err() =>
                    {
                        return Err(why.into());
                    }
                    Update::Failed(why) if why.to_string() != last_failure => {
                        last_failure = why.to_string();
                        eprintln!("warning: {why}; trying again");
                    }
                    _ => {}
                }
            }
            let Ok(held) = follower.held() else { continue };
            if !self.out.exists() {
                self.write(&held)?;
            }
            if has_changed {
                changed.send(held.snapshot.release)?;
            }
        }
    }

    fn client(&self) -> Result<Client> {
        let (id, remote) = (self.target.id(), &self.target.remote);
        let is_http =
            url::Url::parse(&remote.url).is_ok_and(|it| matches!(it.scheme(), "http" | "https"));
        ensure!(is_http, "--url is not like https://almanac.example.com");
        ensure!(
            remote.token.trim().bytes().all(|it| it.is_ascii_graphic()),
            "--token is not a token"
        );
        let keys = if self.key.is_empty() { self.servers_own_keys()? } else { self.key.clone() };
        let viewpoint = Viewpoint {
            platform: self.platform.clone(),
            region: self.region.clone(),
            target: self.build_target,
        };
        let client =
            Client::new(&remote.url, id.game.as_str(), id.name.as_str(), remote.token.trim(), keys)
                .with_viewpoint(viewpoint);
        let mut client = client.with_name(self.name.as_deref().unwrap_or_default());
        let signed = self.out.with_added_extension("signed");
        if let Err(why) = client.keep_in(&signed) {
            eprintln!("warning: not starting from {}: {why}", signed.display());
        }
        Ok(client)
    }

    fn servers_own_keys(&self) -> Result<Vec<TrustedKey>> {
        let Keys { snapshot, .. } = self
            .target
            .remote
            .get("/v1/keys")
            .context("with no --key, a start needs the server")?;
        let keys: Vec<_> = snapshot.iter().map(|it| format!("{}:{}", it.id, it.key)).collect();
        eprintln!(
            "warning: trusting the server's word for its key. In production, pass --key {}",
            keys.join(",")
        );
        Ok(keys.iter().map(|it| it.parse()).collect::<Result<_, _>>()?)
    }

    fn write(&self, Held { snapshot, bytes, .. }: &Held) -> Result<()> {
        write_atomically(&self.out, bytes)
            .with_context(|| format!("could not write {}", self.out.display()))?;
        print(match self.target.remote.json {
            true => json!({ "release": snapshot.release, "logPosition": snapshot.log_position, "validFrom": snapshot.valid_from, "stopped": snapshot.stopped }).to_string(),
            false => format!("Wrote release {} with {} stopped, valid from {}.", snapshot.release, snapshot.stopped.len(), manifests::time::rfc3339(snapshot.valid_from)),
        })?;
        Ok(())
    }

    /// Gives whether it went well.
    fn run_hook(&self, release: u32) -> bool {
        let Some(hook) = &self.on_change else { return true };
        let mut shell = Command::new("sh");
        shell
            .args(["-c", hook])
            .env("ALMANAC_SNAPSHOT", &self.out)
            .env("ALMANAC_RELEASE", release.to_string());
        match shell.status() {
            Ok(status) if status.success() => return true,
            Ok(status) => eprintln!("warning: the hook ended with {status}"),
            Err(why) => eprintln!("warning: the hook could not be run: {why}"),
        }
        false
    }
}
