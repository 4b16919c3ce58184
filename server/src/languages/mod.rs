//! Translations over HTTP. The crate `imports` measures, writes, reads and merges them.

use crate::http::Table;

mod merging;
mod reading;

pub fn routes() -> Table {
    reading::routes().merge(merging::routes())
}
