use events::EnvironmentId;
use events::access::Permission;
use events::event::{EnvironmentCreated, GameCreated};
use manifests::Id;

use super::{Context, Decision, Refusal};

/// The environments of a new game, with the approvals that each needs.
const STAGES: [(&str, u8); 3] = [("dev", 0), ("staging", 0), ("prod", 1)];

pub fn create(cx: Context, game: &Id, name: &str) -> Decision {
    cx.require(Permission::Administer, None)?;
    if let Some(other) = cx.state.games.keys().find(|other| other.clashes_with(game)) {
        return Err(Refusal::Exists(format!("the game {other}")));
    }
    let stages = STAGES.into_iter().filter_map(|(name, approvals)| {
        let environment = EnvironmentId { game: game.clone(), name: name.parse().ok()? };
        Some(EnvironmentCreated { environment, approvals }.into())
    });
    let created = GameCreated { game: game.clone(), name: name.into() };
    Ok([created.into()].into_iter().chain(stages).collect())
}

pub fn add_environment(cx: Context, id: &EnvironmentId, approvals: u8) -> Decision {
    cx.require(Permission::Administer, Some(&id.game))?;
    let mut others = cx.state.environments_of(&id.game);
    if let Some(other) = others.find(|other| other.id.name.clashes_with(&id.name)) {
        return Err(Refusal::Exists(format!("the environment {}", other.id)));
    }
    Ok(vec![EnvironmentCreated { environment: id.clone(), approvals }.into()])
}
