//! What more than one benchmark needs.

use std::fs;
use std::time::Duration;

mod log;

pub use log::Log;

/// What one run of a program took.
pub struct Cost {
    pub time: Duration,
    pub peak_megabytes: u64,
}

impl Cost {
    pub fn seconds(&self) -> f64 {
        self.time.as_secs_f64()
    }

    pub fn milliseconds(&self) -> f64 {
        self.seconds() * 1000.0
    }
}

/// The most memory that `process` has held so far, in megabytes.
pub fn peak_of(process: u32) -> Option<u64> {
    Some(memory_of(process, "VmHWM:")? / 1_000_000)
}

/// The figure that follows `label` in the status file of `process`, in bytes.
pub fn memory_of(process: u32, label: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(label))?.trim_end_matches("kB").trim();
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

pub fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
