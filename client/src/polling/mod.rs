//! What the `polling` feature adds above the core: the network, the disk, threads and the clock.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use manifests::rules::Question;
use serde_json::Value;

use crate::{Error, Held, Instant, Live, Player, PlayerView};

mod authorities;
mod cdn;
mod client;
mod disk;
pub(crate) mod encoding;
mod follower;
mod game_client;
mod http;
mod options;
mod pictures;
mod redeemer;
mod sources;

pub use authorities::tls_config;
pub use cdn::Cdn;
pub use client::Client;
pub use disk::write_atomically;
pub use follower::Follower;
pub use game_client::GameClient;
pub use pictures::Pictures;
pub use redeemer::{Redeemed, Redeemer};

/// `updates` looks at the clock at least this often, since the clock can be set while a thread sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

fn now() -> Instant {
    SystemTime::now().into()
}

/// Locks `mutex` even after a panic, so that one thread's end does not end the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The core's questions, asked at the time on this machine's clock.
impl Held {
    /// What is live for `player` now.
    pub fn live(&self, player: &Player) -> Result<Live, Error> {
        self.live_at(self.present(now()), player)
    }

    /// What one player gets now. See [`Held::player_at`].
    pub fn player<'a>(&'a self, player: &'a Player) -> Result<PlayerView<'a>, Error> {
        self.player_at(player, self.present(now()))
    }

    /// Whether one player can have one manifest now. See [`Held::is_available_at`].
    pub fn is_available(&self, player: &Player, reference: &crate::Ref) -> Result<bool, Error> {
        self.is_available_at(player, reference, self.present(now()))
    }

    /// Answers a rule now.
    pub fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Error> {
        self.ask_at(question, self.present(now()))
    }

    /// Answers a rule now, by its name. See [`Held::ask_by_name_at`].
    pub fn ask_by_name(&self, rule: &str, parameters: &Value) -> Result<Value, Error> {
        self.ask_by_name_at(rule, parameters, self.present(now()))
    }
}
