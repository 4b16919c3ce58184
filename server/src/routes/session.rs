//! The ways into the console. None of them needs a token.

use std::net::IpAddr;

use axum::Json;
use axum::extract::State;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use events::{Actor, Command, UserId};
use manifests::Digest;
use projections::api::{DemoSignIn, Join, SessionView, Setup, SignIn, UserView};

use super::people;
use crate::demo;
use crate::http::{ApiError, App, Body, Result, Staff};
use crate::node::Node;
use crate::people::directory::{self, Person};
use crate::people::{Profile, passwords, sessions};
use crate::writer::Order;

type SetCookie = [(HeaderName, String); 1];

/// Says who is calling, and how one can sign in.
pub async fn read(State(node): App, staff: Result<Staff>) -> Result<Json<SessionView>> {
    view(&node, staff.ok().map(|staff| staff.user)).await.map(Json)
}

pub async fn sign_in(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<SignIn>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let (user, hash) = directory::credentials(&node.pool, request.email.trim()).await?.unzip();
    let is_right = passwords::verify(&request.password, hash.as_deref()).await;
    let wrong = || ApiError::unauthenticated("the email or the password is wrong");
    signed_in(&node, user.filter(|_| is_right).ok_or_else(wrong)?, &headers).await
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
    let cookie = sessions::close(&node.pool, &headers).await?;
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
        Profile { name: request.name, email: request.email, password_hash, invitation: None };
    let order = Order::new(Actor::System, Command::CreateFirstAdministrator, people::created);
    node.writer.execute(Order { profile: Some(profile), ..order }).await?;
    signed_in(&node, UserId(1), &headers).await
}

/// Takes up an invitation.
pub async fn join(
    State(node): App,
    headers: HeaderMap,
    Body(request): Body<Join>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let password_hash = passwords::hash(&request.password).await;
    let user = directory::join(&node.pool, Digest::of(&request.secret), &password_hash).await?;
    let spent = "this invitation is wrong, used or expired; ask an administrator for a new one";
    signed_in(&node, user.ok_or(ApiError::forbidden(spent))?, &headers).await
}

async fn signed_in(
    node: &Node,
    user: UserId,
    request: &HeaderMap,
) -> Result<(SetCookie, Json<SessionView>)> {
    let cookie = sessions::open(&node.pool, user, request).await?;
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
    let cast = if node.is_demo { demo::CAST.len() as i64 } else { 0 };
    let cast = directory::people(&node.pool, UserId(1), cast).await?;
    Ok(SessionView {
        user: person.map(own_view),
        needs_setup: state.users.is_empty(),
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
