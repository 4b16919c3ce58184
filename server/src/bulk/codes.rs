//! Gives the copy of a gift a code of its own, since players know its source's.

use events::{ChangeAction, Command};
use manifests::kinds::Gift;
use manifests::{Digest, Id, Manifest};
use serde_json::json;
use sqlx::PgPool;

use crate::gifts::store;
use crate::http::{ApiError, Result};
use crate::secret::random_bytes;

/// Puts one new random code in place of the codes of each gift that `command` writes.
pub async fn renew(db: &PgPool, game: &Id, command: &mut Command) -> Result<()> {
    let (Command::OpenChange { proposal, .. }
    | Command::OnChange { action: ChangeAction::Amend { proposal, .. }, .. }) = command
    else {
        return Ok(());
    };
    let failed = || ApiError::unavailable("a gift's new code was not kept; try again");
    for gift in &mut proposal.put {
        if Gift::needs_a_code(gift.json()) {
            let code = store::generate(db, game, Digest::of(random_bytes())).await?;
            let mut renewed = gift.json().clone();
            renewed["spec"]["codes"] = json!([code.ok_or_else(failed)?.id]);
            *gift = Manifest::from_json(renewed).map_err(|_| failed())?;
        }
    }
    Ok(())
}
