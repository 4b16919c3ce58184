//! One audience's snapshot, and the one that comes after it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use chrono::TimeDelta;
use events::EnvironmentId;
use manifests::Viewpoint;
use manifests::time::Instant;
use projections::Environment;
use tokio::sync::{Mutex, watch};

use super::Delivery;
use super::prepared::Prepared;
use crate::clock;

/// A feed that has had no poll for this long is idle, and nothing is prepared ahead for it.
const IDLE: TimeDelta = TimeDelta::minutes(10);

pub struct Feed {
    pub environment: EnvironmentId,
    pub viewpoint: Viewpoint,
    current: watch::Sender<Option<Arc<Prepared>>>,
    /// The snapshot that is prepared ahead. This lock is held while it or `current` is compiled, so
    /// a crowd of polls compiles once.
    next: Mutex<Option<Arc<Prepared>>>,
    /// The time of the last poll, in seconds since 1970.
    polled_at: AtomicI64,
}

pub type Changes = watch::Receiver<Option<Arc<Prepared>>>;

impl Feed {
    pub fn new(environment: EnvironmentId, viewpoint: Viewpoint) -> Self {
        Self {
            environment,
            viewpoint,
            current: watch::Sender::new(None),
            next: Mutex::new(None),
            polled_at: AtomicI64::new(0),
        }
    }

    /// The snapshot for this instant, if it is ready.
    pub fn ready(&self, environment: &Environment, now: Instant) -> Option<Arc<Prepared>> {
        self.current.borrow().as_ref().filter(|prepared| prepared.serves(environment, now)).cloned()
    }

    /// The snapshot for this instant, with the instant.
    pub async fn current(
        &self,
        delivery: &Delivery,
        environment: &Environment,
    ) -> (Arc<Prepared>, Instant) {
        let now = clock::now();
        if let Some(prepared) = self.ready(environment, now) {
            return (prepared, now);
        }
        let mut next = self.next.lock().await;
        // The state and the time are read under the lock, so that a poll that waited cannot put
        // back an earlier snapshot.
        let state = delivery.log.state();
        let now = clock::now();
        let environment =
            state.environments.get(&self.environment).map_or(environment, AsRef::as_ref);
        let prepared = self.ready(environment, now).unwrap_or_else(|| {
            let ahead = next.take().filter(|prepared| prepared.serves(environment, now));
            let prepared = ahead.unwrap_or_else(|| self.compile(delivery, environment, now));
            self.current.send_replace(Some(prepared.clone()));
            delivery.renewed.notify_one();
            prepared
        });
        (prepared, now)
    }

    /// Makes the snapshot that begins at `boundary`, unless that is ready. Gives whether it had to.
    pub async fn prepare_for(
        &self,
        delivery: &Delivery,
        environment: &Environment,
        boundary: Instant,
    ) -> bool {
        let mut next = self.next.lock().await;
        let is_due = next.as_ref().is_none_or(|prepared| !prepared.serves(environment, boundary))
            && self.ready(environment, boundary).is_none();
        if is_due {
            *next = Some(self.compile(delivery, environment, boundary));
        }
        is_due
    }

    /// Drops both snapshots, so that they are prepared again. It takes the lock, so that one that
    /// is being compiled is dropped too.
    pub async fn forget(&self) {
        let mut next = self.next.lock().await;
        *next = None;
        self.current.send_replace(None);
    }

    pub fn note_poll(&self, now: Instant) {
        self.polled_at.store(now.timestamp(), Ordering::Relaxed);
    }

    pub fn is_in_use(&self, now: Instant) -> bool {
        self.waiting() > 0
            || now.timestamp() - self.polled_at.load(Ordering::Relaxed) < IDLE.num_seconds()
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

    fn compile(
        &self,
        delivery: &Delivery,
        environment: &Environment,
        at: Instant,
    ) -> Arc<Prepared> {
        delivery.compilations.inc();
        let _timer = delivery.compile_latency.start_timer();
        tokio::task::block_in_place(|| {
            Prepared::new(environment, &self.viewpoint, at, &delivery.keys.signers())
        })
        .into()
    }
}
