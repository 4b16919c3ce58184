use leptos::prelude::*;
use leptos_router::components::A;

use super::pages::{Pages, pages};
use super::theme::ThemeSwitch;
use super::{SignOut, use_here};
use crate::address::Address;
use crate::ui::session::use_staff;

#[component]
pub fn Sidebar() -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let open_changes = move || {
        let count = here.environment()?.open_changes;
        (count > 0).then(|| view! { <span class="count" title="Open changes">{count}</span> })
    };
    let link = move |(address, label): (Address, &'static str)| {
        let count = (address == Address::Changes).then_some(open_changes);
        view! { <A href=here.link(&address)>{label} {count}</A> }
    };
    let part = move |(heading, pages): (&'static str, Pages)| {
        view! { <p>{heading}</p> {pages.into_iter().map(link).collect_view()} }
    };
    view! {
        <aside class="sidebar" aria-label="Pages and account">
            <a class="brand" href=here.link(&Address::Overview)>"Almanac"</a>
            <nav aria-label="Pages">{move || pages(staff).into_iter().map(part).collect_view()}</nav>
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
