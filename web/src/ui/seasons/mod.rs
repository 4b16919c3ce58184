//! Planning the next season, and extending one.

mod extend;
mod next;
mod plan;

pub use extend::ExtendSeasonPage;
pub use next::NextSeasonPage;
