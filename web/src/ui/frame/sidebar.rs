use leptos::prelude::*;

use super::pages::{jobs, use_whereabouts};
use super::theme::ThemeSwitch;
use super::{SignOut, use_here};
use crate::address::Address;
use crate::navigation::Job;
use crate::ui::session::use_staff;

#[component]
pub fn Sidebar() -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let whereabouts = use_whereabouts();
    let runs = Memo::new(move |_| jobs(staff));
    let open_changes = move || {
        let count = here.environment()?.open_changes;
        (count > 0).then(|| view! { <span class="count" title="Open changes">{count}</span> })
    };
    let link = move |Job { title, icon, pages }| {
        let first = &pages.first()?.address;
        let href = here.link(first);
        let count = (*first == Address::Changes).then_some(open_changes);
        let contents = pages.iter().map(|page| page.title).collect::<Vec<_>>().join(", ");
        let current =
            move || whereabouts.get().filter(|(job, _)| job.title == title).map(|_| "true");
        Some(view! {
            <a href=href title=contents aria-current=current>
                <svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=icon /></svg>
                {title}
                {count}
            </a>
        })
    };
    let run =
        move |jobs: Vec<Job>| view! { <div>{jobs.into_iter().map(link).collect_view()}</div> };
    view! {
        <aside class="sidebar" aria-label="Pages and account">
            <a class="brand" href=here.link(&Address::Overview)>"Almanac"</a>
            <nav aria-label="Pages">{move || runs.get().into_iter().map(run).collect_view()}</nav>
            <div class="account">
                <ThemeSwitch />
                <span class="user">{move || staff.user.get().name}</span>
                <SignOut />
                <small class="build">{build()}</small>
            </div>
        </aside>
    }
}

/// The server's version and tz database, which it writes into the page.
fn build() -> Option<String> {
    document().query_selector("meta[name=build]").ok()??.get_attribute("content")
}
