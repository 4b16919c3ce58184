//! The links from the console to the single sign-on provider.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use manifests::listed;

use super::use_staff;
use crate::ui::people::grant_in_words;

/// Goes to the provider, and comes back to this page.
#[component]
pub fn SignOnLink(
    label: &'static str,
    /// Whether to open a new tab, which keeps whatever is typed into this one.
    #[prop(optional)]
    in_a_new_tab: bool,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let location = use_location();
    let href = move || {
        let path = location.pathname.get();
        let query = location.search.get();
        let next = if query.is_empty() { path } else { format!("{path}?{query}") };
        format!("/v1/session/sso?next={}", js_sys::encode_uri_component(&next))
    };
    let target = in_a_new_tab.then_some("_blank");
    view! { <a class=class rel="external" href=href target=target>{label}</a> }
}

/// Says which of the user's roles have lapsed, and how to get them back.
#[component]
pub fn LapseNotice(#[prop(optional)] in_a_new_tab: bool) -> impl IntoView {
    let staff = use_staff();
    move || {
        let lapsed = staff.user.get().from_groups.filter(|roles| roles.lapsed)?;
        let roles = listed(lapsed.grants.0.iter().map(grant_in_words), "and");
        let remedy = if staff.single_sign_on {
            view! { <SignOnLink label="Sign on again" in_a_new_tab /> " to get them back." }
                .into_any()
        } else {
            "Single sign-on is turned off, so ask an administrator for them.".into_any()
        };
        Some(view! {
            <p class="notice caution" role="status">
                {format!("The roles from your single sign-on groups have lapsed: {roles}. ")} {remedy}
            </p>
        })
    }
}
