//! The charity ledger: from stores' reports to what a drive owes.
//!
//! A sign-off is bound to a statement's digest, and an audit works that out again. So, as with
//! snapshots, the same ledger must give the same figures in every later version.

mod checks;
mod coverage;
pub(crate) mod exact;
mod history;
pub(crate) mod judging;
mod ledger;
mod omissions;
mod rates;
mod recording;
mod rereading;
mod statement;
pub(crate) mod superseding;
mod takings;
mod terms;
pub mod typed;
pub mod words;

pub use ledger::{Ledger, Unfit, latest_day};
pub use recording::Unrecordable;
pub use rereading::totals;
pub use terms::{decimal_places, terms_of};
