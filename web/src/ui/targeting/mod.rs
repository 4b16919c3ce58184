//! The parts that the editor, the lists and a manifest's page share, to show who gets what.

mod rollout;
mod segment;
mod starting;
mod targets;

pub use rollout::{RolloutBar, RolloutCard};
pub use segment::{NoAttributes, SegmentSentence};
pub use starting::{OverrideLinks, for_a_link, targets_in_query};
pub use targets::TargetTable;
