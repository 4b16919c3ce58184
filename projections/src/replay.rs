//! Replays an export, line by line, with no server and no database.

use events::checkpoint::Checkpoint;
use events::{Entry, Event, ExportLine, Recorded, Tree, Unsound};

use crate::State;

/// What is wrong with an export, and the first position at which it shows.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("position {position}: {why}")]
pub struct Fault {
    pub position: u64,
    pub why: String,
}

impl Fault {
    fn at(position: u64, why: impl std::fmt::Display) -> Self {
        Self { position, why: why.to_string() }
    }
}

#[derive(Debug, Default)]
pub struct Replay {
    /// Over every line. The state's own stops at the first line that cannot be folded.
    tree: Tree,
    state: State,
    /// The first sound line that could not be folded. From there on only hashes are checked.
    gap: Option<Fault>,
    releases_reproduced: u64,
}

/// A line whose hashes and position are right.
pub struct Checked {
    pub entry: Entry,
    line: ExportLine,
    data: Option<String>,
}

impl Replay {
    pub fn size(&self) -> u64 {
        self.tree.size()
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn gap(&self) -> Option<&Fault> {
        self.gap.as_ref()
    }

    pub fn releases_reproduced(&self) -> u64 {
        self.releases_reproduced
    }

    /// Checks the next line without taking it in.
    pub fn check(&self, line: &[u8]) -> Result<Checked, Fault> {
        let position = self.size();
        let checked = serde_json::from_slice::<ExportLine>(line)
            .map_err(Unsound::from)
            .and_then(|line| line.check().map(|(entry, data)| Checked { entry, line, data }))
            .map_err(|why| Fault::at(position, why))?;
        let found = checked.entry.position;
        if found != position {
            let why =
                format!("found the event of position {found}: one is missing, added or moved");
            return Err(Fault::at(position, why));
        }
        Ok(checked)
    }

    /// Takes in a checked line, and gives its event if that could be folded.
    pub fn push(&mut self, checked: Checked) -> Result<Option<Recorded>, Fault> {
        let Checked { entry, line, data } = checked;
        let position = entry.position;
        self.tree.push(line.hash);
        if self.gap.is_some() {
            return Ok(None);
        }
        let event =
            data.ok_or_else(|| Fault::at(position, "its data is withheld")).and_then(|data| {
                Event::decode(&entry.r#type, entry.schema, &data)
                    .map_err(|why| Fault::at(position, why))
            });
        match event {
            Ok(event) => {
                let recorded = Recorded { entry, hash: line.hash, event };
                self.state.fold(&recorded).map_err(|why| Fault::at(position, why))?;
                Ok(Some(recorded))
            }
            Err(gap) => {
                self.gap = Some(gap);
                Ok(None)
            }
        }
    }

    /// If the event just pushed is a release, compiles its snapshot and compares the digest.
    pub fn reproduce(&mut self, Recorded { entry, event, .. }: &Recorded) -> Result<(), Fault> {
        let Event::ReleasePublished(release) = event else { return Ok(()) };
        let environment = self.state.environments.get(&release.environment);
        let digest = environment.map(|it| it.snapshot_digest(entry.time));
        if digest != Some(release.snapshot_digest) {
            let why = "replaying the log does not give the snapshot that this release recorded";
            return Err(Fault::at(entry.position, why));
        }
        self.releases_reproduced += 1;
        Ok(())
    }

    /// Compares the lines so far with a checkpoint, which is called `name` in a fault.
    pub fn matches(&self, checkpoint: &Checkpoint, name: &str) -> Result<(), Fault> {
        let (size, signed) = (self.size(), checkpoint.size);
        if size != signed {
            let why = format!("the export has {size} events, and {name} has {signed}");
            return Err(Fault::at(size.min(signed), why));
        }
        if self.tree.root() != checkpoint.root {
            let why = format!(
                "the events up to here are not the ones that {name} signed; each agrees with its own \
                 hash, so the one that was rewritten may be any of them"
            );
            return Err(Fault::at(size.saturating_sub(1), why));
        }
        Ok(())
    }
}
