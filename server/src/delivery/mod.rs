//! Serves snapshots and stop messages from memory.
//!
//! No timer starts or ends a window. A poll compares the clock and the state with the snapshot that
//! is prepared, and the first to find it out of date prepares the next. The keeper only gets there
//! first, and wakes those who are waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use manifests::{Player, Viewpoint};
use projections::Environment;
use prometheus::{Histogram, IntCounter};
use sqlx::PgPool;

use crate::http::{Result, Table};
use crate::log::Reader;
use crate::log::keys::Keys;
use crate::metrics;
use crate::tasks::Task;

mod answer;
mod channel;
mod difference;
mod encoding;
mod feed;
mod feeds;
pub mod fleet;
mod fleet_routes;
mod issues;
mod keeper;
mod pictures;
mod poll;
mod prepared;
mod preview;
mod resolving;
mod rules;
mod setting;
mod signed;
mod stopped;
mod stream;
mod test_builds;
mod waiting;

pub use feed::Edition;
use feeds::Feeds;
pub use issues::{CurrentSnapshot, Issue};
pub use poll::{LONGEST_LANGUAGE, Shortcut, shortcut};
pub use preview::Preview;

pub struct Delivery {
    pub fleet: fleet::Fleet,
    pub polls: IntCounter,
    pub compilations: IntCounter,
    pub compile_latency: Histogram,
    log: Reader,
    keys: Arc<Keys>,
    feeds: Feeds,
    resolver: resolving::Resolver,
    previews: test_builds::Workshop,
    is_closing: AtomicBool,
}

pub fn routes() -> Table<Delivery> {
    poll::routes()
        .merge(stopped::routes())
        .merge(stream::routes())
        .merge(resolving::routes())
        .merge(rules::routes())
        .merge(pictures::routes())
        .merge(fleet_routes::routes())
}

/// A delivery node has no `db` to write to, and so keeps its fleet in memory alone.
pub fn tasks(delivery: &Arc<Delivery>, db: Option<PgPool>) -> [Task; 3] {
    let flush_the_fleet = |(delivery, db): (Arc<Delivery>, Option<PgPool>)| async move {
        delivery.fleet.flush(db.as_ref()).await
    };
    let drop_idle_previews = |delivery: Arc<Delivery>| async move {
        delivery.previews.drop_what_is_idle();
        anyhow::Ok(())
    };
    [
        Task::new("snapshots", delivery, keeper::run).vital(),
        Task::periodic("fleet", fleet::PERIOD, &(delivery.clone(), db), flush_the_fleet),
        Task::periodic("previews", test_builds::IDLE, delivery, drop_idle_previews),
    ]
}

/// A misspelt platform would get a snapshot without its content, and nobody would notice.
pub fn require_known_audience(environment: &Environment, viewpoint: &Viewpoint) -> Result<()> {
    environment.catalogue.refuses(viewpoint).map_or(Ok(()), |fault| Err(vec![fault].into()))
}

/// Refuses an attribute of the wrong type too. The findings point into the request's `player`.
pub fn require_known_player(environment: &Environment, player: &Player) -> Result<()> {
    let faults = player.faults(environment.catalogue.settings().map(|(_, settings)| settings));
    let faults: Vec<_> = faults.into_iter().map(|fault| fault.under("/player")).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

impl Delivery {
    /// `budget` is how many bytes of snapshots to keep ready.
    pub fn new(log: Reader, keys: Arc<Keys>, budget: usize) -> Self {
        Self {
            fleet: fleet::Fleet::default(),
            polls: metrics::counter("polls_total", "Polls by game servers."),
            compilations: metrics::counter(
                "snapshots_compiled_total",
                "Snapshots compiled for delivery.",
            ),
            compile_latency: metrics::latency(
                "snapshot_compile_duration_seconds",
                "The time taken to compile and sign a snapshot.",
            ),
            log,
            keys,
            feeds: Feeds::within(budget),
            resolver: resolving::Resolver::within(budget / 4),
            previews: test_builds::Workshop::default(),
            is_closing: AtomicBool::new(false),
        }
    }

    /// How many long polls and streams wait for a snapshot.
    pub fn waiting(&self) -> usize {
        self.feeds.all().iter().map(|feed| feed.waiting()).sum()
    }

    /// How many long polls wait for a stop message.
    pub fn waiting_for_stops(&self) -> usize {
        self.feeds.channels().iter().map(|channel| channel.moves.receiver_count()).sum()
    }

    /// About how many bytes the snapshots that are kept ready take.
    pub fn cached_bytes(&self) -> usize {
        self.feeds.weight()
    }

    /// Ends every long poll and stream, so that their game servers go to another node at once.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::SeqCst);
        self.feeds.all().iter().for_each(|feed| feed.wake());
        self.feeds.channels().iter().for_each(|channel| channel.moves.send_replace(()));
    }

    fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::SeqCst)
    }

    /// `environment` with all that this node has read since.
    fn latest(&self, environment: &Arc<Environment>) -> Arc<Environment> {
        self.log.state().environments.get(&environment.id).unwrap_or(environment).clone()
    }
}
