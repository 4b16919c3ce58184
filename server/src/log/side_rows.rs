//! The hook through which features' own rows commit with an event: what the log must not hold, such
//! as a person's name, and what must follow an event without fail, such as a webhook's message.

use decisions::Refusal;
use futures_util::future::BoxFuture;
use sqlx::PgConnection;

use super::Outcome;

pub trait SideRows: Sync {
    /// What to write beside a command's events. It runs while the log is locked, so it must be quick.
    fn of(&self, outcome: &Outcome) -> Vec<Box<dyn SideRow>>;

    /// The refusal that a row's failure stands for, if it broke a rule and not the database.
    fn refusal(&self, error: &sqlx::Error) -> Option<Refusal>;
}

pub trait SideRow: Send + Sync {
    /// `db` is the transaction that appends the events.
    fn write<'a>(&'a self, db: &'a mut PgConnection) -> BoxFuture<'a, sqlx::Result<()>>;
}
