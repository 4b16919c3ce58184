//! A battle pass's tiers, edited as in a spreadsheet.

mod curve;
mod grid;

pub use grid::PassGrid;
