//! The published manifests, and the history of each.

mod list;
mod manifest;

pub use list::CataloguePage;
pub use manifest::ManifestPage;
