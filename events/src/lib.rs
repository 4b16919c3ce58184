//! What is asked and what happened: commands, events, and the log that holds them.

pub mod access;
mod change_state;
pub mod charity;
pub mod checkpoint;
mod command;
mod content;
mod encoding;
mod entry;
pub mod event;
mod families;
mod ids;
mod merkle;
pub mod proof;
mod question;
mod schemas;
#[cfg(feature = "postgres")]
pub mod store;
pub mod webhook;

pub use change_state::{ChangeState, Returned};
pub use command::{ChangeAction, Command, DriveAction, OnOverlap, Proposal, ZoneAdoption};
pub use entry::{Entry, ExportLine, Hash, Record, Recorded, Unsound};
pub use event::{Event, Unreadable};
pub use ids::{
    Actor, ChangeId, DriveId, EnvironmentId, FreezeId, StreamId, TokenId, UserId, WebhookId,
};
pub use merkle::Tree;
pub use question::{Answer, Question};
