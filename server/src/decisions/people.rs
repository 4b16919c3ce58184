use events::access::{Grant, Grants, Permission, Role};
use events::event::{Bearer, RolesChanged, TokenRevoked, UserCreated, UserErased, UserRecovered};
use events::{Actor, Event, UserId};

use super::{Context, Decision, Refusal};

pub fn create_first(cx: Context) -> Decision {
    if !cx.state.users.is_empty() {
        return Err(Refusal::AlreadySetUp);
    }
    create(cx, &Grants::on_all_games(Role::Admin))
}

pub fn create(cx: Context, grants: &Grants) -> Decision {
    require_administrator(cx, grants.0.iter())?;
    Ok(vec![UserCreated { user: next_id(cx), grants: grants.clone() }.into()])
}

pub fn next_id(cx: Context) -> UserId {
    UserId(cx.state.users.len() as u64 + 1)
}

/// Roles on games that the actor cannot see stay as they are: the actor could not have listed them.
pub fn set_grants(cx: Context, user: UserId, wanted: &Grants) -> Decision {
    let current = cx.person(user)?;
    let seen = current.seen_by(&cx.grants());
    require_administrator(cx, seen.0.symmetric_difference(&wanted.0))?;
    let grants = Grants(&(&current.0 - &seen.0) | &wanted.0);
    keep_an_administrator(cx, user, &grants)?;
    Ok(if grants == *current { Vec::new() } else { vec![RolesChanged { user, grants }.into()] })
}

/// Only from the server's shell. An administrator who could do this could approve as anyone.
pub fn recover(cx: Context, user: UserId, as_administrator: bool) -> Decision {
    if cx.actor != Actor::System {
        return Err(Refusal::NotFound(format!("person {user}")));
    }
    let mut grants = cx.person(user)?.clone();
    let is_promoted = as_administrator && grants.0.insert(Grant::new(Role::Admin, None));
    let promoted = is_promoted.then(|| RolesChanged { user, grants }.into());
    Ok(promoted.into_iter().chain([UserRecovered { user }.into()]).collect())
}

pub fn erase(cx: Context, user: UserId) -> Decision {
    cx.require(Permission::Administer, None)?;
    cx.person(user)?;
    keep_an_administrator(cx, user, &Grants::default())?;
    let own = cx.state.tokens.values().filter(|token| token.bearer == Bearer::Person(user));
    let revoked = own.map(|token| Event::from(TokenRevoked { token: token.id }));
    Ok(revoked.chain([UserErased { user }.into()]).collect())
}

fn keep_an_administrator(cx: Context, user: UserId, left_with: &Grants) -> Result<(), Refusal> {
    let administers = |grants: &Grants| grants.allow(Permission::Administer, None);
    let mut others = cx.state.users.iter().filter(|(other, _)| **other != user);
    let is_kept = administers(left_with) || others.any(|(_, grants)| administers(grants));
    is_kept.then_some(()).ok_or(Refusal::LastAdministrator)
}

impl<'a> Context<'a> {
    /// The roles of someone who exists and has not been erased.
    pub(super) fn person(self, user: UserId) -> Result<&'a Grants, Refusal> {
        let grants = self.state.users.get(&user).filter(|_| !self.state.erased.contains(&user));
        grants.map(AsRef::as_ref).ok_or_else(|| Refusal::NotFound(format!("person {user}")))
    }
}

/// Giving or taking a role needs the role admin where that role applies.
pub fn require_administrator<'a>(
    cx: Context,
    mut grants: impl Iterator<Item = &'a Grant>,
) -> Result<(), Refusal> {
    if !cx.grants().allow_anywhere(Permission::Administer) {
        return Err(Refusal::Forbidden { permission: Permission::Administer, game: None });
    }
    grants.try_for_each(|grant| {
        cx.require(Permission::Administer, grant.game.as_ref())?;
        let fits = grant.capacity.is_none() || grant.role == Role::Approver;
        let why = "a capacity goes with the role approver, and with no other";
        fits.then_some(()).ok_or(Refusal::Invalid { path: "/grants", why })
    })
}
