//! An environment at one point of an exported log.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use events::EnvironmentId;
use manifests::Id;
use manifests::time::Moment;
use projections::Environment;
use projections::replay::Replay;

use super::reading;

#[derive(Args)]
pub struct Point {
    /// The folder of the export
    dir: PathBuf,
    #[arg(long)]
    game: Id,
    #[arg(long)]
    environment: Id,
    /// The instant to resolve for, such as a snapshot's validFrom
    #[arg(long, value_name = "INSTANT")]
    pub at: Moment,
    /// Use only the events up to this position, such as a snapshot's logPosition
    #[arg(long, value_name = "N")]
    position: Option<u64>,
    /// Use only the events up to this time
    #[arg(long, value_name = "INSTANT")]
    as_of: Option<Moment>,
}

impl Point {
    /// Leaves out the events after the instant, unless the user has said which to use.
    #[must_use]
    pub fn known_at_the_time(self) -> Self {
        let as_of = self.as_of.or(self.position.is_none().then_some(self.at));
        Self { as_of, ..self }
    }

    /// Replays the export up to the point. None, after saying why, if withheld data is in the way.
    pub fn environment(&self) -> Result<Option<Arc<Environment>>> {
        let mut replay = Replay::default();
        let wanted = self.position.and_then(|last| usize::try_from(last).ok()?.checked_add(1));
        for line in reading::lines(&self.dir)?.take(wanted.unwrap_or(usize::MAX)) {
            let line = line?;
            if self.as_of.is_some_and(|Moment(time)| line.entry().time > time) {
                break;
            }
            replay.push(&line)?;
            if let Some(gap) = &replay.gap {
                eprintln!("The export cannot be replayed past {gap}.");
                return Ok(None);
            }
        }
        if let (Some(position), None) = (self.position, self.as_of) {
            ensure!(position < replay.state.size(), "the export ends before position {position}");
        }
        let id = EnvironmentId { game: self.game.clone(), name: self.environment.clone() };
        let Some(environment) = replay.state.environments.get(&id) else {
            bail!("there is no environment {id} at that point of the log");
        };
        Ok(Some(environment.clone()))
    }
}
