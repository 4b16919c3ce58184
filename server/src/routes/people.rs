use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::{Grants, Permission};
use events::{Command, Event, UserId};
use projections::api::{GroupRoles, Invited, NewUser, Page, UserGrants, UserView};
use serde_json::Value;

use crate::decisions::{self, Context};
use crate::http::{ApiError, App, Paging, Params, Path, Result, Staff, Write, to_json};
use crate::people::Profile;
use crate::people::directory::{self, Person};
use crate::secret::Secret;
use crate::writer::{Outcome, Unlogged};

pub async fn list(
    State(node): App,
    staff: Staff,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<UserView>>> {
    if !staff.context().grants().allow_anywhere(Permission::Read) {
        return Err(ApiError::forbidden("this needs a role on some game"));
    }
    let first = UserId(paging.cursor::<UserId>()?.map_or(0, |last| last.0 + 1));
    let people = directory::people(&node.pool, first, paging.limit() as i64 + 1).await?;
    let views = people.into_iter().map(|person| view(staff.context(), person));
    Ok(Json(paging.page(views, |user| user.id)))
}

/// Adds a person, and answers with the link at which they choose a password.
pub async fn invite(mut write: Write) -> Result<(StatusCode, Json<Value>)> {
    write.admit(|cx| decisions::require_administrator(cx, [].into_iter())).await?;
    let NewUser { name, email, grants } = write.json()?;
    let secret = Secret::generate();
    let profile = Profile { name, email, invitation: Some(secret.hash()), ..Profile::default() };
    let order = write.order(Command::CreateUser { grants }, created);
    let mut reply = write.node.writer.execute(order.with(Unlogged::Profile(profile))).await?;
    if !reply.repeated {
        reply.answer["invitation"] = secret.into_link().into();
    }
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

/// Replaces the link of someone who has not joined yet. Whoever holds the link becomes them, so the
/// caller must administer every role that they have.
pub async fn invite_again(
    State(node): App,
    mut staff: Staff,
    Path(id): Path<UserId>,
) -> Result<(StatusCode, Json<Invited>)> {
    staff.state = node.writer.fresh_state().await;
    let grants = staff.state.users.get(&id).cloned().unwrap_or_default();
    decisions::require_administrator(staff.context(), grants.0.iter())
        .map_err(|_| ApiError::forbidden("this needs the role admin wherever they have a role"))?;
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
    let UserGrants { grants } = write.json()?;
    write.execute(Command::SetGrants { user, grants: grants.clone() }, |_| Value::Null).await?;
    Ok(Json(UserGrants { grants }))
}

/// Deletes a person's name, email, password and sign-ins, and ends their roles and tokens.
pub async fn erase(Path(user): Path<UserId>, write: Write) -> Result<StatusCode> {
    write.execute(Command::Erase { user }, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn groups(staff: Staff) -> Result<Json<GroupRoles>> {
    staff.context().require(Permission::Administer, None)?;
    Ok(Json(GroupRoles { groups: (*staff.state.groups).clone() }))
}

/// It takes effect for each person at their next single sign-on.
pub async fn map_groups(mut write: Write) -> Result<Json<GroupRoles>> {
    write.admit(|cx| cx.require(Permission::Administer, None)).await?;
    let roles: GroupRoles = write.json()?;
    write.execute(Command::MapGroups { groups: roles.groups.clone() }, |_| Value::Null).await?;
    Ok(Json(roles))
}

/// A person as the actor may see them.
pub(super) fn view(cx: Context, person: Person) -> UserView {
    let reader = cx.grants();
    let sees_email =
        cx.actor.user() == Some(person.id) || reader.allow_anywhere(Permission::Administer);
    let grants = cx.state.users.get(&person.id);
    UserView {
        id: person.id,
        name: person.name,
        email: sees_email.then_some(person.email),
        grants: grants.map_or_else(Grants::default, |grants| grants.seen_by(&reader)),
        invited: person.invited,
    }
}

pub(super) fn created(outcome: &Outcome) -> Value {
    to_json(&outcome.events.iter().find_map(|recorded| match &recorded.event {
        Event::UserCreated(created) => Some(Invited { id: created.user, invitation: None }),
        _ => None,
    }))
}
