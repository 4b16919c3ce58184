//! What surrounds every page of an environment.

mod draft;
mod focus;
mod here;
mod log_poller;
mod pages;
mod palette;
mod sidebar;
mod sign_out;
mod theme;
mod top_bar;
mod zone_notice;

pub use draft::{Draft, use_draft};
use events::EnvironmentId;
pub use here::{EditorLink, Here, use_here};
use leptos::context::Provider;
use leptos::html;
use leptos::prelude::*;
use leptos_router::components::Outlet;
use leptos_router::hooks::use_location;
pub use log_poller::LogPoller;
pub use sign_out::SignOut;

use self::draft::DraftBar;
use self::pages::Tabs;
use self::sidebar::Sidebar;
use self::theme::ThemeChoice;
use self::top_bar::TopBar;
use self::zone_notice::ZoneNotices;
use super::clock::Zones;
use super::parts::{Modal, NotFound, Ready, keyed_by_param};
use super::session::{LapseNotice, use_staff};

#[component]
pub fn Frame() -> impl IntoView {
    provide_context(Zones::load());
    provide_context(ThemeChoice::load());
    let staff = use_staff();
    let framed = move |id: EnvironmentId| {
        let here = Here::new(id);
        // Roles from groups can lapse in the middle of an edit, which must not take the page away.
        let may_have_lapsed = move || staff.user.read().from_groups.is_some();
        let exists = Memo::new(move |existed: Option<&bool>| {
            here.environment().is_some() || existed == Some(&true) && may_have_lapsed()
        });
        view! {
            <Show when=move || exists.get() fallback=|| view! { <LogPoller /> <LapseNotice /> <NotFound /> }>
                <Provider value=here>
                    <Layout />
                </Provider>
            </Show>
        }
    };
    let children = move |_| keyed_by_param(&["game", "environment"], framed);
    view! { <Ready remote=staff.games children /> }
}

#[component]
fn Layout() -> impl IntoView {
    let here = use_here();
    let path = use_location().pathname;
    let main = NodeRef::<html::Main>::new();
    let menu = RwSignal::new(false);
    let modal = Modal::default();
    provide_context(modal);
    focus::keep_focus();
    let focus_page = move || drop(main.get_untracked().map(|main| main.focus()));
    // Moves the keyboard's focus to the top of a new page, unless the page has put it somewhere.
    Effect::new(move |before: Option<()>| {
        path.track();
        menu.set(false);
        modal.close();
        let has_focus =
            main.get_untracked().is_some_and(|main| main.matches(":focus-within") == Ok(true));
        if before.is_some() && !has_focus {
            focus_page();
        }
    });
    let skip = move |event: leptos::ev::MouseEvent| {
        event.prevent_default();
        focus_page();
    };
    view! {
        <Provider value=Draft::load(here)>
            <div class="frame" class:production=here.is_production() class:menu-open=menu>
                <a class="skip button" href="#page" on:click=skip>"Skip to the page"</a>
                <TopBar menu />
                <Sidebar />
                <Tabs />
                <main id="page" class="stack" tabindex="-1" node_ref=main>
                    <LogPoller /> <LapseNotice in_a_new_tab=true /> <ZoneNotices /> <Outlet /> <DraftBar /> {modal.outlet()}
                </main>
            </div>
        </Provider>
    }
}
