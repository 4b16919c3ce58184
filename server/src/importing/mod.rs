//! Imports over HTTP. The crate `imports` reads the files.

use api::Question;
use manifests::{Finding, listed};
use tokio::sync::Semaphore;

use crate::http::Table;

mod files;
mod memory;
mod tiers;

/// A file within the limits can take hundreds of megabytes to read, so files take turns. Stores'
/// reports wait here too.
pub static FILE_READERS: Semaphore = Semaphore::const_new(1);

pub fn routes() -> Table {
    files::routes().merge(tiers::routes())
}

/// A reader's question as a refusal, which says how to answer it.
pub fn question_as_finding(Question { parameter, message, answers }: &Question) -> Finding {
    let ways = answers.iter().map(|answer| format!("{parameter}={}", answer.value));
    let how = if answers.is_empty() { format!("{parameter}=") } else { listed(ways, "or") };
    Finding::error("question", format!("/{parameter}"), format!("{message} Answer with {how}"))
}
