//! What game servers are told.

mod audience;
mod page;
mod snapshot;

pub use page::ServersPage;
