//! Inviting people, giving them roles, and erasing them.

use api::{FromGroupsView, GroupRoles, Invited, NewUser, Page, UserGrants, UserView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use decisions::Context;
use events::access::Permission;
use events::{Command, Event, UserId};

use super::directory::{self, Person};
use super::{People, Profile};
use crate::http::{
    ApiError, Created, Db, Log, NoContent, Paging, Params, Path, Result, Staff, Table, Write,
};
use crate::log::{Outcome, Reply};
use crate::secret::Secret;

pub fn routes() -> Table<People> {
    Table::default()
        .on("GET /v1/users", list, "Lists the staff of your games")
        .on("POST /v1/users", invite, "Invites a person")
        .takes::<NewUser>()
        .on("POST /v1/users/{id}/invitation", invite_again, "Replaces an invitation")
        .on("PUT /v1/users/{id}/grants", set_grants, "Sets a person's roles")
        .takes::<UserGrants>()
        .on("DELETE /v1/users/{id}", erase, "Erases a person")
        .on("GET /v1/groups", groups, "The roles that single sign-on gives")
        .on("PUT /v1/groups", map_groups, "Sets the roles that single sign-on gives")
        .takes::<GroupRoles>()
}

/// Lists the staff of the caller's games.
async fn list(
    State(db): Db,
    staff: Staff,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<UserView>>> {
    let cx = staff.context();
    let everyone = cx.state.users.keys().copied();
    let known = everyone.filter(|user| !cx.state.erased.contains(user) && cx.knows(*user));
    let Page { items: users, next } = paging.page_of_sorted(known, |user| *user)?;
    let people = directory::people(&db, &users).await?;
    Ok(Json(Page { items: people.into_iter().map(|person| view(cx, person)).collect(), next }))
}

/// Adds a person, and answers with the link at which they choose a password. Someone who is already
/// on another game's staff, where the caller cannot see them, gets the roles and needs no link.
async fn invite(State(db): Db, mut write: Write) -> Result<Created<Reply<Invited>>> {
    write.authorise(|cx| decisions::require_administrator(cx, [].into_iter())).await?;
    let NewUser { name, email, grants } = write.json()?;
    let holder = directory::credentials(&db, &email).await?.map(|(user, _)| user);
    write.catch_up().await;
    if let Some(user) =
        holder.filter(|user| !write.staff.context().knows(*user) && !grants.is_empty())
    {
        let answer = move |_: &Outcome| Some(Invited { id: user, invitation: None });
        return Ok(Created(
            write.execute_and_answer(Command::AddGrants { user, grants }, answer).await?,
        ));
    }
    let secret = Secret::generate();
    let profile = Profile { name, email, invitation: Some(secret.hash()), ..Profile::default() };
    let answer = |outcome: &Outcome| Some(Invited { id: created_user(outcome)?, invitation: None });
    let reply = write.execute_with(Command::CreateUser { grants }, profile, answer).await?;
    Ok(Created(reply.with_once(|invited| invited.invitation = Some(secret.into_link()))))
}

/// Replaces the link of someone who has not joined yet.
async fn invite_again(
    State(db): Db,
    State(log): Log,
    mut staff: Staff,
    Path(id): Path<UserId>,
) -> Result<Created<Invited>> {
    staff.state = log.fresh_state().await;
    decisions::may_invite_again(staff.context(), id)?;
    let person = directory::person(&db, id).await?;
    if !person.ok_or(ApiError::not_found(format!("person {id}")))?.invited {
        return Err(ApiError::new(StatusCode::CONFLICT, "wrong-state", "they have already joined"));
    }
    let secret = Secret::generate();
    directory::invite(&db, Some(id), secret.hash()).await?;
    Ok(Created(Invited { id, invitation: Some(secret.into_link()) }))
}

async fn set_grants(Path(user): Path<UserId>, mut write: Write) -> Result<Json<UserGrants>> {
    write.authorise(|cx| decisions::require_administrator(cx, [].into_iter())).await?;
    let UserGrants { grants, seen, permanent } = write.json()?;
    write.execute(Command::SetGrants { user, grants, seen, permanent }).await?;
    let state = write.latest_state();
    let cx = write.staff.context();
    let grants = state.grants_at(user, cx.now).seen_by(&cx.grants());
    Ok(Json(UserGrants { grants, seen: None, permanent }))
}

/// Deletes a person's name, email, password and sign-ins, and ends their roles and tokens.
async fn erase(Path(user): Path<UserId>, write: Write) -> Result<NoContent> {
    write.execute(Command::Erase { user }).await?;
    Ok(NoContent)
}

async fn groups(staff: Staff) -> Result<Json<GroupRoles>> {
    staff.context().require(Permission::Administer, None)?;
    Ok(Json(GroupRoles { groups: (*staff.state.groups).clone(), seen: None }))
}

/// A group's new role comes at each member's next single sign-on. One that it loses lapses at once.
async fn map_groups(mut write: Write) -> Result<Json<GroupRoles>> {
    write.authorise(|cx| cx.require(Permission::Administer, None)).await?;
    let GroupRoles { groups, seen } = write.json()?;
    write.execute(Command::MapGroups { groups, seen }).await?;
    Ok(Json(GroupRoles { groups: (*write.latest_state().groups).clone(), seen: None }))
}

/// A person as the actor may see them.
pub(super) fn view(cx: Context, person: Person) -> UserView {
    let reader = cx.grants();
    let is_own = cx.actor.user() == Some(person.id);
    let held = cx.state.users.get(&person.id).cloned().unwrap_or_default();
    let administers = |game| reader.allow(Permission::Administer, game);
    // Administering one of the person's roles is not enough to see their email, since an
    // administrator can give a role to anyone whom they can see.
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

/// The person whom a command created, if it did.
pub(super) fn created_user(outcome: &Outcome) -> Option<UserId> {
    let Event::UserCreated(created) = outcome.first_event()? else { return None };
    Some(created.user)
}
