//! Changes: writing them, reviewing them and publishing them, now or at a set time.

use crate::http::Table;
use crate::log::Writer;
use crate::tasks::Task;

mod answers;
mod blocked;
mod blocking_steps;
mod checks;
mod conflicts;
pub mod drafts;
mod effects;
mod excerpts;
mod freezes;
mod odds;
mod proposals;
mod reading;
mod remembered;
mod reopening;
mod review;
pub mod steps;
mod timed;
mod transfers;
mod workflow;

pub use answers::Opened;
pub use reading::unless_published;

pub fn routes() -> Table {
    reading::routes()
        .merge(review::routes())
        .merge(workflow::routes())
        .merge(checks::routes())
        .merge(conflicts::routes())
        .merge(effects::routes())
        .merge(odds::routes())
        .merge(transfers::routes())
        .merge(freezes::routes())
        .merge(blocking_steps::routes())
}

pub fn tasks(writer: &Writer) -> [Task; 2] {
    [Task::new("timed changes", writer, timed::run), Task::new("hindrances", writer, blocked::run)]
}
