//! `almanac rebuild`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use manifests::counted;

use super::progress;
use super::storage::Storage;
use crate::log::rebuild;
use crate::postgres;

#[derive(Args)]
pub struct Rebuild {
    /// Only compare them with the log, and exit 1 if they differ. Nothing is written
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Rebuild {
    #[tokio::main]
    pub async fn run(self) -> Result<ExitCode> {
        let (pool, _closer) = self.storage.open_existing().await?;
        postgres::require_migrated(&pool).await?;
        let spinner = progress::spinner("Replaying the log");
        let (differences, size) = match self.check {
            true => rebuild::check(&pool).await?,
            false => (Vec::new(), rebuild::always(&pool).await?),
        };
        drop(spinner);
        let events = counted(size, "event");
        super::report::print(match (self.check, differences.is_empty()) {
            (false, _) => format!("Rebuilt the read models from {events}."),
            (true, true) => format!("The read models are what {events} give."),
            (true, false) => {
                format!("{}\nTo mend them, run this without --check.", differences.join("\n"))
            }
        })?;
        Ok(ExitCode::from(u8::from(!differences.is_empty())))
    }
}
