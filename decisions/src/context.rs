//! What a decision may look at, and the look-ups that check the actor's roles on the way.

use std::sync::Arc;

use events::access::{Grants, Permission, Role};
use events::{Actor, ChangeId, EnvironmentId};
use manifests::time::Instant;
use manifests::time::tzdb::ZoneSource;
use manifests::{Catalogue, Edit, Id};
use projections::{Change, Environment, State};

use crate::{Refusal, Work};

/// All that a decision may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub state: &'a State,
    pub actor: Actor,
    /// The time that the events will have.
    pub now: Instant,
    pub zones: ZoneSource,
    pub work: Work<'a>,
}

impl<'a> Context<'a> {
    /// The roles that the actor can use now.
    pub fn grants(self) -> Arc<Grants> {
        match self.actor {
            Actor::System => Grants::on_all_games(Role::Admin).into(),
            Actor::User(user) => self.state.grants_at(user, self.now),
        }
    }

    /// The actor's roles that signing on again would bring back.
    pub(crate) fn lapsed_grants(self) -> Option<&'a Grants> {
        self.state.lapsed_grants(self.actor.user()?, self.now)
    }

    /// Requires `permission` on `game`, or with no game, on all games. To someone with no role on
    /// it, a game does not exist.
    pub fn require(self, permission: Permission, game: Option<&Id>) -> Result<(), Refusal> {
        let grants = self.grants();
        if !grants.allow(permission, game)
            && self.lapsed_grants().is_some_and(|lapsed| lapsed.allow(permission, game))
        {
            return Err(Refusal::Lapsed);
        }
        if let Some(game) = game
            && !(self.state.games.contains_key(game) && grants.allow(Permission::Read, Some(game)))
        {
            return Err(Refusal::NotFound(format!("game {game}")));
        }
        let forbidden = || Refusal::Forbidden { permission, game: game.cloned() };
        grants.allow(permission, game).then_some(()).ok_or_else(forbidden)
    }

    /// The environment, if the actor has `permission` in it. To someone whose roles are all in
    /// others, it does not exist.
    pub fn environment(
        self,
        id: &EnvironmentId,
        permission: Permission,
    ) -> Result<&'a Arc<Environment>, Refusal> {
        let grants = self.grants();
        let absent = || Refusal::NotFound(format!("environment {id}"));
        if !grants.allow_in(permission, id)
            && self.lapsed_grants().is_some_and(|lapsed| lapsed.allow_in(permission, id))
        {
            return Err(Refusal::Lapsed);
        }
        self.require(Permission::Read, Some(&id.game))?;
        if !grants.allow_in(Permission::Read, id) {
            return Err(absent());
        }
        if !grants.allow_in(permission, id) {
            return Err(Refusal::Forbidden { permission, game: Some(id.game.clone()) });
        }
        self.state.environments.get(id).ok_or_else(absent)
    }

    /// Requires `permission` in at least one environment of `game`. This is for what belongs to the
    /// whole game and is needed in each environment, such as pictures.
    pub fn require_somewhere(self, permission: Permission, game: &Id) -> Result<(), Refusal> {
        let grants = self.grants();
        let mut environments = self.state.environments_of(game);
        match environments.any(|environment| grants.allow_in(permission, &environment.id)) {
            true => Ok(()),
            false => self.require(permission, Some(game)),
        }
    }

    /// An open change with its environment, if the actor has `permission` on its game.
    pub fn open_change(
        self,
        id: ChangeId,
        permission: Permission,
    ) -> Result<(&'a Change, &'a Environment), Refusal> {
        let change = self.state.changes.get(&id).ok_or(Refusal::NotOpen(id))?;
        let environment = self.environment(&change.content.environment, permission);
        Ok((change, environment.map_err(|refusal| hide_change(refusal, id))?))
    }

    /// The change's edit, with rules for the zones that it would be the first to use, and with the
    /// ledgers that it would leave.
    pub fn pinned(self, change: &Change, environment: &Environment) -> Edit {
        let catalogue = &environment.catalogue;
        let at = change.appointment.as_ref().map_or(self.now, |set| set.at.max(self.now));
        catalogue.pin_ledgers(catalogue.pin_zones(&change.content.edit, self.zones), at)
    }

    /// An open change of `environment`. The caller has already checked the actor's roles there.
    pub fn change_in(self, environment: &Environment, id: ChangeId) -> Result<&'a Change, Refusal> {
        let change = self
            .state
            .changes
            .get(&id)
            .filter(|change| change.content.environment == environment.id);
        change.map(Arc::as_ref).ok_or_else(|| Refusal::NotOpenHere(id, environment.id.clone()))
    }

    /// The catalogue of `environment`, with an open change applied if one is named.
    pub fn catalogue(
        self,
        environment: &Environment,
        change: Option<ChangeId>,
    ) -> Result<Catalogue, Refusal> {
        let Some(id) = change else { return Ok(environment.catalogue.clone()) };
        Ok(environment
            .catalogue
            .edited(&self.pinned(self.change_in(environment, id)?, environment)))
    }
}

/// To someone who cannot see its environment, a change does not exist.
pub(crate) fn hide_change(refusal: Refusal, id: ChangeId) -> Refusal {
    if matches!(refusal, Refusal::NotFound(_)) { Refusal::NotOpen(id) } else { refusal }
}
