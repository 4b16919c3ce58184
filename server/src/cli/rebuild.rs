//! `almanac rebuild`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use manifests::counted;

use super::progress;
use super::storage::Storage;
use crate::{history, postgres};

#[derive(Args)]
pub struct Rebuild {
    /// Only compare them with the log, and exit 1 if they differ. Nothing is written, and nobody waits
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Rebuild {
    #[tokio::main]
    pub async fn run(self) -> Result<ExitCode> {
        let (options, _private) = self.storage.open_existing().await?;
        let (pool, spinner) =
            (postgres::connect(options, 1).await?, progress::spinner("Replaying the log"));
        let (differences, size) = match self.check {
            true => history::check_read_models(&pool).await?,
            false => (Vec::new(), history::rebuild_read_models(&pool, true).await?),
        };
        drop(spinner);
        let events = counted(size, "event");
        match (self.check, differences.is_empty()) {
            (false, _) => println!("Rebuilt the read models from {events}."),
            (true, true) => println!("The read models are what {events} give."),
            (true, false) => {
                println!("{}\nTo mend them, run this without --check.", differences.join("\n"));
            }
        }
        Ok(ExitCode::from(u8::from(!differences.is_empty())))
    }
}
