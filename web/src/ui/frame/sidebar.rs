use events::access::Permission;
use leptos::prelude::*;
use leptos_router::components::A;

use super::use_here;
use crate::address::Address;
use crate::ui::session::use_staff;

#[component]
pub fn Sidebar() -> impl IntoView {
    let (here, staff) = (use_here(), use_staff());
    let link =
        move |address, label: &'static str| view! { <A href=here.link(&address)>{label}</A> };
    let open_changes = move || {
        let count = here.environment()?.open_changes;
        (count > 0).then(|| view! { <span class="count" title="Open changes">{count}</span> })
    };
    let administers = move || staff.user.read().grants.allow_anywhere(Permission::Administer);
    view! {
        <nav class="sidebar" aria-label="Pages">
            <a class="brand" href=here.link(&Address::Timeline)>"Almanac"</a>
            <p>"Plan"</p>
            {link(Address::Timeline, "Timeline")}
            {link(Address::Catalogue, "Catalogue")}
            {link(Address::Ladders, "Ladders")}
            <p>"Approve"</p>
            <A href=here.link(&Address::Changes)>"Changes" {open_changes}</A>
            {link(Address::Releases, "Releases")}
            <p>"Audit"</p>
            {link(Address::Log, "Log")}
            {link(Address::Servers, "Game servers")}
            {link(Address::Rules, "Rules")}
            <p>"Admin"</p>
            {link(Address::People, "People and tokens")}
            <Show when=administers>{link(Address::Games, "Games")}</Show>
        </nav>
    }
}
