//! This node's own figures, in Prometheus's text format.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use crate::http::App;

pub async fn metrics(State(node): App) -> impl IntoResponse {
    let (state, delivery) = (node.writer.state(), &node.delivery);
    let (one, count) = (
        |value: u64| BTreeMap::from([(String::new(), value)]),
        |it: &AtomicU64| it.load(Ordering::Relaxed),
    );
    let mut servers = BTreeMap::new();
    for ((id, release, position), number) in delivery.fleet.counts() {
        let lags = state.environments.get(&id).is_some_and(|it| position < it.log_position);
        // An id has no character that a label would have to escape.
        let labels = format!(
            r#"{{game="{}",environment="{}",release="{release}",lags="{lags}"}}"#,
            id.game, id.name
        );
        *servers.entry(labels).or_default() += number;
    }
    let families = [
        ("log_size", "gauge", "Events that this node has read.", one(state.size())),
        ("polls_total", "counter", "Polls by game servers.", one(count(&delivery.polls))),
        (
            "waiting",
            "gauge",
            "Long polls and streams that are open.",
            one(delivery.waiting() as u64),
        ),
        (
            "snapshots_compiled_total",
            "counter",
            "Snapshots compiled for delivery.",
            one(count(&delivery.compilations)),
        ),
        ("fleet_servers", "gauge", "Named game servers that poll this node.", servers),
        (
            "fleet_unlisted_total",
            "counter",
            "Polls whose server had a bad name, or found the list full.",
            one(count(&delivery.fleet.unlisted)),
        ),
    ];
    let text = families.map(|(name, kind, help, samples)| {
        let head = format!("# HELP almanac_{name} {help}\n# TYPE almanac_{name} {kind}\n");
        samples
            .iter()
            .fold(head, |text, (labels, value)| format!("{text}almanac_{name}{labels} {value}\n"))
    });
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text.concat())
}
