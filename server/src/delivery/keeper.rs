//! Keeps each feed that is in use up to date, and one span ahead.

use std::sync::Arc;

use chrono::TimeDelta;
use manifests::time::Instant;

use crate::clock;
use crate::node::Node;

/// How long before its boundary a snapshot is prepared.
const LEAD: TimeDelta = TimeDelta::seconds(30);

/// The system's clock can be set while this sleeps.
const LONGEST_SLEEP: TimeDelta = TimeDelta::seconds(1);

pub async fn run(node: Arc<Node>) {
    let mut states = node.writer.changes();
    loop {
        states.mark_seen();
        let until = tend(&node).await;
        tokio::select! {
            () = states.next() => {}
            () = node.delivery.renewed.notified() => {}
            () = tokio::time::sleep((until - clock::now()).to_std().unwrap_or_default()) => {}
        }
    }
}

/// Gives when to look again. It prepares one snapshot ahead at most, so a stop never waits for more.
async fn tend(node: &Node) -> Instant {
    let state = node.writer.state();
    let mut feeds = node.delivery.all_feeds();
    if node.keys.refresh(&state) {
        // Listed again, for one that was first polled just now.
        for feed in node.delivery.all_feeds() {
            feed.forget().await;
        }
    }
    feeds.retain(|it| it.is_in_use(clock::now()));
    feeds.sort_by_cached_key(|it| std::cmp::Reverse(it.waiting()));
    let mut boundaries = Vec::new();
    for feed in &feeds {
        if let Some(environment) = state.environments.get(&feed.environment) {
            boundaries.push((feed.current(node, environment).await.0.valid.end, feed, environment));
        }
    }
    boundaries.sort_by_key(|(boundary, ..)| *boundary);
    let now = clock::now();
    for (boundary, feed, environment) in boundaries.iter().take_while(|it| it.0 - LEAD <= now) {
        if feed.prepare_for(node, environment, *boundary).await {
            return now;
        }
    }
    boundaries.first().map_or(now + LONGEST_SLEEP, |it| it.0.min(now + LONGEST_SLEEP))
}
