//! Bytes in, manifests out. Nothing is misread in silence: what cannot be read is listed with its
//! place in the file, and the rest goes on.

use manifests::schedule::Zone;
use manifests::{Catalogue, Kind, Manifest};

mod calendar;
pub mod files;
mod ids;
mod text;

/// What the file itself cannot say.
#[derive(Debug, Clone)]
pub struct Options {
    pub kind: Kind,
    /// For dates and times that name no zone.
    pub zone: Option<Zone>,
    /// A manifest that is imported again keeps the fields that the file has no word for.
    pub published: Catalogue,
}

#[derive(Debug, Default)]
pub struct Import {
    pub manifests: Vec<Manifest>,
    pub rejected: Vec<Rejected>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rejected {
    /// The line that it starts on, counted from 1.
    pub line: usize,
    pub message: String,
}

/// Why nothing can be taken from a file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("this is not an iCalendar file: it has no BEGIN:VCALENDAR line")]
    UnknownFormat,
    #[error("this calendar has no events")]
    Empty,
    #[error(
        "the event on line {line} has times that name no zone; say which is meant with zone, \
         such as Europe/Berlin, or local for each player's own clock"
    )]
    NeedsZone { line: usize },
}

pub fn read(file: &[u8], options: &Options) -> Result<Import, Unreadable> {
    calendar::read(file, options)
}
