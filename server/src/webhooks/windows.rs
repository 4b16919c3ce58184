//! Tells of windows that start and end.
//!
//! Each webhook's row says how far it has been told, and moves on in the transaction that queues
//! its messages. So any node may look at any time, and an outage delays messages and loses none.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use events::WebhookId;
use events::webhook::{Subscription, Topic};
use manifests::time::{Civil, Instant, Span};
use manifests::{Extent, Ref, Viewpoint};
use projections::Environment;
use projections::timeline::Timeline;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::block_in_place;

use super::{Message, store};
use crate::clock;
use crate::node::Node;

const PACE: Duration = Duration::from_millis(500);

/// How far a look sees ahead, and so the longest between two.
const AHEAD: TimeDelta = TimeDelta::minutes(5);

/// Windows that came and went longer ago than this, with no node running, are not told of.
const BEHIND: TimeDelta = TimeDelta::days(3);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Aired {
    #[serde(rename = "ref")]
    reference: Ref,
    name: String,
    key: Civil,
    #[serde(flatten)]
    extent: Extent,
}

impl Aired {
    /// With its start, since two windows share a key in the hour that autumn repeats.
    fn identity(&self) -> (Ref, Civil, Instant) {
        (self.reference.clone(), self.key, self.extent.start)
    }
}

/// How far a webhook has been told.
pub struct Progress {
    pub told_until: Instant,
    /// `None` before the first look.
    pub running: Option<Vec<Aired>>,
}

pub async fn run(node: Arc<Node>) {
    // Of each webhook: its environment's log position at the last look, and when the next is due.
    let mut looked: HashMap<WebhookId, (u64, Instant)> = HashMap::new();
    loop {
        let state = node.writer.state();
        looked.retain(|id, _| state.webhooks.contains_key(id));
        for (&id, subscription) in &state.webhooks {
            let listens = [Topic::WindowStarted, Topic::WindowEnded]
                .iter()
                .any(|it| subscription.topics.contains(it));
            let position =
                state.environments.get(&subscription.environment).map_or(0, |it| it.log_position);
            let is_current =
                looked.get(&id).is_some_and(|it| it.0 == position && clock::now() < it.1);
            if listens && !is_current && node.writer.halted().is_none() {
                let next = look(&node, id, subscription).await.unwrap_or_else(|error| {
                    tracing::warn!(webhook = %id, "could not tell of windows: {error:#}");
                    clock::now() + TimeDelta::seconds(10)
                });
                looked.insert(id, (position, next));
            }
        }
        tokio::time::sleep(PACE).await;
    }
}

/// Queues what is owed, and gives the time of the next look.
async fn look(node: &Node, id: WebhookId, subscription: &Subscription) -> anyhow::Result<Instant> {
    let mut transaction = node.pool.begin().await?;
    let progress = store::lock_progress(&mut transaction, id).await?;
    // Read under the lock, so that this look knows all that the last one did, on whichever node.
    let head = events::store::head(&mut *transaction).await?;
    let state = node.writer.state();
    let now = clock::now();
    let environment =
        state.environments.get(&subscription.environment).filter(|_| state.size() >= head.size);
    let Some((progress, environment)) = progress.filter(|it| it.told_until <= now).zip(environment)
    else {
        return Ok(now);
    };
    let span = Span { from: progress.told_until.max(now - BEHIND), to: now + AHEAD };
    let windows = block_in_place(|| aired(environment, span, now))?;
    let edges = windows.iter().flat_map(|it| [Some(it.extent.start), it.extent.end]).flatten();
    let reveals = environment.catalogue.embargoed().iter().filter_map(|it| it.reveal_at);
    let next = edges.chain(reveals).filter(|it| *it > now).fold(span.to, Instant::min);

    let (mut news, running) = owed(progress, windows, now);
    news.retain(|(_, topic, _)| subscription.topics.contains(topic));
    let messages = news.into_iter().map(|(time, topic, window)| {
        let verb = if topic == Topic::WindowStarted { "started" } else { "ended" };
        let told =
            (format!("{} has {verb}.", window.name), format!("catalogue/{}", window.reference));
        (id, Message::new(topic, &environment.id, time, told, json!(window)))
    });
    store::enqueue(&mut transaction, &messages.collect::<Vec<_>>()).await?;
    store::advance(&mut transaction, id, now, &running).await?;
    transaction.commit().await?;
    Ok(next)
}

/// The windows that game servers are told of.
fn aired(environment: &Environment, span: Span, now: Instant) -> anyhow::Result<Vec<Aired>> {
    let windows = Timeline::of(environment, span, Viewpoint::default())?.into_aired(now);
    let aired = windows.into_iter().map(|it| Aired {
        reference: it.reference,
        name: it.name,
        key: it.window.key,
        extent: it.window.extent,
    });
    Ok(aired.collect())
}

