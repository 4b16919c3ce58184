//! Why a command was not written.

use decisions::Refusal;
use manifests::Finding;

use crate::postgres;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The request holds something that must not reach the log.
    #[error("nothing was written: the request is not valid")]
    Invalid(Vec<Finding>),
    #[error("nothing was written: {0}")]
    Unavailable(String),
    #[error(
        "the connection to Postgres was lost while committing, so this may or may not have been \
         written; repeat it with the same Idempotency-Key to find out safely"
    )]
    Unknown,
    #[error(
        "nothing was written: this command took longer than the log may be held, and would again; \
         split it into smaller changes"
    )]
    TooSlow,
    #[error("nothing was written: this large write kept giving way to stops; try again")]
    GaveWay,
    #[error("nothing was written: Almanac failed on this command, and has logged why")]
    Internal,
}

impl Failure {
    pub fn of_postgres(error: impl Into<sqlx::Error>) -> Self {
        Self::Unavailable(postgres::in_words(&error.into()))
    }

    /// The reason without "nothing was written", for work that was only reading.
    pub(super) fn cause(&self) -> String {
        if let Self::Unavailable(why) = self { why.clone() } else { self.to_string() }
    }
}
