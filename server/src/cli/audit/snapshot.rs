use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;
use events::EnvironmentId;
use manifests::time::Moment;
use manifests::{Id, Language, Target, Viewpoint};
use projections::Compiled;
use projections::replay::Replay;

use super::{INCOMPLETE, reading};

#[derive(Args)]
pub struct Snapshot {
    /// The folder of the export
    dir: PathBuf,
    #[arg(long)]
    game: Id,
    #[arg(long)]
    environment: Id,
    /// The instant to resolve for, such as a snapshot's validFrom
    #[arg(long, value_name = "INSTANT")]
    at: Moment,
    /// Use only the events up to this position, such as a snapshot's logPosition
    #[arg(long, value_name = "N")]
    position: Option<u64>,
    /// Use only the events up to this time
    #[arg(long, value_name = "INSTANT")]
    as_of: Option<Moment>,
    /// As in the snapshot's audience
    #[arg(long)]
    platform: Option<Id>,
    /// As in the snapshot's audience
    #[arg(long)]
    region: Option<Id>,
    /// As in the snapshot's audience, such as DedicatedServer
    #[arg(long)]
    target: Option<Target>,
    /// As in the snapshot, such as pt-BR
    #[arg(long)]
    language: Option<Language>,
}

impl Snapshot {
    pub fn run(&self) -> Result<ExitCode> {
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
                return Ok(ExitCode::from(INCOMPLETE));
            }
        }
        if let (Some(position), None) = (self.position, self.as_of) {
            ensure!(position < replay.state.size(), "the export ends before position {position}");
        }
        let id = EnvironmentId { game: self.game.clone(), name: self.environment.clone() };
        let Some(environment) = replay.state.environments.get(&id) else {
            bail!("there is no environment {id} at that point of the log");
        };
        let platform = self.platform.clone();
        let region = self.region.clone();
        let viewpoint = Viewpoint { platform, region, target: self.target };
        if let Some(fault) = environment.catalogue.refuses(&viewpoint) {
            bail!(fault.message);
        }
        // No newline: these are the bytes that were signed.
        let mut out = std::io::stdout().lock();
        let compiled = Compiled::alone(environment, self.at.0, &viewpoint, self.language.as_ref());
        out.write_all(compiled.to_json().as_bytes())?;
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}
