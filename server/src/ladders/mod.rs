//! Ladder statistics: a backend posts rating histograms, and staff read them. What they mean is in `projections::ladders`.

mod routes;
pub mod sample;
mod store;

pub use routes::routes;
pub use store::Series;
