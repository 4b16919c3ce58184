use events::UserId;
use events::access::{Grant, Grants, Permission, Role};
use events::event::{RolesChanged, UserCreated};

use super::{Context, Decision, Refusal};

pub fn create_first(cx: Context) -> Decision {
    if !cx.state.users.is_empty() {
        return Err(Refusal::AlreadySetUp);
    }
    create(cx, &Grants::on_all_games(Role::Admin))
}

pub fn create(cx: Context, grants: &Grants) -> Decision {
    require_administrator(cx, grants.0.iter())?;
    let user = UserId(cx.state.users.len() as u64 + 1);
    Ok(vec![UserCreated { user, grants: grants.clone() }.into()])
}

/// Roles on games that the actor cannot see stay as they are: the actor could not have listed them.
pub fn set_grants(cx: Context, user: UserId, wanted: &Grants) -> Decision {
    let current = cx.state.users.get(&user).ok_or(Refusal::NotFound(format!("person {user}")))?;
    let seen = current.seen_by(&cx.grants());
    require_administrator(cx, seen.0.symmetric_difference(&wanted.0))?;
    let grants = Grants(&(&current.0 - &seen.0) | &wanted.0);
    let administers = |grants: &Grants| grants.allow(Permission::Administer, None);
    let mut others = cx.state.users.iter().filter(|(other, _)| **other != user);
    if !administers(&grants) && !others.any(|(_, grants)| administers(grants)) {
        return Err(Refusal::LastAdministrator);
    }
    Ok(if grants == **current { Vec::new() } else { vec![RolesChanged { user, grants }.into()] })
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
        fits.then_some(()).ok_or(Refusal::CapacityWithoutApprover)
    })
}
