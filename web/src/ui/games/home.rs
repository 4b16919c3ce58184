use api::GameView;
use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;

use super::front_door;
use super::new_game::NewGameForm;
use crate::address::Address;
use crate::overview::practice_ground;
use crate::ui::frame::{Pulse, SignOut};
use crate::ui::parts::Loaded;
use crate::ui::session::{Doorway, LapseNotice, use_staff};

/// Leads to the first game's overview, or to creating that game.
#[component]
pub fn Home() -> impl IntoView {
    let staff = use_staff();
    let landing = move |games: Vec<GameView>| match games.iter().find_map(first_stop) {
        Some(environment) => {
            let options = NavigateOptions { replace: true, ..Default::default() };
            view! { <Redirect path=Address::Overview.within(&environment) options /> }.into_any()
        }
        None if staff.may(Permission::Administer, None) => view! {
            <Doorway title="Create your first game">
                <p>"Next you will schedule an event and publish it, where no player can see."</p>
                <NewGameForm />
            </Doorway>
        }
        .into_any(),
        None if staff.user.read().from_groups.as_ref().is_some_and(|roles| roles.lapsed) => view! {
            <Doorway title="Your roles have lapsed"><LapseNotice /> <SignOut /></Doorway>
        }
        .into_any(),
        None => view! {
            <Doorway title="You have no game yet">
                <Pulse />
                <p>"Ask an administrator to give you a role on one."</p>
                <SignOut />
            </Doorway>
        }
        .into_any(),
    };
    view! { <Loaded remote=staff.games children=landing /> }
}

/// The environment to open first. A new game opens where its first event is tried, and not in
/// production.
fn first_stop(game: &GameView) -> Option<EnvironmentId> {
    let practice = practice_ground(game).map(|environment| environment.id.clone());
    practice.map(|name| EnvironmentId { game: game.id.clone(), name }).or(front_door(game))
}
