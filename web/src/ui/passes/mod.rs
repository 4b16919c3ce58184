//! A battle pass's tiers, edited as in a spreadsheet.

mod claims;
mod curve;
mod grid;

pub use claims::{ClaimPeriods, ClaimPeriodsOfChange};
pub use grid::PassGrid;
