//! The Almanac console.
//!
//! Whatever can be worked out without a browser is in the modules at this level, which compile and
//! are tested on the host. `ui` draws their results and talks to the server.

pub mod address;
pub mod bulk;
pub mod changes;
pub mod columns;
pub mod editing;
pub mod groups;
pub mod navigation;
pub mod odds;
pub mod overview;
pub mod palette;
pub mod passes;
pub mod problem;
pub mod receipts;
pub mod remedies;
pub mod rules;
pub mod targeting;
pub mod time;
pub mod timeline;
#[cfg(target_arch = "wasm32")]
mod ui;
