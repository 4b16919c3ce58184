//! Trying a game rule: the form that asks it, and its answer in words.

mod form;
mod wording;

pub use form::{Control, FormValues, Parameter, parameters};
pub use wording::{in_words, title};
