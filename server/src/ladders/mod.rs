//! Rating histograms in Postgres. What they mean is in `projections::ladders`.

pub mod sample;
mod store;

pub use store::Series;
