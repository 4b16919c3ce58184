//! Replays an export, line by line, with no server and no database.

use events::{Entry, Event, ExportLine, Hash, Recorded, Unsound};

use crate::State;

/// What is wrong with an export, and the first position at which it shows.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("position {position}: {why}")]
pub struct Fault {
    pub position: u64,
    pub why: String,
}

impl Fault {
    pub fn at(position: u64, why: impl std::fmt::Display) -> Self {
        Self { position, why: why.to_string() }
    }
}

/// A line of an export whose hashes are right. Checking a line needs no other line, so it can be
/// done ahead of the fold.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every line is the larger")]
pub enum Checked {
    Open(Recorded),
    /// The event's data is withheld, or was written by a later version of Almanac.
    Unreadable {
        entry: Entry,
        hash: Hash,
        why: String,
    },
}

impl Checked {
    /// Parses one line and checks its hashes. `position` is the position that the line should have.
    pub fn read(line: &[u8], position: u64) -> Result<Self, Fault> {
        let unsound = |why: Unsound| Fault::at(position, why);
        let line: ExportLine = serde_json::from_slice(line).map_err(|why| unsound(why.into()))?;
        let (entry, data) = line.check().map_err(unsound)?;
        let hash = line.hash;
        if entry.position != position {
            let why = format!(
                "found the event of position {}: one is missing, added or moved",
                entry.position
            );
            return Err(Fault::at(position, why));
        }
        Ok(match data.map(|data| Event::decode(&entry.r#type, entry.schema, &data)) {
            Some(Ok(event)) => Self::Open(Recorded { entry, hash, event }),
            Some(Err(why)) => Self::Unreadable { entry, hash, why: why.to_string() },
            None => Self::Unreadable { entry, hash, why: "its data is withheld".into() },
        })
    }

    pub fn entry(&self) -> &Entry {
        match self {
            Self::Open(Recorded { entry, .. }) | Self::Unreadable { entry, .. } => entry,
        }
    }

    pub fn hash(&self) -> Hash {
        match self {
            Self::Open(Recorded { hash, .. }) | Self::Unreadable { hash, .. } => *hash,
        }
    }
}

#[derive(Debug, Default)]
pub struct Replay {
    pub state: State,
    /// The first line that could not be folded. The state stops there.
    pub gap: Option<Fault>,
}

impl Replay {
    pub fn push(&mut self, line: &Checked) -> Result<(), Fault> {
        match line {
            _ if self.gap.is_some() => {}
            Checked::Open(recorded) => {
                self.state.fold(recorded).map_err(|why| Fault::at(recorded.entry.position, why))?;
            }
            Checked::Unreadable { entry, why, .. } => {
                self.gap = Some(Fault::at(entry.position, why));
            }
        }
        Ok(())
    }
}
