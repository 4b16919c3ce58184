//! What follows from the log: the state and its fold, the snapshot compiler, offline replay, what
//! the API takes and returns, and the Postgres read models.

pub mod api;
