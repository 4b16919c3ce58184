//! The time by which a node decides what to reveal.
//!
//! It is the machine's own, unless that is ahead of Postgres's. Postgres's time is carried forward on
//! the monotonic clock, so a jump of the machine's clock shows at once, even while Postgres is down.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Instant as Monotonic;
use std::{fs, io};

use chrono::{TimeDelta, Utc};
use manifests::time::Instant;

const TOLERANCE: TimeDelta = TimeDelta::seconds(5);

/// A file that is in the data folder while the machine's clock is ahead. It holds the number of
/// seconds.
const AHEAD_FILE: &str = "clock-ahead";

static CLOCK: LazyLock<Clock> = LazyLock::new(|| Clock::starting_at(Utc::now()));

pub fn now() -> Instant {
    CLOCK.corrected(Utc::now())
}

/// Why the machine's clock cannot be relied on, if it cannot.
pub fn fault() -> Option<String> {
    fault_of(Utc::now() - CLOCK.postgres())
}

/// The same, for a clock that is `ahead` of Postgres's.
pub fn fault_of(ahead: TimeDelta) -> Option<String> {
    (ahead.abs() > TOLERANCE).then(|| {
        format!(
            "this node's clock is {:.1} seconds from Postgres's, and may be {} at most; set the clocks",
            ahead.abs().as_seconds_f64(),
            TOLERANCE.num_seconds()
        )
    })
}

/// Takes in what Postgres has just answered to a question that was sent at `asked`.
pub fn hear(answer: Instant, asked: Monotonic) {
    CLOCK.hear(answer..=answer + asked.elapsed(), Utc::now());
}

/// Writes down that the clock is ahead, or no longer is, for a start that cannot reach Postgres.
pub fn remember(data: &Path) -> io::Result<()> {
    let ahead = Utc::now() - CLOCK.postgres();
    match remembered(data) {
        Some(noted) if (ahead - noted).abs() <= TimeDelta::seconds(1) => Ok(()),
        _ if ahead > TOLERANCE => client::write_atomically(
            &data.join(AHEAD_FILE),
            format!("{}\n", ahead.num_seconds()).as_bytes(),
        ),
        Some(_) => fs::remove_file(data.join(AHEAD_FILE)),
        None => Ok(()),
    }
}

/// Goes by what `remember` last wrote, until Postgres is heard from.
pub fn recall(data: &Path) {
    let own = Utc::now();
    CLOCK.set(remembered(data).and_then(|ahead| own.checked_sub_signed(ahead)).unwrap_or(own));
}

fn remembered(data: &Path) -> Option<TimeDelta> {
    TimeDelta::try_seconds(fs::read_to_string(data.join(AHEAD_FILE)).ok()?.trim().parse().ok()?)
}

struct Clock {
    started: Monotonic,
    /// Postgres's time at `started`, in microseconds since 1970.
    postgres_at_start: AtomicI64,
}

impl Clock {
    fn starting_at(time: Instant) -> Self {
        Self { started: Monotonic::now(), postgres_at_start: time.timestamp_micros().into() }
    }

    fn postgres(&self) -> Instant {
        let at_start = self.postgres_at_start.load(Ordering::Relaxed);
        Instant::from_timestamp_micros(at_start).unwrap_or_default() + self.started.elapsed()
    }

    fn set(&self, postgres: Instant) {
        let at_start = postgres - self.started.elapsed();
        self.postgres_at_start.store(at_start.timestamp_micros(), Ordering::Relaxed);
    }

    /// Postgres's time is now somewhere in `possible`. The point nearest to `own` is taken, so that a
    /// slow answer is never mistaken for a wrong clock.
    fn hear(&self, possible: RangeInclusive<Instant>, own: Instant) {
        self.set(own.clamp(*possible.start(), *possible.end()));
    }

    /// Nothing tells which of two clocks is the wrong one, and the earlier reveals nothing early.
    fn corrected(&self, own: Instant) -> Instant {
        let postgres = self.postgres();
        if own - postgres > TOLERANCE { postgres } else { own }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_five_seconds_either_way_is_a_fault() {
        assert_eq!([5, -5].map(|off| fault_of(TimeDelta::seconds(off))), [None, None]);
        for off in [5_100, -5_100] {
            let fault = fault_of(TimeDelta::milliseconds(off)).unwrap();
            assert!(fault.contains("5.1 seconds from Postgres's"), "{fault}");
        }
    }

    #[test]
    fn the_earlier_clock_counts_and_a_slow_answer_proves_nothing() {
        let real = Utc::now();
        let day = TimeDelta::days(1);
        let clock = Clock::starting_at(real);
        assert!(clock.corrected(real + day) < real + TimeDelta::hours(1));
        assert_eq!(clock.corrected(real - day), real - day);
        clock.hear(real - day..=real + day, real);
        assert_eq!(clock.corrected(real), real);
    }
}
