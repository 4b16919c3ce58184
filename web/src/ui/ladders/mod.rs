//! Ladders, and how their players are spread over the ranks.

mod charts;
mod list;
mod page;
mod posting;
mod ranks;

pub use list::LaddersPage;
pub use page::LadderPage;
