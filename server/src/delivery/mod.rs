//! Serves snapshots from memory.
//!
//! No timer starts or ends a window. A poll compares the clock and the state with the snapshot that
//! is prepared, and the first to find it out of date prepares the next. The keeper only gets there
//! first, and wakes those who are waiting.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use events::EnvironmentId;
use manifests::Viewpoint;
use projections::Environment;
use prometheus::{Histogram, IntCounter};
use sqlx::PgPool;
use tokio::sync::Notify;

use crate::http::{Result, Table};
use crate::log::Reader;
use crate::log::keys::Keys;
use crate::metrics;
use crate::tasks::Task;

mod encoding;
mod feed;
pub mod fleet;
mod fleet_routes;
mod keeper;
mod poll;
mod prepared;
mod preview;
mod rules;
mod stream;

use feed::Feed;
pub use poll::{Shortcut, shortcut};
pub use preview::Preview;

/// How many audiences of one environment have their snapshot kept ready.
const AUDIENCES_KEPT: usize = 512;

pub struct Delivery {
    pub fleet: fleet::Fleet,
    pub polls: IntCounter,
    pub compilations: IntCounter,
    pub compile_latency: Histogram,
    log: Reader,
    keys: Arc<Keys>,
    feeds: RwLock<HashMap<EnvironmentId, HashMap<Viewpoint, Arc<Feed>>>>,
    /// Tells the keeper that a feed has a new snapshot, and so a new boundary.
    renewed: Notify,
    is_closing: AtomicBool,
}

pub fn routes() -> Table<Delivery> {
    poll::routes().merge(stream::routes()).merge(rules::routes()).merge(fleet_routes::routes())
}

/// A delivery node has no `db` to write to, and so keeps its fleet in memory alone.
pub fn tasks(delivery: &Arc<Delivery>, db: Option<PgPool>) -> [Task; 2] {
    let flush_the_fleet = |(delivery, db): (Arc<Delivery>, Option<PgPool>)| async move {
        delivery.fleet.flush(db.as_ref()).await
    };
    [
        Task::new("snapshots", delivery, keeper::run).vital(),
        Task::periodic("fleet", fleet::PERIOD, &(delivery.clone(), db), flush_the_fleet),
    ]
}

/// A misspelt platform would get a snapshot without its content, and nobody would notice.
pub fn require_known_audience(environment: &Environment, viewpoint: &Viewpoint) -> Result<()> {
    environment.catalogue.refuses(viewpoint).map_or(Ok(()), |fault| Err(vec![fault].into()))
}

impl Delivery {
    pub fn new(log: Reader, keys: Arc<Keys>) -> Self {
        Self {
            fleet: fleet::Fleet::default(),
            polls: metrics::counter("polls_total", "Polls by game servers."),
            compilations: metrics::counter(
                "snapshots_compiled_total",
                "Snapshots compiled for delivery.",
            ),
            compile_latency: metrics::latency(
                "snapshot_compile_duration_seconds",
                "The time taken to compile, sign and compress a snapshot.",
            ),
            log,
            keys,
            feeds: RwLock::default(),
            renewed: Notify::new(),
            is_closing: AtomicBool::new(false),
        }
    }

    /// How many long polls and streams are open.
    pub fn waiting(&self) -> usize {
        self.all_feeds().iter().map(|feed| feed.waiting()).sum()
    }

    /// Ends every long poll and stream, so that their game servers go to another node at once.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::SeqCst);
        self.all_feeds().iter().for_each(|feed| feed.wake());
    }

    fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::SeqCst)
    }

    fn feed(&self, id: &EnvironmentId, viewpoint: &Viewpoint) -> Arc<Feed> {
        let feeds = self.feeds.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = feeds.get(id).and_then(|audiences| audiences.get(viewpoint)) {
            return known.clone();
        }
        drop(feeds);
        let mut feeds = self.feeds.write().unwrap_or_else(PoisonError::into_inner);
        let audiences = feeds.entry(id.clone()).or_default();
        // Where the settings declare no platforms, a poll can make up any number of them. One that
        // a request holds must stay, or the keeper would not wake it.
        if audiences.len() >= AUDIENCES_KEPT {
            audiences.extract_if(|_, feed| Arc::strong_count(feed) == 1).next();
        }
        audiences
            .entry(viewpoint.clone())
            .or_insert_with(|| Feed::new(id.clone(), viewpoint.clone()).into())
            .clone()
    }

    fn all_feeds(&self) -> Vec<Arc<Feed>> {
        let feeds = self.feeds.read().unwrap_or_else(PoisonError::into_inner);
        feeds.values().flat_map(HashMap::values).cloned().collect()
    }
}
