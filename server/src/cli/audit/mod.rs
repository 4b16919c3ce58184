//! `almanac audit`: what an auditor runs. All but `export` work offline.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use projections::replay::Fault;

pub mod earlier;
mod export;
mod odds;
mod point;
mod reading;
mod resolve;
mod snapshot;
mod sources;
mod verdict;
mod verify;

const UNSOUND: u8 = 1;
const INCOMPLETE: u8 = 3;

#[derive(Subcommand)]
pub enum Audit {
    /// Writes events.jsonl and checkpoint from a running server
    Export(export::Export),
    /// Checks an export, and writes a report. Exits 0 if it is sound, 1 naming the first bad
    /// position, and 3 if it is sound but data that a check needs is withheld, or a store's file
    /// is not read now as it was recorded
    Verify(verify::Verify),
    /// Replays an export and prints a snapshot, byte for byte as game servers got it
    Snapshot(snapshot::Snapshot),
    /// Replays an export and prints what one player gets. To see what they got at the time, give
    /// --as-of the same instant as --at
    Resolve(resolve::Resolve),
    /// Replays an export and prints the odds that its loot tables had at an instant
    Odds(odds::Odds),
}

impl Audit {
    /// A fault in the export is a verdict. Any other error means that there is none.
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Export(export) => export.run().map(|()| ExitCode::SUCCESS),
            Self::Verify(verify) => verify.run(),
            Self::Snapshot(snapshot) => snapshot.run().or_else(unsound),
            Self::Resolve(resolve) => resolve.run().or_else(unsound),
            Self::Odds(odds) => odds.run().or_else(unsound),
        }
    }
}

fn unsound(error: anyhow::Error) -> Result<ExitCode> {
    eprintln!("NOT SOUND: {}", super::report::inert(error.downcast::<Fault>()?));
    Ok(ExitCode::from(UNSOUND))
}
