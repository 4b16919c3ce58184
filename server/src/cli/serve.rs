//! `almanac serve` and `almanac demo`.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures_util::FutureExt;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use super::storage::Storage;
use crate::app::settings::Settings;
use crate::app::{self, Node, Places, demo};
use crate::log::NodeRole;
use crate::people::directory;
use crate::postgres::Private;
use crate::secret::Secret;

/// How long requests that are under way may take once a stop is asked for.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Serve {
    /// The address to listen on. Port 0 takes any that is free
    #[arg(long, env = "ALMANAC_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Only serve game servers, from the primary or a replica in DATABASE_URL. It writes nothing, and
    /// needs only the snapshot keys
    #[arg(long, env = "ALMANAC_DELIVERY_ONLY", requires = "database_url")]
    delivery_only: bool,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    settings: Settings,
}

impl Serve {
    pub fn run(self, is_demo: bool) -> Result<()> {
        drop(self.serve(is_demo)?);
        Ok(super::report::print("Stopped.")?)
    }

    /// Serves until a signal comes. It returns the private Postgres, so that this stops only after the
    /// runtime's tasks, which would otherwise take its end for an outage.
    #[tokio::main]
    async fn serve(self, is_demo: bool) -> Result<Option<Private>> {
        // Each waiting game server is an open file, and the usual limit is 1,024.
        let _ = getrlimit(Resource::RLIMIT_NOFILE)
            .and_then(|(_, most)| setrlimit(Resource::RLIMIT_NOFILE, most, most));
        ensure!(
            !(is_demo && self.delivery_only),
            "a demo cannot be a delivery node; use `almanac serve`"
        );
        let stop = stop_signal()?.shared();
        let listener = self.listen(is_demo).await?;
        let folder = self.storage.folder(is_demo)?;
        let start = async {
            let (database, private) = self.storage.open(&folder).await?;
            if let Some(private) = private.as_ref().filter(|_| !is_demo) {
                private.keep_programs().await;
            }
            let places =
                Places { database, data: folder.clone(), keys: self.storage.keys(is_demo)? };
            let role = if self.delivery_only { NodeRole::Follower } else { NodeRole::Writer };
            let node = Node::start(places, self.settings, role, is_demo).await?;
            welcome(&node, listener.local_addr()?, &folder, is_demo).await?;
            anyhow::Ok((node, private))
        };
        let (node, private) = tokio::select! {
            started = start => started?,
            () = stop.clone() => return Ok(None),
        };

        tokio::select! {
            () = app::serve(listener, node, stop.clone()) => {}
            () = stop.then(|()| tokio::time::sleep(GRACE)) => {}
        }
        Ok(private)
    }

    async fn listen(&self, is_demo: bool) -> Result<TcpListener> {
        let failed =
            || format!("could not listen on {}; choose another with --listen", self.listen);
        let addresses: Vec<_> =
            tokio::net::lookup_host(&self.listen).await.with_context(failed)?.collect();
        ensure!(
            !is_demo || addresses.iter().all(|address| address.ip().is_loopback()),
            "the demo lets anyone sign in, so it listens on loopback only, such as 127.0.0.1:8080"
        );
        TcpListener::bind(&addresses[..]).await.with_context(failed)
    }
}

/// Gets a first start ready for its user, and says where to go.
async fn welcome(node: &Node, address: SocketAddr, folder: &Path, is_demo: bool) -> Result<()> {
    let mut lines = vec![format!("Almanac is ready at http://{address}")];
    if is_demo {
        let tokens = folder.join("demo-tokens.json");
        if node.writer.reader.halted().is_none() {
            demo::populate(node, &tokens).await?;
        }
        lines.push(format!("Sign in there with one click. Tokens are in {}", tokens.display()));
    } else if node.can_write()
        && node.heartbeat.is_answered()
        && node.writer.reader.state().users.is_empty()
    {
        let secret = Secret::generate();
        directory::invite(&node.db, None, secret.hash()).await?;
        let path = format!("/setup#{}", secret.reveal());
        let link =
            node.public_url.link(&path).map_or(format!("http://{address}{path}"), String::from);
        lines.push(format!("Create the administrator at {link}"));
    }
    super::report::print(format!("{}\nPress Ctrl-C to stop.", lines.join("\n")))?;
    Ok(())
}

/// The handlers are set at once, so that a signal during the start is not missed.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
