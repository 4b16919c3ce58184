//! A game and its environments as staff see them.

use api::{EnvironmentView, GameView};
use events::access::{Grants, Permission};
use manifests::Id;

use crate::state::{Environment, State};

impl State {
    /// The game, with those of its environments that `reader` can read.
    pub fn game_view(&self, game: &Id, reader: &Grants) -> Option<GameView> {
        let mut environments = self.stages_of(game);
        environments.retain(|environment| reader.allow_in(Permission::Read, &environment.id));
        Some(GameView {
            id: game.clone(),
            name: self.games.get(game)?.to_string(),
            environments: environments
                .into_iter()
                .map(|environment| self.environment_view(environment))
                .collect(),
        })
    }

    pub fn environment_view(&self, environment: &Environment) -> EnvironmentView {
        EnvironmentView {
            id: environment.id.name.clone(),
            approvals: environment.approvals,
            approvers: self.approvers_in(&environment.id).count(),
            release: environment.release,
            open_changes: self.changes_in(&environment.id).count(),
        }
    }
}
