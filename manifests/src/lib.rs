//! What content is: kinds, schedules, checks and the snapshot's types.
//!
//! Nothing here does I/O or reads a clock.

pub mod answer;
mod audience;
mod budget;
pub mod bulk;
mod by_name;
mod catalogue;
pub mod cdn;
#[cfg(feature = "authoring")]
pub mod checks;
mod diff;
mod digest;
mod finding;
mod game_build;
mod id;
pub mod json;
pub mod kinds;
pub mod limits;
mod links;
pub mod loot;
mod manifest;
pub mod merge;
mod money;
mod notation;
pub mod payouts;
mod pictures;
#[cfg(feature = "authoring")]
pub mod planning;
mod player;
pub mod preview;
#[cfg(feature = "authoring")]
pub mod read;
pub mod resolution;
pub mod rules;
#[cfg(feature = "authoring")]
pub mod sample;
pub mod schedule;
pub mod schema;
pub mod snapshot;
pub mod stop_message;
pub mod targeting;
mod text;
pub mod time;
pub mod translations;
pub mod visibility;
mod weight;
mod window;
mod zone_updates;

pub use audience::{Audience, Target, Viewpoint};
pub use budget::Budget;
pub use by_name::{ByName, whole_number};
pub use catalogue::{Airing, Catalogue, Edit};
pub use diff::{Difference, diff};
pub use digest::Digest;
pub use finding::{Finding, Severity};
pub use game_build::Build;
pub use id::{Id, IdOf, Ref};
pub use kinds::Kind;
pub use links::Link;
pub use manifest::{Manifest, Trusted};
pub use money::{Amount, Currency, Figure, Money};
pub use notation::{DayOrder, DecimalMark, Hidden, LeaveOut};
pub use pictures::NamedPicture;
pub use player::Player;
pub use text::{Invalid, counted, listed};
pub use translations::{Language, Translation};
pub use weight::Weight;
pub use window::{Extent, Phase, PhaseName, SeasonDay, Window};
pub use zone_updates::{Move, ZoneUpdate};

#[doc(hidden)]
pub mod macro_support {
    pub use {schemars, serde};
}
