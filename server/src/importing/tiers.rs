//! Reads what is pasted into a battle pass's grid. Nothing is stored.

use api::{PastedTiers, TierPaste};
use axum::Json;
use tokio::task::block_in_place;

use crate::http::{Body, Result, SMALL, Scope, Table};

pub fn routes() -> Table {
    Table::default().on(
        "POST E/imports/tiers",
        paste,
        "Reads cells that are pasted into a pass's tiers",
    )
}

async fn paste(
    Scope { staff, environment }: Scope,
    Body(paste): Body<TierPaste, SMALL>,
) -> Result<Json<PastedTiers>> {
    let catalogue = staff.context().catalogue(&environment, paste.change)?;
    Ok(Json(block_in_place(|| imports::sheet::pasted_tiers(&paste, &catalogue))?))
}
