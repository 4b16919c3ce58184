//! Redeems players' codes. No snapshot holds a code, so each takes a request.

use std::time::Duration;

use manifests::rules::Claim;
use serde_json::json;

use super::http::{Remote, Resolved};
use crate::{Error, Player};

/// Any thread may use it.
pub struct Redeemer(Remote);

/// What to tell a player who has entered a code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Redeemed {
    /// Pay each of its payouts whose id this player has not been paid.
    Gift(Claim),
    /// The code opens nothing for this player.
    Unknown,
    Expired,
    /// Too many wrong codes were tried. This says nothing of the code.
    Throttled {
        retry_after: Duration,
    },
}

impl Redeemer {
    /// It needs a server token, and the address of a node that does not only deliver.
    pub fn new(url: &str, game: &str, environment: &str, token: &str) -> Self {
        Self(Remote::new(url, game, environment, token))
    }

    /// Blocks until Almanac answers. `player` must have an id. Repeating it is safe.
    pub fn redeem(&self, code: &str, player: &Player) -> Result<Redeemed, Error> {
        let body = json!({ "code": code, "player": player }).to_string();
        let Resolved { outcome, retry_after } = self.0.redeem(&body);
        match outcome {
            Ok(answer) => {
                let bytes = answer.map(|answer| answer.bytes).unwrap_or_default();
                let claim = serde_json::from_slice(&bytes);
                claim.map(Redeemed::Gift).map_err(|why| Error::Unreadable(why.to_string()))
            }
            // A wrong address or game is a 404 too, and must not pass for a wrong code.
            Err(Error::Refused { status: 404, problem }) if problem == Claim::NONE_FOR_THE_CODE => {
                Ok(Redeemed::Unknown)
            }
            Err(Error::Refused { status: 410, .. }) => Ok(Redeemed::Expired),
            Err(Error::Refused { status: 429, .. }) => Ok(Redeemed::Throttled { retry_after }),
            Err(error) => Err(error),
        }
    }
}
