use api::{FromGroupsView, GroupRoles, Invited, NewUser, Page, UserGrants, UserView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::Permission;
use events::{Command, Event, UserId};
use serde_json::Value;

use crate::http::{ApiError, App, Paging, Params, Path, Result, Staff, Write, to_json};
use crate::people::Profile;
use crate::people::directory::{self, Person};
use crate::secret::Secret;
use crate::writer::{Outcome, Unlogged};
use decisions::Context;

/// Lists the staff of the caller's games.
pub async fn list(
    State(node): App,
    staff: Staff,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<UserView>>> {
    let cx = staff.context();
    let everyone = cx.state.users.keys().copied();
    let known = everyone.filter(|user| !cx.state.erased.contains(user) && cx.knows(*user));
    let Page { items: users, next } = paging.page_of_sorted(known, |user| *user)?;
    let people = directory::people(&node.pool, &users).await?;
    Ok(Json(Page { items: people.into_iter().map(|person| view(cx, person)).collect(), next }))
}

/// Adds a person, and answers with the link at which they choose a password. Someone who is already
/// on another game's staff, where the caller cannot see them, gets the roles and needs no link.
pub async fn invite(mut write: Write) -> Result<(StatusCode, Json<Value>)> {
    write.admit(|cx| decisions::require_administrator(cx, [].into_iter())).await?;
    let NewUser { name, email, grants } = write.json()?;
    let holder = directory::credentials(&write.node.pool, &email).await?.map(|(user, _)| user);
    write.staff.state = write.node.writer.fresh_state().await;
    if let Some(user) =
        holder.filter(|user| !write.staff.context().knows(*user) && !grants.is_empty())
    {
        let reply = write.execute(Command::AddGrants { user, grants }, admitted).await?;
        return Ok((StatusCode::CREATED, Json(reply.answer)));
    }
    let secret = Secret::generate();
    let profile = Profile { name, email, invitation: Some(secret.hash()), ..Profile::default() };
    let order = write.order(Command::CreateUser { grants }, admitted);
    let mut reply = write.node.writer.execute(order.with(Unlogged::Profile(profile))).await?;
    if !reply.repeated {
        reply.answer["invitation"] = secret.into_link().into();
    }
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

/// Replaces the link of someone who has not joined yet.
pub async fn invite_again(
    State(node): App,
    mut staff: Staff,
    Path(id): Path<UserId>,
) -> Result<(StatusCode, Json<Invited>)> {
    staff.state = node.writer.fresh_state().await;
    decisions::may_invite_again(staff.context(), id)?;
    let person = directory::person(&node.pool, id).await?;
    if !person.ok_or(ApiError::not_found(format!("person {id}")))?.invited {
        return Err(ApiError::new(StatusCode::CONFLICT, "wrong-state", "they have already joined"));
    }
    let secret = Secret::generate();
    directory::invite(&node.pool, Some(id), secret.hash()).await?;
    Ok((StatusCode::CREATED, Json(Invited { id, invitation: Some(secret.into_link()) })))
}

pub async fn set_grants(Path(user): Path<UserId>, mut write: Write) -> Result<Json<UserGrants>> {
    write.admit(|cx| decisions::require_administrator(cx, [].into_iter())).await?;
    let UserGrants { grants, seen, permanent } = write.json()?;
    write.execute(Command::SetGrants { user, grants, seen, permanent }, |_| Value::Null).await?;
    let state = write.node.writer.state();
    let cx = write.staff.context();
    let grants = state.grants_at(user, cx.now).seen_by(&cx.grants());
    Ok(Json(UserGrants { grants, seen: None, permanent }))
}

/// Deletes a person's name, email, password and sign-ins, and ends their roles and tokens.
pub async fn erase(Path(user): Path<UserId>, write: Write) -> Result<StatusCode> {
    write.execute(Command::Erase { user }, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn groups(staff: Staff) -> Result<Json<GroupRoles>> {
    staff.context().require(Permission::Administer, None)?;
    Ok(Json(GroupRoles { groups: (*staff.state.groups).clone(), seen: None }))
}

/// A group's new role comes at each member's next single sign-on. One that it loses lapses at once.
pub async fn map_groups(mut write: Write) -> Result<Json<GroupRoles>> {
    write.admit(|cx| cx.require(Permission::Administer, None)).await?;
    let GroupRoles { groups, seen } = write.json()?;
    write.execute(Command::MapGroups { groups, seen }, |_| Value::Null).await?;
    Ok(Json(GroupRoles { groups: (*write.node.writer.state().groups).clone(), seen: None }))
}

/// A person as the actor may see them.
pub(super) fn view(cx: Context, person: Person) -> UserView {
    let reader = cx.grants();
    let is_own = cx.actor.user() == Some(person.id);
    let held = cx.state.users.get(&person.id).cloned().unwrap_or_default();
    let administers = |game| reader.allow(Permission::Administer, game);
    // One role would not do, since an administrator can give one to anyone whom they can see.
    let administers_all_theirs =
        !held.is_empty() && held.0.iter().all(|grant| administers(grant.game.as_ref()));
    let sees_email = is_own || administers(None) || administers_all_theirs;
    let from_groups = cx.state.from_groups.get(&person.id).map(|roles| FromGroupsView {
        grants: if is_own { roles.grants.clone() } else { roles.grants.seen_by(&reader) },
        lapsed: cx.state.lapsed_grants(person.id, cx.now).is_some(),
        confirmed_until: roles.confirmed_until,
    });
    UserView {
        id: person.id,
        name: person.name,
        email: sees_email.then_some(person.email),
        grants: cx.state.grants_at(person.id, cx.now).seen_by(&reader),
        from_groups: from_groups.filter(|roles| !roles.grants.is_empty()),
        invited: person.invited,
    }
}

/// Answers with the person whom a command created, or gave roles to.
pub(super) fn admitted(outcome: &Outcome) -> Value {
    let user = outcome.events.iter().find_map(|recorded| match &recorded.event {
        Event::UserCreated(created) => Some(created.user),
        Event::RolesChanged(changed) => Some(changed.user),
        _ => None,
    });
    to_json(&user.map(|id| Invited { id, invitation: None }))
}
