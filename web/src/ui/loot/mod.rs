//! The odds of loot tables: on a table's page, in the review and beside the form.

mod page;
mod review;
mod table;

pub use page::OddsCard;
pub use review::OddsChanges;
pub use table::comparison;
