//! Who did what, and the means to prove it.

mod filters;
mod page;
mod proof;
mod row;

pub use page::LogPage;
