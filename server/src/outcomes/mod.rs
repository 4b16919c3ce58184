//! Outcomes: a backend or a warehouse posts totals of what players did, and staff read them. What
//! they mean is in `projections::outcomes`.

use crate::http::Table;

mod body;
mod posting;
mod reading;
pub mod sample;
mod store;

pub use store::Shelf;

pub fn routes() -> Table {
    posting::routes().merge(reading::routes())
}
