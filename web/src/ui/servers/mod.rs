//! What game servers are told.

mod page;
mod snapshot;

pub use page::ServersPage;
