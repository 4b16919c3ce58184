//! Acting on many manifests at once: the selection in a list, the page of each action, and templates.

mod copy;
mod edit;
mod forms;
mod naming;
mod page;
mod reprice;
mod selection;
mod table;
mod templates;

pub use naming::{Naming, fresh_id};
pub use page::BulkPage;
pub use selection::Selection;
pub use templates::TemplatesPage;
