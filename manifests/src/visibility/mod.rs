//! Who gets a manifest. This is the one place that decides it, for the server and for game servers.
//!
//! | File | Decides |
//! | --- | --- |
//! | `reach.rs` | How many of the players asked about are in the audience of a manifest, its mode and its rotation, and inside a window on their own clocks. A new sort of condition goes here. |
//! | `stops.rs` | What a stop takes down with it. |
//! | `catalogue.rs` | [`CatalogueAt`] applies both, and embargoes, to a catalogue. |
//! | `snapshot.rs` | [`SnapshotAt`] applies the first to a snapshot, which already lacks what is stopped or embargoed. |

use crate::time::Instant;

mod catalogue;
mod reach;
mod snapshot;
mod stops;

pub use catalogue::CatalogueAt;
pub use reach::Reach;
pub use snapshot::SnapshotAt;
pub(crate) use stops::LastStops;

/// All that decides who gets a manifest, apart from its windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Visibility {
    pub reach: Reach,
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

impl Availability {
    fn on_air_if(is_on_air: bool) -> Self {
        if is_on_air { Self::Available } else { Self::OutsideItsWindows }
    }
}
