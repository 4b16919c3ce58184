//! Keeps each feed that is in use up to date, and one span ahead.

use std::sync::Arc;

use chrono::TimeDelta;
use manifests::time::Instant;
use projections::Environment;

use super::Delivery;
use super::feed::Feed;
use crate::clock;

/// How long before its boundary a snapshot is prepared.
const LEAD: TimeDelta = TimeDelta::seconds(30);

/// The keeper sleeps no longer than this, since the system's clock can be set meanwhile.
const LONGEST_SLEEP: TimeDelta = TimeDelta::seconds(1);

/// The instant at which a feed's current snapshot stops being valid.
struct Boundary<'a> {
    at: Instant,
    feed: &'a Feed,
    environment: &'a Environment,
}

pub async fn run(delivery: Arc<Delivery>) {
    let mut states = delivery.log.changes();
    loop {
        states.mark_seen();
        let until = refresh_feeds(&delivery).await;
        tokio::select! {
            () = states.next() => {}
            () = delivery.renewed.notified() => {}
            () = tokio::time::sleep((until - clock::now()).to_std().unwrap_or_default()) => {}
        }
    }
}

/// Brings the feeds in use up to date, and gives when to run again. It prepares one snapshot ahead
/// at most, so a stop never waits for more.
async fn refresh_feeds(delivery: &Delivery) -> Instant {
    let state = delivery.log.state();
    let mut feeds = delivery.all_feeds();
    if delivery.keys.refresh(&state) {
        // The feeds are listed again, to include any that was first polled just now.
        for feed in delivery.all_feeds() {
            feed.forget().await;
        }
    }
    feeds.retain(|feed| feed.is_in_use(clock::now()));
    feeds.sort_by_cached_key(|feed| std::cmp::Reverse(feed.waiting()));
    let mut boundaries = Vec::new();
    for feed in &feeds {
        if let Some(environment) = state.environments.get(&feed.environment) {
            let (prepared, _) = feed.current(delivery, environment).await;
            boundaries.push(Boundary { at: prepared.valid.end, feed, environment });
        }
    }
    boundaries.sort_by_key(|boundary| boundary.at);
    let now = clock::now();
    for &Boundary { at, feed, environment } in &boundaries {
        if at - LEAD > now {
            break;
        }
        if feed.prepare_for(delivery, environment, at).await {
            return now;
        }
    }
    boundaries.first().map_or(now + LONGEST_SLEEP, |boundary| boundary.at.min(now + LONGEST_SLEEP))
}
