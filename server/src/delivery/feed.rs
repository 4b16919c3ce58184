//! One edition's snapshot, and the one that comes after it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use chrono::TimeDelta;
use manifests::time::Instant;
use manifests::{Language, Viewpoint};
use projections::{Compiled, Environment};
use tokio::sync::{Mutex, watch};

use super::Delivery;
use super::channel::Channel;
use super::prepared::Prepared;
use crate::{background, clock};

/// A feed that nobody has asked for in this long is dropped.
const IDLE: TimeDelta = TimeDelta::minutes(10);

/// All that a poll can ask which makes its snapshot differ from another's.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Edition {
    pub viewpoint: Viewpoint,
    pub language: Option<Language>,
}

pub struct Feed {
    pub channel: Arc<Channel>,
    pub edition: Edition,
    current: watch::Sender<Option<Arc<Prepared>>>,
    /// The snapshot that is prepared ahead. This lock is held while it or `current` is compiled, so
    /// a crowd of polls compiles once.
    next: Arc<Mutex<Option<Arc<Prepared>>>>,
    /// When the feed was last asked for, in milliseconds since 1970.
    used_at: AtomicI64,
}

pub type Changes = watch::Receiver<Option<Arc<Prepared>>>;

impl Feed {
    pub fn new(channel: Arc<Channel>, edition: Edition) -> Self {
        Self {
            channel,
            edition,
            current: watch::Sender::new(None),
            next: Arc::default(),
            used_at: AtomicI64::new(0),
        }
    }

    /// The snapshot for this instant, if it is ready.
    pub fn ready(&self, environment: &Environment, now: Instant) -> Option<Arc<Prepared>> {
        self.current.borrow().as_ref().filter(|prepared| prepared.serves(environment, now)).cloned()
    }

    /// The snapshot for this instant, of `environment` or of a later release.
    pub async fn current(
        self: &Arc<Self>,
        delivery: &Arc<Delivery>,
        environment: &Arc<Environment>,
    ) -> Arc<Prepared> {
        if let Some(prepared) = self.ready(environment, clock::now()) {
            return prepared;
        }
        let mut next = self.next.clone().lock_owned().await;
        // The state and the time are read under the lock, so that a poll that waited cannot put
        // back an earlier snapshot.
        let now = clock::now();
        if let Some(prepared) = self.ready(environment, now) {
            return prepared;
        }
        if let Some(ahead) =
            next.take().filter(|ahead| ahead.serves(&delivery.latest(environment), now))
        {
            return self.make_current(ahead);
        }
        let slot = self.channel.slot().await;
        let environment = delivery.latest(environment);
        let feed = self.clone();
        let delivery = delivery.clone();
        let is_long = is_large(&environment);
        let renew = move || {
            let prepared = feed.make_current(feed.compile(&delivery, &environment, clock::now()));
            drop((slot, next));
            prepared
        };
        background::run_if(is_long, renew).await
    }

    /// Makes the snapshot that begins at `boundary`, unless that is ready.
    pub async fn prepare_for(
        self: &Arc<Self>,
        delivery: &Arc<Delivery>,
        environment: &Arc<Environment>,
        boundary: Instant,
    ) {
        let mut next = self.next.clone().lock_owned().await;
        let is_ready = next.as_ref().is_some_and(|ahead| ahead.serves(environment, boundary));
        if is_ready || self.ready(environment, boundary).is_some() {
            return;
        }
        let slot = self.channel.slot().await;
        let environment = delivery.latest(environment);
        let feed = self.clone();
        let delivery = delivery.clone();
        let prepare = move || {
            *next = Some(feed.compile(&delivery, &environment, boundary));
            drop(slot);
        };
        background::run(prepare).await;
    }

    /// Drops both snapshots, so that they are prepared again. It takes the lock, so that one that
    /// is being compiled is dropped too.
    pub async fn forget(&self) {
        let mut next = self.next.lock().await;
        *next = None;
        self.current.send_replace(None);
    }

    pub fn note_use(&self, now: Instant) {
        self.used_at.store(now.timestamp_millis(), Ordering::Relaxed);
    }

    /// Higher for a feed that was asked for more recently, and highest for one that is waited for.
    pub fn recency(&self) -> (bool, i64) {
        (self.waiting() > 0, self.used_at.load(Ordering::Relaxed))
    }

    pub fn is_idle(&self, now: Instant) -> bool {
        self.recency() < (false, (now - IDLE).timestamp_millis())
    }

    /// About how many bytes of memory the feed takes.
    pub fn weight(&self) -> usize {
        const ITS_OWN: usize = 2000;
        let next = self.next.try_lock().ok().and_then(|next| next.clone());
        let current = self.current.borrow().clone();
        ITS_OWN + [current, next].iter().flatten().map(|prepared| prepared.weight()).sum::<usize>()
    }

    /// Drops what is quickest to make again, and gives how many bytes that freed.
    pub fn drop_bodies(&self) -> usize {
        self.current.borrow().as_ref().map_or(0, |prepared| prepared.drop_bodies())
    }

    /// Subscribes to new snapshots. Call it before reading the current one, so that no change falls
    /// between.
    pub fn changes(&self) -> Changes {
        self.current.subscribe()
    }

    pub fn waiting(&self) -> usize {
        self.current.receiver_count()
    }

    pub fn wake(&self) {
        self.current.send_modify(|_| {});
    }

    fn make_current(&self, prepared: Arc<Prepared>) -> Arc<Prepared> {
        self.current.send_replace(Some(prepared.clone()));
        // The feed has a new boundary.
        self.channel.has_work.notify_one();
        prepared
    }

    fn compile(
        &self,
        delivery: &Delivery,
        environment: &Environment,
        at: Instant,
    ) -> Arc<Prepared> {
        delivery.feeds.trim();
        delivery.compilations.inc();
        let _timer = delivery.compile_latency.start_timer();
        let Edition { viewpoint, language } = &self.edition;
        let stock = self.channel.stock(environment, at);
        let compiled = Compiled::from_stock(stock, environment, at, viewpoint, language.as_ref());
        let previous = self.current.borrow().clone();
        Prepared::new(environment, compiled, &delivery.keys.signers(), previous.as_deref()).into()
    }
}

/// Whether work on the whole catalogue takes more than a few milliseconds.
pub fn is_large(environment: &Environment) -> bool {
    environment.catalogue.refs().len() > 1000
}
