//! The event log as a node uses it: the state that it gives, the one writer, the node's own copy,
//! and the keys. It knows no feature. Rows that must commit with an event come through [`SideRows`].

mod checkpoint;
pub mod copy;
mod failure;
pub mod history;
pub mod keys;
mod reader;
pub mod rebuild;
mod request;
mod saved_states;
mod side_rows;
mod tracker;
mod wake_ups;
mod writer;

pub use checkpoint::{Unsignable, sign_checkpoint};
pub use failure::Failure;
pub use reader::Reader;
pub use request::{Outcome, Reply, WriteRequest};
pub use side_rows::{SideRow, SideRows};
pub use tracker::AWAITS_ACCEPTANCE;
pub use writer::{Opening, Writer, execute_once, execute_once_and_try};

/// The file that holds events as export lines, in a node's copy and in an export.
pub const EVENTS_FILE: &str = "events.jsonl";

#[derive(Clone, Copy, PartialEq)]
pub enum NodeRole {
    Writer,
    /// A delivery node. It executes no commands, and may be reading a replica.
    Follower,
}
