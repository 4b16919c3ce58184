//! What is published, seen in many ways: as manifests and releases, as windows on a timeline or in a
//! calendar feed, and as what is on the air. Stops and switches are here too, since they act on it.

use crate::http::Table;

mod calendars;
mod claims;
mod classes;
mod live;
mod odds;
mod published;
mod schemas;
mod seasons;
mod stops;
mod switches;
mod timeline;
mod unfinished_lists;

pub use classes::classes_for;

pub fn routes() -> Table {
    published::routes()
        .merge(stops::routes())
        .merge(switches::routes())
        .merge(live::routes())
        .merge(odds::routes())
        .merge(timeline::routes())
        .merge(calendars::routes())
        .merge(seasons::routes())
        .merge(schemas::routes())
        .merge(classes::routes())
        .merge(claims::routes())
}
