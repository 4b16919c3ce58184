//! Trying a game rule: the form that asks it, and its answer in words.

mod form;
mod gifts;
mod loot;
mod purchases;
mod wording;

pub use form::{Control, FormValues, Parameter, kinds_asked_about, parameters};
pub use wording::{in_words, items_rewarded, title};
