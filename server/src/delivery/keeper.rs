//! Wakes those who wait for a stop, and keeps each feed up to date and one span ahead.
//!
//! The watch on the log does nothing slow, and each environment has a keeper of its own. So a stop
//! message waits for no snapshot, and one environment does not wait for another.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use futures_util::stream::{self, FuturesUnordered, StreamExt};
use manifests::time::Instant;
use projections::Environment;

use super::Delivery;
use super::channel::{self, Channel};
use super::feed::{Edition, Feed, is_large};
use crate::log::keys::Signers;
use crate::{background, clock};

/// How long before its boundary a snapshot is prepared.
const LEAD: TimeDelta = TimeDelta::seconds(30);

/// Nothing here sleeps longer than this, since the system's clock can be set, or a key's file
/// arrive, meanwhile.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// How far an environment has come. It rises with each release, stop, lift and restore.
fn place_of(environment: &Environment) -> (u32, u64) {
    (environment.epoch, environment.log_position)
}

pub async fn run(delivery: Arc<Delivery>) {
    let mut states = delivery.log.changes();
    let mut places = HashMap::new();
    let mut keepers = FuturesUnordered::new();
    loop {
        states.mark_seen();
        let state = delivery.log.state();
        let has_new_keys = delivery.keys.refresh(&state);
        for environment in state.environments.values() {
            let known = places.get(&environment.id).copied();
            if known == Some(place_of(environment)) && !has_new_keys {
                continue;
            }
            places.insert(environment.id.clone(), place_of(environment));
            let channel = delivery.feeds.channel(&environment.id);
            channel.moves.send_replace(());
            channel.has_work.notify_one();
            if known.is_none() {
                keepers.push(keep(delivery.clone(), channel, delivery.keys.signers()));
            }
        }
        drop(state);
        tokio::select! {
            () = states.next() => {}
            Some(()) = keepers.next() => {}
            () = tokio::time::sleep(LONGEST_SLEEP) => {}
        }
    }
}

/// Keeps the feeds of one environment for ever. Those that it finds were signed by `signers`.
async fn keep(delivery: Arc<Delivery>, channel: Arc<Channel>, mut signers: Signers) {
    let mut warmed = None;
    loop {
        let latest_signers = delivery.keys.signers();
        if !Arc::ptr_eq(&signers, &latest_signers) {
            signers = latest_signers;
            for feed in delivery.feeds.in_use(&channel.environment, clock::now()) {
                feed.forget().await;
            }
        }
        let mut sleep = LONGEST_SLEEP;
        let environment = delivery.log.state().environments.get(&channel.environment).cloned();
        if let Some(environment) = environment {
            // Otherwise the first stop would wait while the catalogue is indexed.
            if warmed.replace(place_of(&environment)) != Some(place_of(&environment)) {
                let catalogue = environment.catalogue.clone();
                background::run_if(is_large(&environment), move || catalogue.warm_up()).await;
            }
            if let Some(boundary) = refresh(&delivery, &environment).await {
                sleep = sleep.min((boundary - clock::now()).to_std().unwrap_or_default());
            }
        }
        let _ = tokio::time::timeout(sleep, channel.has_work.notified()).await;
    }
}

/// Brings the feeds of `environment` up to date, the most awaited first, and prepares those whose
/// boundary is near. Gives the first boundary.
async fn refresh(delivery: &Arc<Delivery>, environment: &Arc<Environment>) -> Option<Instant> {
    let mut feeds = delivery.feeds.in_use(&environment.id, clock::now());
    feeds.sort_by_cached_key(|feed| Reverse((feed.waiting(), feed.recency())));
    let boundary_of = |feed: &Feed| Some(feed.ready(environment, clock::now())?.valid_until());
    let is_due = |feed: &&Arc<Feed>| {
        boundary_of(feed).is_none_or(|boundary| boundary - LEAD <= clock::now())
    };
    // Only their editions are kept, so that the feeds can still be dropped to save memory.
    let due: Vec<Edition> = feeds.iter().filter(is_due).map(|feed| feed.edition.clone()).collect();
    let first_boundary = feeds.iter().filter_map(|feed| boundary_of(feed)).min();
    drop(feeds);

    // Work that nobody waits for gives way to news, which may concern those who do wait.
    let is_overtaken = || place_of(&delivery.latest(environment)) != place_of(environment);
    let find = |edition| delivery.feeds.find(&environment.id, &edition);
    let renew = |edition| async {
        if let Some(feed) = find(edition).filter(|feed| feed.waiting() > 0 || !is_overtaken()) {
            feed.current(delivery, &delivery.latest(environment)).await;
        }
    };
    stream::iter(due.clone()).for_each_concurrent(channel::slots_of_one(), renew).await;
    let prepare_ahead = |edition| async {
        let is_late = first_boundary.is_some_and(|boundary| boundary <= clock::now());
        if let Some(feed) = find(edition).filter(|_| !is_late && !is_overtaken())
            && let Some(boundary) =
                boundary_of(&feed).filter(|boundary| *boundary - LEAD <= clock::now())
        {
            feed.prepare_for(delivery, environment, boundary).await;
        }
    };
    stream::iter(due).for_each_concurrent(channel::slots_of_one(), prepare_ahead).await;
    first_boundary
}
