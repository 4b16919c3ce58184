//! Games and their environments.

mod approvals;
mod home;
mod new_environment;
mod new_game;
mod page;

use api::GameView;
use events::EnvironmentId;
pub use home::Home;
use leptos::prelude::*;
use manifests::Id;
pub use page::GamesPage;

use super::frame::Here;

/// The environment that a game opens on.
pub fn default_environment(game: &GameView) -> Option<EnvironmentId> {
    let production =
        game.environments.iter().find(|environment| environment.id.as_str() == Here::PRODUCTION);
    let name = production.or(game.environments.first())?.id.clone();
    Some(EnvironmentId { game: game.id.clone(), name })
}

/// Checks the id in the browser. A typed request cannot hold a malformed id, so the server never
/// gets to report one.
fn id_findings(id: RwSignal<String>) -> Signal<Vec<manifests::Finding>> {
    Signal::derive(move || {
        let fault = id.with(|id| id.parse::<Id>().err().filter(|_| !id.is_empty()));
        Vec::from_iter(fault.map(|fault| manifests::Finding::invalid("/id", fault.0)))
    })
}
