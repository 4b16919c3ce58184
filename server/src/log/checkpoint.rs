//! Signs the root of the log.

use std::sync::Arc;

use events::checkpoint::Checkpoint;
use projections::State;

use super::Reader;
use super::keys::Keys;

#[derive(Debug, thiserror::Error)]
pub enum Unsignable {
    /// A halted node may hold a history that the database no longer continues.
    #[error("{0}")]
    Halted(Arc<str>),
    #[error("this node has no log key")]
    NoKey,
    #[error("this node signs nothing while it cannot write its copy of the log: {0}")]
    NoCopy(#[from] std::io::Error),
}

pub fn sign_checkpoint(log: &Reader, keys: &Keys, state: &State) -> Result<String, Unsignable> {
    if let Some(why) = log.halted() {
        return Err(Unsignable::Halted(why));
    }
    let key = keys.log.as_ref().ok_or(Unsignable::NoKey)?;
    // Without a durable copy, a restore could go unnoticed, and another root be signed for this size.
    log.sync_copy(state.size())?;
    Ok(Checkpoint::sign(&state.tree, state.epoch, key))
}
