//! Who gets a manifest. This is the one place that decides it, for the server and for game servers.
//!
//! | File | Decides |
//! | --- | --- |
//! | `judge.rs` | Whether some players get a manifest, and with which overrides. It reads a `Source`, which is a catalogue or a snapshot. |
//! | `reach.rs` | Who is in an audience by platform, region, target and build, and inside a window on their own clocks. |
//! | `membership.rs` | Who is in a segment or a rollout. |
//! | `codes.rs` | Whether a gift is locked for want of a code. |
//! | `goods.rs` | Whether the passes and DLC that an offer sells can be had, and whether it has a price in the players' region. |
//! | `stops.rs` | What a manifest needs, and so how far a stop, a segment or a rollout is passed down. |
//! | `claims.rs` | Which claim periods are open for some players. |
//! | `targeted.rs` | Nothing. It holds a source's segments, rollouts and overrides, ready to look up. |
//! | `listing.rs` | All of one kind that a player has, for rules. |
//! | `resolve.rs`, `explain.rs` | A player's whole answer, and the reasons for it in words. |
//! | `catalogue/` | [`CatalogueAt`] is the judge over a catalogue, with its embargoes, stops and switches. It also decides what a game client may know, and which players get the same answer. |
//! | `snapshot/` | [`SnapshotAt`] is the judge over a snapshot, which lacks what is stopped or embargoed. |

use std::sync::OnceLock;

use crate::Ref;
use crate::time::Instant;

mod catalogue;
mod claims;
mod codes;
mod explain;
mod goods;
mod judge;
mod lent;
mod listing;
mod membership;
mod reach;
mod resolve;
mod running;
mod snapshot;
mod source;
mod stops;
mod targeted;
mod verdicts;

pub use catalogue::{CatalogueAt, Cause, Flag, Written};
pub use reach::{Reach, edges_for};
pub use running::CurrentWindow;
pub use snapshot::{ForEveryReader, SnapshotAt, SnapshotIndex};

/// What is worked out from one catalogue for the views of it, and kept with the catalogue.
#[derive(Debug, Default)]
pub(crate) struct Remembered {
    last_stops: stops::LastStops,
    targeted: OnceLock<targeted::TargetedContent>,
    switches: OnceLock<Vec<Ref>>,
    agenda: catalogue::Agenda,
}

/// All that decides who gets a manifest, apart from its windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Visibility {
    /// No poll settles a segment or a rollout, so what is targeted reaches `Some` at most.
    pub reach: Reach,
    /// Whether it depends on a segment or a rollout, be it its own or that of something that it needs.
    pub is_targeted: bool,
    /// Whether a stop takes it down, be it its own or that of something that it needs.
    pub is_stopped: bool,
    /// When its embargo ends or ended, if it has one.
    pub reveal_at: Option<Instant>,
}

impl Visibility {
    pub fn is_revealed(self, at: Instant) -> bool {
        self.reveal_at.is_none_or(|reveal| reveal <= at)
    }

    /// Whether the players asked about may know that the manifest exists, even if it is stopped.
    pub fn is_known(self, at: Instant) -> bool {
        self.is_revealed(at) && self.reach.is_anyone()
    }

    /// Whether any of the players asked about get the manifest.
    pub fn is_shown(self, at: Instant) -> bool {
        self.is_known(at) && !self.is_stopped
    }

    /// The visibility of what needs both, such as a member in its rotation's slot.
    fn and(self, other: Self) -> Self {
        Self {
            reach: self.reach.min(other.reach),
            is_targeted: self.is_targeted || other.is_targeted,
            is_stopped: self.is_stopped || other.is_stopped,
            reveal_at: self.reveal_at.max(other.reveal_at),
        }
    }
}

/// Whether a manifest can be used at an instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Availability {
    /// It needs no window, or is inside one for at least some players.
    Available,
    OutsideItsWindows,
    Stopped,
    /// Who gets it depends on something that this version cannot read.
    Unreadable,
    /// It does not exist, is not revealed, or is meant for others.
    Unknown,
}
