use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::{Client, Error, Held, Player, Tracker, Update};

/// The longest pause after a failed poll.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// `updates` looks at the clock at least this often, since the clock can be set while a thread sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// Holds the latest snapshot, through any outage. Its thread ends soon after it is dropped.
pub struct Follower {
    inbox: Arc<Inbox>,
    tracker: Tracker,
}

/// Only the latest snapshot and the latest failure are kept, so a game that never looks costs no memory.
#[derive(Default)]
struct News {
    held: Option<Arc<Held>>,
    failure: Option<Error>,
}

/// What the polling thread shares with its [`Follower`].
#[derive(Default)]
struct Inbox {
    news: Mutex<News>,
    arrived: Condvar,
    failures_in_a_row: AtomicU32,
}

impl Follower {
    pub(super) fn start(client: Client, player: Player) -> Self {
        let news = News { held: client.held().ok(), failure: None };
        let inbox = Arc::new(Inbox { news: Mutex::new(news), ..Inbox::default() });
        let for_thread = Arc::downgrade(&inbox);
        std::thread::spawn(move || follow(client, &for_thread));
        Self { inbox, tracker: Tracker::new(player) }
    }

    pub fn held(&self) -> Result<Arc<Held>, Error> {
        self.inbox.lock().held.clone().ok_or(Error::NoSnapshot)
    }

    /// How many polls have failed since the last that was answered.
    pub fn failures_in_a_row(&self) -> u32 {
        self.inbox.failures_in_a_row.load(Ordering::Relaxed)
    }

    /// Describes the players anew, for instance when their clocks change. The next `updates` tells what follows from it.
    pub fn set_player(&mut self, player: Player) {
        self.tracker.set_player(player);
    }

    /// What has changed since the last call. If nothing has, it waits for up to `longest`, and returns
    /// at the instant that a window starts or ends, whether or not Almanac can be reached.
    pub fn updates(&mut self, longest: Duration) -> Vec<Update> {
        let start = Instant::now();
        let mut news = self.inbox.lock();
        loop {
            let mut updates = Vec::from_iter(news.failure.take().map(Update::Failed));
            let mut sleep = longest.saturating_sub(start.elapsed()).min(LONGEST_SLEEP);
            if let Some(held) = &news.held {
                let now = super::now();
                updates.extend(self.tracker.advance(held, now));
                sleep = sleep.min(self.tracker.until_next(held, now).unwrap_or(sleep));
            }
            if !updates.is_empty() || start.elapsed() >= longest {
                return updates;
            }
            news = self
                .inbox
                .arrived
                .wait_timeout(news, sleep)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn follow(mut client: Client, inbox: &Weak<Inbox>) {
    let mut failures = 0;
    loop {
        let asked = Instant::now();
        let earlier = client.held().ok();
        let failure = client.wait(client.longest_wait).err();
        let latest = client.held().ok();
        failures = match failure {
            // A full disk is no reason to hear of a stop later.
            None | Some(Error::Disk(_)) => 0,
            Some(_) => failures + 1,
        };
        let Some(inbox) = inbox.upgrade() else { return };
        inbox.failures_in_a_row.store(failures, Ordering::Relaxed);
        let mut news = inbox.lock();
        news.held = latest.clone();
        news.failure = failure.or(news.failure.take());
        inbox.arrived.notify_all();
        drop(news);
        drop(inbox);
        let is_new =
            latest.as_ref().map(|held| &held.bytes) != earlier.as_ref().map(|held| &held.bytes);
        std::thread::sleep(match failures {
            _ if is_new => Duration::ZERO,
            // A cache in between answers at once, and must not be asked without pause.
            0 => Duration::from_secs(1).saturating_sub(asked.elapsed()),
            failures => pause(failures, fastrand::f64()),
        });
    }
}

/// The pause doubles with each failure. `chance`, from 0 to 1, spreads it, so that a fleet does not
/// come back all at once.
fn pause(failures: u32, chance: f64) -> Duration {
    let longest =
        Duration::from_millis(500).saturating_mul(1 << failures.min(10)).min(LONGEST_PAUSE);
    longest.mul_f64(0.1 + 0.9 * chance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_are_spread() {
        let millis = |failures, chance| pause(failures, chance).as_millis();
        assert_eq!([millis(1, 0.0), millis(1, 1.0), millis(3, 1.0)], [100, 1000, 4000]);
        assert_eq!(pause(u32::MAX, 1.0), Duration::from_secs(30));
    }
}
