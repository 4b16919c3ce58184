//! Puts the features together as one running node: their state, their routes and their tasks.

mod connections;
pub mod demo;
mod driver;
mod health;
mod metrics;
mod node;
pub mod reference;
pub mod router;
pub mod settings;
mod side_rows;

pub use connections::serve;
pub use node::{Node, Places};
pub use side_rows::FeatureRows;
