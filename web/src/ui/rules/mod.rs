//! Trying the game rules.

mod answer;
mod field;
mod page;

pub use page::RulesPage;
