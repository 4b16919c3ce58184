//! What pages are built from.

mod asking;
mod badge;
mod card;
mod confirm;
mod copyable;
mod curl;
mod dialog;
mod empty;
mod fields;
mod filters;
mod form;
mod heading;
mod listing;
mod loaded;
mod menu;
mod problem;
mod secret;
mod url;

pub use asking::{FileColumn, asking, column_table};
pub use badge::{Badge, Tone};
pub use card::Card;
pub use confirm::ConfirmButton;
pub use copyable::Copyable;
pub use curl::CurlCommand;
pub use dialog::{Dialog, DialogButtons};
pub use empty::{Empty, NotFound};
pub use fields::{Binding, Field, Input, Select, TextArea, Tick};
pub use filters::{Choice, Filters, NarrowingFields, SearchBox};
pub use form::Form;
pub use heading::Heading;
pub use listing::{Listing, export_links};
pub use loaded::{Loaded, Loading, Ready};
pub use menu::Menu;
pub use problem::ProblemNotice;
pub use secret::{Secret, SecretDialog};
pub use url::{kept_in_query, keyed_by_param, on_this_server, query, use_go};
