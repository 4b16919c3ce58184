//! What surrounds every page of an environment.

mod draft;
mod here;
mod pulse;
mod sidebar;
mod sign_out;
mod top_bar;
mod zone_notice;

pub use draft::{Draft, use_draft};
use events::EnvironmentId;
pub use here::{EditorLink, Here, use_here};
use leptos::context::Provider;
use leptos::prelude::*;
use leptos_router::components::Outlet;
pub use sign_out::SignOut;

use self::draft::DraftBar;
use self::pulse::Pulse;
use self::sidebar::Sidebar;
use self::top_bar::TopBar;
use self::zone_notice::ZoneNotices;
use super::clock::Zones;
use super::parts::{NotFound, Ready, keyed_by_param};
use super::session::use_staff;

#[component]
pub fn Frame() -> impl IntoView {
    provide_context(Zones::load());
    let framed = |id: EnvironmentId| {
        let here = Here::new(id);
        let exists = Memo::new(move |_| here.environment().is_some());
        view! {
            <Show when=move || exists.get() fallback=NotFound>
                <Provider value=here>
                    <Surround />
                </Provider>
            </Show>
        }
    };
    let children = move |_| keyed_by_param(&["game", "environment"], framed);
    view! { <Ready remote=use_staff().games children /> }
}

#[component]
fn Surround() -> impl IntoView {
    let here = use_here();
    view! {
        <Provider value=Draft::load(here)>
            <div class="frame" class:production=here.is_production()>
                <Sidebar />
                <TopBar />
                <main class="stack"><Pulse /> <ZoneNotices /> <Outlet /> <DraftBar /></main>
            </div>
        </Provider>
    }
}
