//! Makes the Prometheus metrics that features keep. `app::metrics` serves them.

use prometheus::{Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, Opts};

const PREFIX: &str = "almanac";

/// Prometheus refuses only a malformed name, and every name is a constant.
pub const WELL_NAMED: &str = "a valid name for a metric";

/// In seconds: from an answer out of memory to the import of a large file.
const LATENCIES: [f64; 11] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];

pub fn named(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace(PREFIX)
}

pub fn counter(name: &str, help: &str) -> IntCounter {
    IntCounter::with_opts(named(name, help)).expect(WELL_NAMED)
}

pub fn counters(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    IntCounterVec::new(named(name, help), labels).expect(WELL_NAMED)
}

pub fn latency(name: &str, help: &str) -> Histogram {
    Histogram::with_opts(with_latency_buckets(name, help)).expect(WELL_NAMED)
}

pub fn latencies(name: &str, help: &str, labels: &[&str]) -> HistogramVec {
    HistogramVec::new(with_latency_buckets(name, help), labels).expect(WELL_NAMED)
}

fn with_latency_buckets(name: &str, help: &str) -> HistogramOpts {
    HistogramOpts::from(named(name, help)).buckets(LATENCIES.into())
}
