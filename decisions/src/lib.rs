//! Every rule about who may do what, and when: pure functions from a state and a command to events.
//!
//! They run inside the writer, on the state at the head of the log, so they hold on any number of
//! nodes.

use std::sync::Arc;

use events::access::{Grants, Permission, Role};
use events::{Actor, Command, EnvironmentId, Event};
use manifests::Id;
use manifests::time::Instant;
use manifests::time::tzdb::ZoneSource;
use projections::{Environment, State};

mod approvals;
mod artwork;
mod assessment;
mod changes;
mod drives;
mod findings;
mod freezes;
mod games;
mod groups;
mod log;
mod people;
mod publish;
mod refusal;
mod schedules;
mod stops;
#[cfg(test)]
mod tests;
mod tokens;
mod webhooks;

pub use assessment::Assessment;
pub use people::{RELINK_WITHIN, may_invite_again, require_administrator};
pub use refusal::Refusal;
pub use tokens::manages;

type Decision = Result<Vec<Event>, Refusal>;

/// All that a decision may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub state: &'a State,
    pub actor: Actor,
    /// The time that the events will have.
    pub now: Instant,
    pub zones: ZoneSource,
}

/// The events that `command` leads to, or why it is refused. A command that would alter nothing
/// gives no events.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn decide(cx: Context, command: &Command) -> Decision {
    match command {
        Command::StartLog(_) if cx.state.size() > 0 => Ok(Vec::new()),
        Command::StartLog(started) => Ok(vec![started.clone().into()]),
        Command::AcceptRestore { restored, stops, revoke } => {
            log::accept_restore(cx, restored, stops, revoke)
        }
        Command::AddSnapshotKey(key) => log::add_key(cx, key),
        Command::RetireSnapshotKey { id } => log::retire_key(cx, id),
        Command::CreateFirstAdministrator => people::create_first(cx),
        Command::CreateUser { grants } => people::create(cx, grants),
        Command::SetGrants { user, grants, seen, permanent } => {
            people::set_grants(cx, *user, grants, seen.as_ref(), *permanent)
        }
        Command::AddGrants { user, grants } => people::add_grants(cx, *user, grants),
        Command::ApplyGroups { user, groups, lifetime } => {
            groups::apply(cx, *user, groups, *lifetime)
        }
        Command::Link { user } => people::link(cx, *user),
        Command::AllowRelink { user } => people::allow_relink(cx, *user),
        Command::MapGroups { groups, seen } => groups::map(cx, groups, seen.as_ref()),
        Command::OrderEnvironments { game, order } => games::order(cx, game, order),
        Command::NoteBlocked { change, reason, size } => {
            Ok(schedules::note(cx, *change, reason.as_deref(), *size))
        }
        Command::ReopenChange { change, content } => changes::reopen(cx, *change, content),
        Command::Recover { user, as_administrator } => {
            people::recover(cx, *user, *as_administrator)
        }
        Command::Erase { user } => people::erase(cx, *user),
        Command::IssueToken { name, bearer, hash, expires_at } => {
            tokens::issue(cx, name, bearer, *hash, *expires_at)
        }
        Command::RevokeToken { token } => tokens::revoke(cx, *token),
        Command::CreateGame { game, name } => games::create(cx, game, name),
        Command::CreateEnvironment { environment, approvals } => {
            games::add_environment(cx, environment, *approvals)
        }
        Command::SetApprovals { environment, approvals } => {
            approvals::set(cx, environment, *approvals)
        }
        Command::DeclareFreeze { environment, terms } => freezes::declare(cx, environment, terms),
        Command::LiftFreeze { environment, freeze } => freezes::lift(cx, environment, *freeze),
        Command::UploadArtwork { game, hash } => artwork::upload(cx, game, *hash),
        Command::EraseArtwork { game, hash } => artwork::erase(cx, game, *hash),
        Command::AddWebhook(subscription) => webhooks::add(cx, subscription),
        Command::RemoveWebhook(webhook) => webhooks::remove(cx, *webhook),
        Command::PublishIfDue(change) => Ok(publish::if_due(cx, *change)),
        Command::LapseApprovals => Ok(approvals::lapse(cx)),
        Command::SuspendIfDue { change, reason } => {
            Ok(publish::suspend_if_due(cx, *change, reason))
        }
        Command::Stop { environment, reference, reason } => {
            stops::place(cx, environment, reference, reason)
        }
        Command::LiftStop { environment, reference } => stops::lift(cx, environment, reference),
        Command::OpenChange { environment, proposal } => changes::open(cx, environment, proposal),
        Command::Promote { environment, from, refs } => {
            changes::promote(cx, environment, from, refs.as_deref())
        }
        Command::OnChange { change, action } => changes::act(cx, *change, action),
        Command::OnDrive { drive, action } => drives::act(cx, drive, action),
    }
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
    fn lapsed_grants(self) -> Option<&'a Grants> {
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

    /// For what belongs to a whole game and is needed in each of its environments, such as pictures.
    pub fn require_somewhere(self, permission: Permission, game: &Id) -> Result<(), Refusal> {
        let grants = self.grants();
        let mut environments = self.state.environments_of(game);
        match environments.any(|environment| grants.allow_in(permission, &environment.id)) {
            true => Ok(()),
            false => self.require(permission, Some(game)),
        }
    }
}
