//! What surrounds every page of an environment.

mod here;
mod sidebar;
mod sign_out;
mod top_bar;

use events::EnvironmentId;
pub use here::{EditorLink, Here, use_here};
use leptos::context::Provider;
use leptos::prelude::*;
use leptos_router::components::Outlet;
pub use sign_out::SignOut;

use self::sidebar::Sidebar;
use self::top_bar::TopBar;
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
                    <div class="frame" class:production=here.is_production()>
                        <Sidebar />
                        <TopBar />
                        <main class="stack"><Outlet /></main>
                    </div>
                </Provider>
            </Show>
        }
    };
    let children = move |_| keyed_by_param(&["game", "environment"], framed);
    view! { <Ready remote=use_staff().games children /> }
}
