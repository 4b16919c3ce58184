//! What people type into a cell.

pub mod dates;
pub mod headings;
pub mod languages;
pub mod numbers;
pub mod places;
#[cfg(test)]
mod tests;
mod words;
pub mod zones;

pub use words::{duration, flag, key};
