//! What follows from the log: the state and its fold, the charity ledger, the snapshot compiler,
//! offline replay and the audit, the views that the API answers with, and the Postgres read models.

mod audiences;
pub mod audit;
pub mod charity;
pub mod charts;
mod compile;
pub mod effects;
pub mod ladders;
pub mod listing;
pub mod live;
pub mod odds;
pub mod outcomes;
pub mod overrides;
#[cfg(feature = "postgres")]
pub mod read_models;
pub mod replay;
pub mod review;
mod snapshot_digest;
mod state;
pub mod tie_ins;
pub mod timeline;
mod views;

pub use compile::{Compiled, Stock, compile};
pub use state::{
    Appointment, Change, Environment, Inconsistent, Obstacle, Run, State, Stop, Token,
};
