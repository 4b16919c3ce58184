//! Every feed of a node, kept within a budget of memory.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use events::EnvironmentId;
use manifests::time::Instant;
use tokio::sync::Semaphore;

use super::channel::{self, Channel};
use super::feed::{Edition, Feed};

/// The most feeds of one environment. Where the settings declare no regions, polls can make up any
/// number of them, and each feed is compiled again at each release.
const MOST_EDITIONS: usize = 4096;

pub struct Feeds {
    /// In bytes.
    budget: usize,
    slots: Arc<Semaphore>,
    by_environment: RwLock<HashMap<EnvironmentId, OfEnvironment>>,
}

struct OfEnvironment {
    channel: Arc<Channel>,
    feeds: HashMap<Edition, Arc<Feed>>,
}

impl Feeds {
    pub fn within(budget: usize) -> Self {
        Self {
            budget,
            slots: Semaphore::new(channel::slots_in_all()).into(),
            by_environment: RwLock::default(),
        }
    }

    pub fn channel(&self, id: &EnvironmentId) -> Arc<Channel> {
        let known = self.read().get(id).map(|known| known.channel.clone());
        known.unwrap_or_else(|| self.alter(id, |of_environment| of_environment.channel.clone()))
    }

    /// The feed of `edition`, which is being asked for `now`.
    pub fn get(&self, id: &EnvironmentId, edition: &Edition, now: Instant) -> Arc<Feed> {
        let known = self.read().get(id).and_then(|known| known.feeds.get(edition)).cloned();
        let feed =
            known.unwrap_or_else(|| self.alter(id, |of_environment| of_environment.add(edition)));
        feed.note_use(now);
        feed
    }

    /// The feeds of an environment, after dropping those that are idle.
    pub fn in_use(&self, id: &EnvironmentId, now: Instant) -> Vec<Arc<Feed>> {
        self.alter(id, |OfEnvironment { feeds, .. }| {
            feeds.retain(|_, feed| is_in_hand(feed) || !feed.is_idle(now));
            feeds.values().cloned().collect()
        })
    }

    /// The feed of `edition` if there is one, without counting that as a use.
    pub fn find(&self, id: &EnvironmentId, edition: &Edition) -> Option<Arc<Feed>> {
        self.read().get(id)?.feeds.get(edition).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Feed>> {
        self.read().values().flat_map(|known| known.feeds.values()).cloned().collect()
    }

    pub fn channels(&self) -> Vec<Arc<Channel>> {
        self.read().values().map(|known| known.channel.clone()).collect()
    }

    /// About how many bytes of memory the feeds take.
    pub fn weight(&self) -> usize {
        self.all().iter().map(|feed| feed.weight()).sum()
    }

    /// Comes back within the budget, dropping first what was used least recently. Bodies go before
    /// any feed does: they are most of the weight, and a 304 needs none.
    pub fn trim(&self) {
        let mut excess = self.weight().saturating_sub(self.budget);
        if excess == 0 {
            return;
        }
        let mut feeds = self.all();
        feeds.sort_by_cached_key(|feed| feed.recency());
        for feed in &feeds {
            excess = excess.saturating_sub(feed.drop_bodies());
            if excess == 0 {
                return;
            }
        }
        for feed in feeds {
            let weight = feed.weight();
            let id = feed.channel.environment.clone();
            let edition = feed.edition.clone();
            drop(feed);
            if self.alter(&id, |of_environment| of_environment.remove(&edition)) {
                excess = excess.saturating_sub(weight);
            }
            if excess == 0 {
                return;
            }
        }
    }

    fn alter<T>(&self, id: &EnvironmentId, alter: impl FnOnce(&mut OfEnvironment) -> T) -> T {
        alter(self.write().entry(id.clone()).or_insert_with(|| OfEnvironment {
            channel: Channel::new(id.clone(), self.slots.clone()).into(),
            feeds: HashMap::new(),
        }))
    }

    fn read(&self) -> RwLockReadGuard<'_, HashMap<EnvironmentId, OfEnvironment>> {
        self.by_environment.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, HashMap<EnvironmentId, OfEnvironment>> {
        self.by_environment.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OfEnvironment {
    fn add(&mut self, edition: &Edition) -> Arc<Feed> {
        if self.feeds.len() >= MOST_EDITIONS {
            let droppable = self.feeds.values().filter(|feed| !is_in_hand(feed));
            if let Some(oldest) =
                droppable.min_by_key(|feed| feed.recency()).map(|feed| feed.edition.clone())
            {
                self.feeds.remove(&oldest);
            }
        }
        let new = || Feed::new(self.channel.clone(), edition.clone()).into();
        self.feeds.entry(edition.clone()).or_insert_with(new).clone()
    }

    /// Gives whether the feed could be removed.
    fn remove(&mut self, edition: &Edition) -> bool {
        self.feeds.get(edition).is_some_and(|feed| !is_in_hand(feed))
            && self.feeds.remove(edition).is_some()
    }
}

/// A feed that a request holds must stay, or the keeper would not wake that request.
fn is_in_hand(feed: &Arc<Feed>) -> bool {
    Arc::strong_count(feed) > 1
}