/// What is still to be told, in order, and the windows that are running. A release or a stop starts
/// and ends windows as the clock does.
fn owed(
    progress: Progress,
    windows: Vec<Aired>,
    now: Instant,
) -> (Vec<(Instant, Topic, Aired)>, Vec<Aired>) {
    let since = progress.told_until;
    let at_first = || windows.iter().filter(|it| it.extent.contains(since)).cloned().collect();
    let earlier: Vec<_> = progress.running.unwrap_or_else(at_first);
    let mut earlier: BTreeMap<_, _> = earlier.into_iter().map(|it| (it.identity(), it)).collect();
    let when = |edge: Option<Instant>| edge.filter(|it| since < *it && *it <= now).unwrap_or(now);

    let mut news = Vec::new();
    let mut running = Vec::new();
    let has_been_on =
        |it: &Aired| it.extent.start <= now && it.extent.end.is_none_or(|end| end > since);
    // Two rotations can put one manifest on the air together.
    let mut seen = BTreeSet::new();
    let listed: BTreeSet<_> = windows.iter().map(Aired::identity).collect();
    for window in windows.into_iter().filter(has_been_on) {
        if !seen.insert(window.identity()) {
            continue;
        }
        let is_running = window.extent.contains(now);
        // A window that is moved while it runs has another start, and goes on.
        let was_this = |old: &&Aired| {
            (&old.reference, old.key) == (&window.reference, window.key)
                && !listed.contains(&old.identity())
        };
        let identity = match earlier.contains_key(&window.identity()) {
            true => Some(window.identity()),
            false => earlier.values().find(was_this).map(Aired::identity),
        };
        if identity.and_then(|identity| earlier.remove(&identity)).is_none() {
            let time =
                if is_running { when(Some(window.extent.start)) } else { window.extent.start };
            news.push((time, Topic::WindowStarted, window.clone()));
        }
        if is_running {
            running.push(window);
        } else {
            news.push((when(window.extent.end), Topic::WindowEnded, window));
        }
    }
    news.extend(earlier.into_values().map(|gone| (now, Topic::WindowEnded, gone)));
    news.sort_by_key(|(time, topic, _)| (*time, *topic == Topic::WindowStarted));
    (news, running)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour(hour: u32) -> Instant {
        format!("2027-01-01T{hour:02}:00:00Z").parse().unwrap()
    }

    fn window(id: &str, start: u32, end: u32) -> Aired {
        let extent =
            Extent { start: hour(start), end: Some(hour(end)), local_start: None, local_end: None };
        let reference = format!("event/{id}").parse().unwrap();
        let key = Civil(extent.start.naive_utc());
        Aired { reference, name: id.into(), key, extent }
    }

    /// From 10:00 to 12:00.
    fn told(running: Option<Vec<Aired>>, windows: Vec<Aired>) -> Vec<String> {
        let (news, _) = owed(Progress { told_until: hour(10), running }, windows, hour(12));
        news.iter()
            .map(|(time, topic, it)| format!("{} {topic} {}", time.format("%H"), it.name))
            .collect()
    }

    #[test]
    fn a_window_that_came_and_went_during_an_outage_is_told_of_in_order() {
        let windows = vec![window("a", 9, 11), window("b", 11, 12), window("c", 13, 14)];
        assert_eq!(
            told(None, windows),
            ["11 window.ended a", "11 window.started b", "12 window.ended b"]
        );
    }

    #[test]
    fn two_running_windows_with_one_key_are_not_told_of_again() {
        let first = window("hourly", 8, 20);
        let second = Aired { key: first.key, ..window("hourly", 9, 20) };
        let both = vec![first, second];
        assert_eq!(told(Some(both.clone()), both), [""; 0]);
    }

    #[test]
    fn a_window_that_is_moved_while_it_runs_goes_on() {
        let before = window("daily", 9, 20);
        let after = Aired { key: before.key, ..window("daily", 8, 21) };
        assert_eq!(told(Some(vec![before]), vec![after]), [""; 0]);
    }

    #[test]
    fn a_release_or_a_stop_starts_and_ends_windows_at_once() {
        let stopped = window("stopped", 9, 20);
        let kept = window("kept", 9, 20);
        let new = window("new", 9, 20);
        assert_eq!(
            told(Some(vec![stopped, kept.clone()]), vec![kept, new]),
            ["12 window.ended stopped", "12 window.started new"]
        );
    }
}
