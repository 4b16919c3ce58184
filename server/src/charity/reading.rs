//! Reads a store's report, with what the game's earlier reports can tell of it.

use std::fs::File;

use events::DriveId;
use events::charity::{Recipe, Report};
use imports::reports::{Reading, Sources};
use manifests::Digest;
use projections::State;
use projections::charity::Ledger;
use sqlx::PgPool;
use tokio::runtime::Handle;
use tokio::task::block_in_place;

use super::files;
use crate::http::Result;

/// Reads `file`, whose hash is `hash`, as a report for `ledger`.
pub fn read(
    db: &PgPool,
    state: &State,
    ledger: &Ledger,
    hash: Digest,
    file: &mut File,
    recipe: &Recipe,
) -> Result<Reading> {
    // A file that Postgres fails to give must not pass for one that was erased.
    let mut failure = None;
    let mut open = |report: &Report| {
        let copied = Handle::current().block_on(files::copy(db, &ledger.drive, report.hash));
        copied.map_err(|why| failure = Some(why)).ok().flatten()
    };
    let others = ledger.reports.values().filter(|report| report.hash != hash);
    let sources = Sources { reports: others.map(AsRef::as_ref).collect(), open: &mut open };
    let earlier = reports_of_the_game(state, &ledger.drive);
    let reading =
        block_in_place(|| imports::reports::read_with(file, recipe, &earlier, Some(sources)));
    failure.map_or(Ok(()), Err)?;
    Ok(reading?)
}

/// The reports of all the drives of `drive`'s game, the most recently recorded first.
fn reports_of_the_game<'a>(state: &'a State, drive: &DriveId) -> Vec<&'a Report> {
    let game = &drive.environment.game;
    let ledgers = state.ledgers.values().filter(|ledger| ledger.drive.environment.game == *game);
    let mut reports: Vec<_> = ledgers
        .flat_map(|ledger| {
            ledger.reports.values().map(|report| (ledger.recorded_at.get(&report.hash), &**report))
        })
        .collect();
    reports.sort_by_key(|(position, _)| std::cmp::Reverse(*position));
    reports.into_iter().map(|(_, report)| report).collect()
}
