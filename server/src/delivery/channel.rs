//! What the audiences of one environment share: a stock to compile from, their turns at the cores,
//! and the news that the environment has moved.

use std::sync::{Arc, Mutex, PoisonError};

use events::EnvironmentId;
use manifests::time::Instant;
use projections::{Environment, Stock};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, watch};

use super::stopped::StopMessages;

pub struct Channel {
    pub environment: EnvironmentId,
    /// Wakes those who wait for a stop message.
    pub moves: watch::Sender<()>,
    /// Tells the environment's keeper to look at its feeds again.
    pub has_work: Notify,
    pub stop_messages: StopMessages,
    /// The latest stocks. There are two, since tomorrow's is needed before today's ends.
    stocks: Mutex<Vec<Arc<Stock>>>,
    own_slots: Arc<Semaphore>,
    all_slots: Arc<Semaphore>,
}

/// Leave to compile or compress one snapshot.
pub struct Slot {
    _permits: [OwnedSemaphorePermit; 2],
}

/// How many snapshots of one environment are compiled or compressed at a time.
pub fn slots_of_one() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(16)
}

/// There is one slot more than an environment can take, so that another's snapshot need not wait for its crowd.
pub fn slots_in_all() -> usize {
    slots_of_one() + 1
}

impl Channel {
    pub fn new(environment: EnvironmentId, all_slots: Arc<Semaphore>) -> Self {
        Self {
            environment,
            moves: watch::Sender::new(()),
            has_work: Notify::new(),
            stop_messages: StopMessages::default(),
            stocks: Mutex::default(),
            own_slots: Semaphore::new(slots_of_one()).into(),
            all_slots,
        }
    }

    pub async fn slot(&self) -> Slot {
        let take = async |slots: &Arc<Semaphore>| {
            slots.clone().acquire_owned().await.expect("slots are never closed")
        };
        Slot { _permits: [take(&self.own_slots).await, take(&self.all_slots).await] }
    }

    /// It may take long, and so is only for the holder of a slot.
    pub fn stock(&self, environment: &Environment, at: Instant) -> Arc<Stock> {
        let mut stocks = self.stocks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = stocks.iter().find(|stock| stock.is_for(environment, at)) {
            return known.clone();
        }
        let stock = Arc::new(Stock::new(environment, at, stocks.first().map(Arc::as_ref)));
        stocks.insert(0, stock.clone());
        stocks.truncate(2);
        stock
    }
}
