//! What more than one benchmark needs.

use std::fs;

mod log;

pub use log::Log;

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
