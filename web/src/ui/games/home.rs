use api::GameView;
use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;

use super::default_environment;
use super::new_game::NewGameForm;
use crate::address::Address;
use crate::overview::practice_environment;
use crate::ui::frame::{LogPoller, SignOut};
use crate::ui::parts::Loaded;
use crate::ui::session::{LapseNotice, StandalonePage, use_staff};

/// Leads to the first game's overview, or to creating that game.
#[component]
pub fn Home() -> impl IntoView {
    let staff = use_staff();
    let landing = move |games: Vec<GameView>| {
        match games.iter().find_map(landing_environment) {
        Some(environment) => {
            let options = NavigateOptions { replace: true, ..Default::default() };
            view! { <Redirect path=Address::Overview.within(&environment) options /> }.into_any()
        }
        None if staff.may(Permission::Administer, None) => view! {
            <StandalonePage title="Create your first game">
                <p>"Next you will schedule an event and publish it, where no player can see."</p>
                <NewGameForm />
            </StandalonePage>
        }
        .into_any(),
        None if staff.user.read().from_groups.as_ref().is_some_and(|roles| roles.lapsed) => view! {
            <StandalonePage title="Your roles have lapsed"><LapseNotice /> <SignOut /></StandalonePage>
        }
        .into_any(),
        None => view! {
            <StandalonePage title="You have no game yet">
                <LogPoller />
                <p>"Ask an administrator to give you a role on one."</p>
                <SignOut />
            </StandalonePage>
        }
        .into_any(),
    }
    };
    view! { <Loaded remote=staff.games children=landing /> }
}

/// The environment to open first. A new game opens where its first event is tried, and not in
/// production.
fn landing_environment(game: &GameView) -> Option<EnvironmentId> {
    let practice = practice_environment(game).map(|environment| environment.id.clone());
    practice.map(|name| EnvironmentId { game: game.id.clone(), name }).or(default_environment(game))
}
