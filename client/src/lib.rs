//! Follows an environment's snapshot from a game server, and trusts it only once it is verified.
//!
//! [`Core`], [`Held`] and [`Tracker`] verify snapshots and answer from them with no I/O and no clock.
//! A stop comes ahead of the next snapshot in a small message of its own, and they apply it at once.
//!
//! The default feature `polling` adds `Client` and `Follower`, which fetch and keep them:
//!
//! ```no_run
//! # #[cfg(not(feature = "polling"))] fn main() {}
//! # #[cfg(feature = "polling")]
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use std::time::Duration;
//!
//! use almanac_client::rules::PassProgress;
//! use almanac_client::{Client, Player, Update};
//!
//! // From "snapshot" in GET /v1/keys. Ship it with the game server; do not fetch it at run time.
//! let key = "3f9a71c2:O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=".parse()?;
//! let mut client = Client::new("http://127.0.0.1:8080", "vanguard", "prod", "<token>", vec![key])
//!     .with_name("eu-west-17");
//! if let Err(why) = client.keep_in("/var/lib/game/snapshot") {
//!     eprintln!("starting with no snapshot: {why}");
//! }
//! let follower = client.follow(Player { build: Some("1.4".parse()?), ..Player::default() });
//!
//! // In the game's loop. With no time to wait, it never blocks.
//! for update in follower.updates(Duration::ZERO) {
//!     if let Update::Started(window) = update {
//!         println!("{} is on, with the seed {}", window.reference, window.seed);
//!     }
//! }
//! let question = PassProgress { pass: "season-01".parse()?, xp: 3500, premium: true };
//! println!("tier {}", follower.held()?.ask(&question)?.tier);
//! # Ok(())
//! # }
//! ```

pub use manifests::kinds::{LocalPlayKind, PlatformClass};
pub use manifests::preview::Preview;
pub use manifests::resolution::{Explanation, OverriddenField, Resolution, Selection, Wanted};
pub use manifests::snapshot::{ListedWindow, Live, LiveSeason, Snapshot};
pub use manifests::time::Instant;
pub use manifests::{Build, Digest, Id, Kind, Language, Player, Ref, Target, Viewpoint, rules};

mod core;
mod error;
#[cfg(feature = "polling")]
mod polling;
#[cfg(test)]
mod tests;

pub use crate::core::cdn::{CdnObject, CdnWanted};
pub use crate::core::{Core, Held, PlayerView, Signed, Tracker, TrustedKey, Update};
pub use crate::core::{
    GameCore, ModeRegistry, Options, PluginChanges, pause_after, read_language, read_player,
};
pub use crate::error::{AnswerFault, Error, ErrorCode, StopFault};
#[cfg(feature = "polling")]
#[doc(hidden)]
pub use crate::polling::tls_config;
#[cfg(feature = "polling")]
pub use crate::polling::{
    Cdn, Client, Follower, GameClient, Pictures, Redeemed, Redeemer, write_atomically,
};
