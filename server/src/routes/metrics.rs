//! This node's own figures, in Prometheus's text format.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use events::EnvironmentId;
use events::access::Permission;
use events::event::Bearer;

use crate::clock;
use crate::http::{App, Result, Staff, bearer_of, presented_token};
use crate::node::Node;

/// It needs no token. A game is named only to a token that can read it.
pub async fn metrics(State(node): App, headers: HeaderMap) -> Result<Response> {
    let may_name = naming_rule(&node, &headers).await?;
    let state = node.writer.state();
    let delivery = &node.delivery;
    let one = |value: u64| BTreeMap::from([(String::new(), value)]);
    let count = |it: &AtomicU64| it.load(Ordering::Relaxed);
    let mut servers = BTreeMap::new();
    for ((id, release, position), number) in delivery.fleet.counts() {
        let lags = state.environments.get(&id).is_some_and(|it| position < it.log_position);
        // An id has no character that a label would have to escape.
        let labels = match may_name(&id) {
            true => format!(
                r#"{{game="{}",environment="{}",release="{release}",lags="{lags}"}}"#,
                id.game, id.name
            ),
            false => format!(r#"{{lags="{lags}"}}"#),
        };
        *servers.entry(labels).or_default() += number;
    }
    let answers = (1..)
        .zip(&node.traffic.answers)
        .map(|(class, it)| (format!(r#"{{class="{class}xx"}}"#), count(it)));
    let panics = node
        .tasks
        .panics()
        .into_iter()
        .map(|(task, count)| (format!(r#"{{task="{task}"}}"#), count));
    let writer = &node.writer;
    let families = [
        ("log_size", "Events that this node has read.", one(state.size())),
        ("log_copy_size", "Events in this node's own copy of the log.", one(writer.size_of_copy())),
        ("epoch", "It rises with each restore.", one(state.epoch.into())),
        (
            "halted",
            "Whether this node has stopped following the log.",
            one(writer.halted().is_some().into()),
        ),
        (
            "postgres_up",
            "Whether Postgres answered this node's last look.",
            one(node.heartbeat.is_answered().into()),
        ),
        (
            "clock_disagrees",
            "Whether this node's clock is more than five seconds from Postgres's.",
            one(clock::fault().is_some().into()),
        ),
        (
            "task_panics_total",
            "Panics of background tasks, each of which started again.",
            panics.collect(),
        ),
        (
            "snapshot_keys_missing",
            "Keys in use whose file this node lacks.",
            one(node.keys.missing(&state) as u64),
        ),
        ("requests_total", "Requests other than polls, by class of status.", answers.collect()),
        (
            "request_microseconds_total",
            "The time taken to answer those.",
            one(count(&node.traffic.microseconds)),
        ),
        ("polls_total", "Polls by game servers.", one(count(&delivery.polls))),
        ("waiting", "Long polls and streams that are open.", one(delivery.waiting() as u64)),
        (
            "snapshots_compiled_total",
            "Snapshots compiled for delivery.",
            one(count(&delivery.compilations)),
        ),
        ("fleet_servers", "Named game servers that poll this node.", servers),
        (
            "fleet_unlisted_total",
            "Polls whose server had a bad name, or found the list full.",
            one(count(&delivery.fleet.unlisted)),
        ),
    ];
    let text = families.map(|(name, help, samples)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let head = format!("# HELP almanac_{name} {help}\n# TYPE almanac_{name} {kind}\n");
        samples
            .iter()
            .fold(head, |text, (labels, value)| format!("{text}almanac_{name}{labels} {value}\n"))
    });
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text.concat()).into_response())
}

/// Which environments the caller may be told of.
async fn naming_rule(
    node: &Node,
    headers: &HeaderMap,
) -> Result<impl Fn(&EnvironmentId) -> bool + use<>> {
    let caller = match presented_token(headers)? {
        Some(hash) => Some(bearer_of(hash, node, true).await?),
        None => None,
    };
    Ok(move |id: &EnvironmentId| match &caller {
        Some((Bearer::Person(user), state)) => {
            let staff = Staff { user: *user, state: state.clone() };
            staff.context().environment(id, Permission::Read).is_ok()
        }
        Some((Bearer::Server(own), _)) => own == id,
        Some((Bearer::Ladders(_) | Bearer::Calendar(_), _)) | None => false,
    })
}
