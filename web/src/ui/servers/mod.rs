//! What game servers are told: now, or in the time machine, at any instant.

mod audience;
mod fleet;
mod machine;
mod page;
mod snapshot;

pub use audience::{AudienceFields, viewpoint_in_url};
pub use fleet::FleetPage;
pub use machine::TimeMachineCard;
pub use page::ServersPage;
