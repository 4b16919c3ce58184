//! The log as auditors read it: as events, in words, as proofs, and whole as an archive.

use crate::http::Table;
use crate::log::keys::Keys;

pub mod archive;
mod proofs;
mod reading;

/// The feature's own state is the node's keys, with which it signs checkpoints.
pub fn routes() -> Table<Keys> {
    reading::routes().merge(proofs::routes())
}
