//! Games, their environments, and the order in which content is promoted through those.

use events::EnvironmentId;
use events::access::Permission;
use events::event::{EnvironmentCreated, EnvironmentsOrdered, GameCreated};
use manifests::Id;

use crate::{Context, Decision, Refusal, approvals};

/// The environments of a new game, with the approvals that each needs.
const STAGES: [(&str, u8); 3] = [("dev", 0), ("staging", 0), (PRODUCTION, 1)];

const PRODUCTION: &str = "prod";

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
    approvals::require_approvers(cx, id, approvals)?;
    let mut events = vec![EnvironmentCreated { environment: id.clone(), approvals }.into()];
    // Nothing is promoted out of production, so a new stage comes before it.
    let mut order = present_order(cx, &id.game);
    if let Some(place) = order.iter().position(|name| name.as_str() == PRODUCTION) {
        order.insert(place, id.name.clone());
        events.push(EnvironmentsOrdered { game: id.game.clone(), order }.into());
    }
    Ok(events)
}

pub fn order(cx: Context, game: &Id, order: &[Id]) -> Decision {
    cx.require(Permission::Administer, Some(game))?;
    let present = present_order(cx, game);
    if order.len() != present.len() || present.iter().any(|name| !order.contains(name)) {
        return Err(Refusal::Invalid {
            path: "/order",
            why: "name each of the game's environments once",
        });
    }
    let ordered = EnvironmentsOrdered { game: game.clone(), order: order.into() };
    Ok(Vec::from_iter((order != present).then(|| ordered.into())))
}

fn present_order(cx: Context, game: &Id) -> Vec<Id> {
    cx.state.stages_of(game).into_iter().map(|environment| environment.id.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use events::Command;

    use crate::testing::{ADMIN, Log, stage};

    #[test]
    fn a_new_environment_comes_before_production() {
        let mut log = Log::new();
        let environment = stage("cert");
        log.run(
            ADMIN,
            &Command::CreateEnvironment { environment: environment.clone(), approvals: 0 },
        )
        .unwrap();
        let stages = log.state.stages_of(&environment.game);
        let names: Vec<_> = stages.iter().map(|environment| environment.id.name.as_str()).collect();
        assert_eq!(names, ["dev", "staging", "cert", "prod"]);
    }
}
