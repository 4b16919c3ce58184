//! Charity drives: from stores' reports to what is owed, paid and signed off.

mod chart;
mod closing;
mod entries;
mod figures;
mod forms;
mod lines;
mod list;
mod overlap;
mod page;
mod report;

use events::DriveId;
use events::access::Permission;
use leptos::prelude::*;
pub use lines::LinesPage;
pub use list::DrivesPage;
use manifests::Digest;
pub use page::DrivePage;
pub use report::ReportPage;

use super::frame::{Here, use_here};
use super::parts::keyed_by_param;
use super::requests;
use crate::address::Address;

/// The drive in the URL.
#[derive(Clone, Copy)]
struct Drive {
    here: Here,
    id: StoredValue<DriveId>,
}

impl Drive {
    /// Builds `page` anew for each drive.
    fn keyed(page: fn(Self) -> AnyView) -> impl IntoView {
        let here = use_here();
        keyed_by_param(&["drive"], move |id| {
            page(Self { here, id: StoredValue::new(DriveId { environment: here.id(), id }) })
        })
    }

    fn id(self) -> DriveId {
        self.id.get_value()
    }

    fn may(self, permission: Permission) -> bool {
        untrack(|| self.here.may(permission))
    }

    fn link(self) -> String {
        self.here.link(&Address::Drive(self.id().id))
    }

    /// A link to the drive's lines that pass `filter`.
    fn lines(self, filter: &[(&str, &str)]) -> String {
        let pairs = filter
            .iter()
            .map(|(name, value)| format!("{name}={}", js_sys::encode_uri_component(value)));
        self.here.link(&Address::DriveLines(self.id().id, pairs.collect::<Vec<_>>().join("&")))
    }

    /// A link that downloads a report's file or a receipt, for those who may have it.
    fn file(self, hash: Digest, label: &'static str) -> Option<AnyView> {
        let address = requests::drive_path(&self.id(), &format!("files/{hash}"));
        self.may(Permission::ReadSources)
            .then(|| view! { <a href=address download rel="external">{label}</a> }.into_any())
    }
}
