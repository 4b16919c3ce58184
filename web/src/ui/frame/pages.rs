//! The pages that the sidebar, the tabs and the command palette lead to.

use events::access::Permission;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::use_here;
use crate::address::Address;
use crate::navigation::{self, Job, Page};
use crate::ui::session::{Staff, use_staff};

/// The jobs, with the pages that the user may open.
pub fn jobs(staff: Staff) -> [Vec<Job>; 3] {
    navigation::jobs(staff.user.read().grants.allow_anywhere(Permission::Administer))
}

/// The job and the page that the user is in.
pub fn use_whereabouts() -> Memo<Option<(Job, Address)>> {
    let staff = use_staff();
    let path = use_location().pathname;
    Memo::new(move |_| navigation::locate(jobs(staff).into_iter().flatten(), &path.read()))
}

/// The pages of the current job, if it has several.
#[component]
pub fn Tabs() -> impl IntoView {
    let here = use_here();
    let whereabouts = use_whereabouts();
    let job = Memo::new(move |_| whereabouts.get().map(|(job, _)| job));
    let tab = move |Page { title, address }| {
        let href = here.link(&address);
        let current =
            move || whereabouts.get().filter(|(_, page)| *page == address).map(|_| "page");
        view! { <a href=href aria-current=current>{title}</a> }
    };
    move || {
        let Job { title, pages, .. } = job.get().filter(|job| job.pages.len() > 1)?;
        let tabs = pages.into_iter().map(tab).collect_view();
        Some(view! { <nav class="job-tabs" aria-label=format!("Pages of {title}")>{tabs}</nav> })
    }
}
