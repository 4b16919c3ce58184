//! What is done to the log itself, from the server's shell.

use events::TokenId;
use events::checkpoint::SnapshotKey;
use events::event::{LogRestored, SnapshotKeysSet, StopPlaced, TokenRevoked};

use crate::{Context, Decision, Refusal};

/// The stops commit with the new epoch, so that no game server ever gets it without them.
pub fn accept_restore(
    cx: Context,
    restored: &LogRestored,
    stops: &[StopPlaced],
    revoke: &[TokenId],
) -> Decision {
    if restored.epoch <= cx.state.epoch {
        return Err(Refusal::Invalid {
            path: "/epoch",
            why: "the log has already reached that epoch",
        });
    }
    let stops = stops.iter().map(|stop| stop.clone().into());
    let live = revoke.iter().filter(|token| cx.state.token(**token).is_some());
    Ok([restored.clone().into()]
        .into_iter()
        .chain(stops)
        .chain(live.map(|&token| TokenRevoked { token }.into()))
        .collect())
}

pub fn add_key(cx: Context, key: &SnapshotKey) -> Decision {
    let keys = [key].into_iter().chain(&*cx.state.snapshot_keys).cloned().collect();
    Ok(vec![SnapshotKeysSet { keys }.into()])
}

pub fn retire_key(cx: Context, id: &str) -> Decision {
    let (retired, keys): (Vec<_>, Vec<_>) =
        cx.state.snapshot_keys.iter().cloned().partition(|key| key.id == id);
    match (retired.is_empty(), keys.is_empty()) {
        (true, _) => Err(Refusal::NotFound(format!("snapshot key {id:?} in use"))),
        (_, true) => Err(Refusal::Invalid {
            path: "/id",
            why: "it is the only snapshot key; add another first",
        }),
        _ => Ok(vec![SnapshotKeysSet { keys }.into()]),
    }
}
