//! The ways into the console, and the change of a password.

use std::net::IpAddr;

use api::{
    DemoSignIn, InvitationLink, InvitationState, Join, NewPassword, SessionView, Setup, SignIn,
    UserView,
};
use axum::Json;
use axum::extract::State;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use events::{Actor, Command, UserId};
use manifests::Digest;

use super::people;
use crate::demo;
use crate::http::{ApiError, App, Body, Result, Staff};
use crate::node::Node;
use crate::people::directory::{self, Person};
use crate::people::{Profile, passwords, sessions, throttle};
use crate::writer::{Order, Unlogged};

type SetCookie = [(HeaderName, String); 1];

/// Says who is calling, and how one can sign in.
pub async fn read(State(node): App, staff: Result<Staff>) -> Result<Json<SessionView>> {
    let user = match staff {
        Ok(staff) => Some(staff.user),
        Err(error) if error.is_a_strangers() => None,
        Err(error) => return Err(error),
    };
    view(&node, user).await.map(Json)
}

pub async fn sign_in(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<SignIn>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let user = authenticate(&node, request.email.trim(), &request.password).await?;
    let wrong = || ApiError::unauthenticated("the email or the password is wrong");
    signed_in(&node, user.ok_or_else(wrong)?, &headers).await
}

/// Replaces the caller's password, and ends their other sign-ins.
pub async fn set_password(
    State(node): App,
    staff: Staff,
    headers: HeaderMap,
    Body(request): Body<NewPassword>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let email =
        directory::person(&node.pool, staff.user).await?.map(|it| it.email).unwrap_or_default();
    let user = authenticate(&node, &email, &request.current).await?;
    let user = user.ok_or(ApiError::invalid("/current", "that is not your password"))?;
    directory::set_password(&node.pool, user, &passwords::hash(&request.password).await).await?;
    signed_in(&node, user, &headers).await
}

/// Who has this email and this password.
async fn authenticate(node: &Node, email: &str, password: &str) -> Result<Option<UserId>> {
    throttle::take_turn(&node.pool, email).await?.map_err(ApiError::throttled)?;
    let (user, hash) = directory::credentials(&node.pool, email).await?.unzip();
    if !passwords::verify(password, hash.flatten().as_deref()).await {
        return Ok(None);
    }
    throttle::forget(&node.pool, email).await?;
    Ok(user)
}

/// Signs in to a demo as anyone.
pub async fn sign_in_to_demo(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<DemoSignIn>,
) -> Result<(SetCookie, Json<SessionView>)> {
    if !node.is_demo {
        return Err(ApiError::not_found("demo"));
    }
    if !is_for_loopback(&headers) {
        return Err(ApiError::forbidden("the demo signs people in at localhost only"));
    }
    let person = directory::person(&node.pool, request.user).await?;
    let person = person.ok_or(ApiError::not_found(format!("person {}", request.user)))?;
    signed_in(&node, person.id, &headers).await
}

pub async fn sign_out(State(node): App, headers: HeaderMap) -> Result<(StatusCode, SetCookie)> {
    let cookie = sessions::close(&node, &headers).await?;
    Ok((StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)]))
}

/// Creates the first administrator, from the link that the server printed.
pub async fn set_up(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<Setup>,
) -> Result<(SetCookie, Json<SessionView>)> {
    if !directory::is_setup_link(&node.pool, Digest::of(&request.secret)).await? {
        let detail = "this set-up link is wrong or has expired; each start prints a new one";
        return Err(ApiError::forbidden(detail));
    }
    let password_hash = Some(passwords::hash(&request.password).await);
    let profile =
        Profile { name: request.name, email: request.email, password_hash, ..Profile::default() };
    let order = Order::new(Actor::System, Command::CreateFirstAdministrator, people::admitted);
    node.writer.execute(order.with(Unlogged::Profile(profile))).await?;
    signed_in(&node, UserId(1), &headers).await
}

/// Takes up an invitation, or a link from `almanac recover`.
pub async fn join(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<Join>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let secret = Digest::of(&request.secret);
    let spent = "this invitation is wrong, used or expired; ask an administrator for a new one";
    // Before the hash, which a stranger must not be able to ask for at will.
    if !directory::is_open_invitation(&node.pool, secret).await? {
        return Err(ApiError::forbidden(spent));
    }
    let user =
        directory::join(&node.pool, secret, &passwords::hash(&request.password).await).await?;
    signed_in(&node, user.ok_or(ApiError::forbidden(spent))?, &headers).await
}

async fn signed_in(
    node: &Node,
    user: UserId,
    request: &HeaderMap,
) -> Result<(SetCookie, Json<SessionView>)> {
    let cookie = sessions::open(node, user, sessions::WITH_A_PASSWORD, request).await?;
    Ok(([(header::SET_COOKIE, cookie)], Json(view(node, Some(user)).await?)))
}

async fn view(node: &Node, user: Option<UserId>) -> Result<SessionView> {
    let state = node.writer.fresh_state().await;
    let own_view = |person: Person| -> UserView {
        people::view(Staff { user: person.id, state: state.clone() }.context(), person)
    };
    let person = match user {
        Some(user) => directory::person(&node.pool, user).await?,
        None => None,
    };
    let cast_size = if node.is_demo { demo::CAST.len() as u64 } else { 0 };
    let cast: Vec<_> = (1..=cast_size).map(UserId).collect();
    let cast = directory::people(&node.pool, &cast).await?;
    Ok(SessionView {
        user: person.map(own_view),
        needs_setup: state.users.is_empty(),
        single_sign_on: node.settings.provider.is_set(),
        demo_users: cast.into_iter().map(own_view).collect(),
    })
}

/// A hostile page can point its own name at 127.0.0.1, but it cannot change the `Host` it sends.
fn is_for_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    host.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

pub async fn check_invitation(
    State(node): App,
    Body(link): Body<InvitationLink>,
) -> Result<Json<InvitationState>> {
    let works = directory::is_open_invitation(&node.pool, Digest::of(&link.secret)).await?;
    Ok(Json(InvitationState { works }))
}
