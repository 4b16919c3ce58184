use events::access::Permission;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;
use projections::api::GameView;

use super::front_door;
use super::new_game::NewGameForm;
use crate::address::Address;
use crate::ui::frame::SignOut;
use crate::ui::parts::Loaded;
use crate::ui::session::{Doorway, use_staff};

/// Leads to the first game's timeline, or to creating that game.
#[component]
pub fn Home() -> impl IntoView {
    let staff = use_staff();
    let landing = move |games: Vec<GameView>| match games.iter().find_map(front_door) {
        Some(environment) => {
            let options = NavigateOptions { replace: true, ..Default::default() };
            view! { <Redirect path=Address::Timeline.within(&environment) options /> }.into_any()
        }
        None if staff.may(Permission::Administer, None) => {
            view! { <Doorway title="Create your first game"><NewGameForm /></Doorway> }.into_any()
        }
        None => view! {
            <Doorway title="You have no game yet">
                <p>"Ask an administrator to give you a role on one."</p>
                <SignOut />
            </Doorway>
        }
        .into_any(),
    };
    view! { <Loaded remote=staff.games children=landing /> }
}
