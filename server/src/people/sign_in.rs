//! The ways into the console, and the change of a password.

use std::net::IpAddr;

use api::{
    DemoSignIn, InvitationLink, InvitationState, Join, NewPassword, SessionView, Setup, SignIn,
    UserView,
};
use axum::Json;
use axum::extract::State;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};
use events::{Command, UserId};
use manifests::Digest;

use super::directory::{self, Person};
use super::{People, Profile, passwords, sessions, staff, throttle};
use crate::http::{ApiError, Body, NoContent, Own, Result, Staff, Table};
use crate::log::WriteRequest;

pub fn routes() -> Table<People> {
    Table::default()
        .on("GET /v1/session", read, "Who is calling, and how one can sign in")
        .on("POST /v1/session", sign_in, "Signs in with a password")
        .on("DELETE /v1/session", sign_out, "Signs out")
        .on("POST /v1/session/demo", sign_in_to_demo, "Signs in to a demo as anyone")
        .on("PUT /v1/session/password", set_password, "Replaces your password")
        .on("POST /v1/setup", set_up, "Creates the first administrator")
        .on("POST /v1/join", join, "Takes up an invitation or a recovery link")
        .on(
            "POST /v1/join/check",
            check_invitation,
            "Whether an invitation or a recovery link works",
        )
}

type SetCookie = [(HeaderName, String); 1];

/// Says who is calling, and how one can sign in.
async fn read(State(people): Own<People>, staff: Result<Staff>) -> Result<Json<SessionView>> {
    let user = match staff {
        Ok(staff) => Some(staff.user),
        Err(error) if error.is_a_strangers() => None,
        Err(error) => return Err(error),
    };
    view(&people, user).await.map(Json)
}

async fn sign_in(
    State(people): Own<People>,
    headers: HeaderMap,
    Body(request): Body<SignIn>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let user = authenticate(&people, request.email.trim(), &request.password).await?;
    let wrong = || ApiError::unauthenticated("the email or the password is wrong");
    signed_in(&people, user.ok_or_else(wrong)?, &headers).await
}

/// Replaces the caller's password, and ends their other sign-ins.
async fn set_password(
    State(people): Own<People>,
    staff: Staff,
    headers: HeaderMap,
    Body(request): Body<NewPassword>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let email = directory::person(&people.db, staff.user)
        .await?
        .map(|person| person.email)
        .unwrap_or_default();
    let user = authenticate(&people, &email, &request.current).await?;
    let user = user.ok_or(ApiError::invalid("/current", "that is not your password"))?;
    directory::set_password(&people.db, user, &passwords::hash(&request.password).await).await?;
    signed_in(&people, user, &headers).await
}

/// Who has this email and this password.
async fn authenticate(people: &People, email: &str, password: &str) -> Result<Option<UserId>> {
    throttle::take_turn(&people.db, email).await?.map_err(ApiError::throttled)?;
    let (user, hash) = directory::credentials(&people.db, email).await?.unzip();
    if !passwords::verify(password, hash.flatten().as_deref()).await {
        return Ok(None);
    }
    throttle::forget(&people.db, email).await?;
    Ok(user)
}

/// Signs in to a demo as anyone.
async fn sign_in_to_demo(
    State(people): Own<People>,
    headers: HeaderMap,
    Body(request): Body<DemoSignIn>,
) -> Result<(SetCookie, Json<SessionView>)> {
    if people.demo_users.is_empty() {
        return Err(ApiError::not_found("demo"));
    }
    if !is_for_loopback(&headers) {
        return Err(ApiError::forbidden("the demo signs people in at localhost only"));
    }
    let person = directory::person(&people.db, request.user).await?;
    let person = person.ok_or(ApiError::not_found(format!("person {}", request.user)))?;
    signed_in(&people, person.id, &headers).await
}

async fn sign_out(
    State(people): Own<People>,
    headers: HeaderMap,
) -> Result<(SetCookie, NoContent)> {
    let cookie = sessions::close(&people, &headers).await?;
    Ok(([(header::SET_COOKIE, cookie)], NoContent))
}

/// Creates the first administrator, from the link that the server printed.
async fn set_up(
    State(people): Own<People>,
    headers: HeaderMap,
    Body(request): Body<Setup>,
) -> Result<(SetCookie, Json<SessionView>)> {
    if !directory::is_setup_link(&people.db, Digest::of(&request.secret)).await? {
        let detail = "this set-up link is wrong or has expired; each start prints a new one";
        return Err(ApiError::forbidden(detail));
    }
    let password_hash = Some(passwords::hash(&request.password).await);
    let profile =
        Profile { name: request.name, email: request.email, password_hash, ..Profile::default() };
    let request = WriteRequest::by_the_system(Command::CreateFirstAdministrator);
    people.writer.execute(request.with(profile)).await?;
    signed_in(&people, UserId(1), &headers).await
}

/// Takes up an invitation, or a link from `almanac recover`.
async fn join(
    State(people): Own<People>,
    headers: HeaderMap,
    Body(request): Body<Join>,
) -> Result<(SetCookie, Json<SessionView>)> {
    let secret = Digest::of(&request.secret);
    let spent = "this invitation is wrong, used or expired; ask an administrator for a new one";
    // The link is checked before the password is hashed, which is too costly for a stranger to ask
    // for at will.
    if !directory::is_open_invitation(&people.db, secret).await? {
        return Err(ApiError::forbidden(spent));
    }
    let user =
        directory::join(&people.db, secret, &passwords::hash(&request.password).await).await?;
    signed_in(&people, user.ok_or(ApiError::forbidden(spent))?, &headers).await
}

async fn signed_in(
    people: &People,
    user: UserId,
    request: &HeaderMap,
) -> Result<(SetCookie, Json<SessionView>)> {
    let cookie = sessions::open(people, user, sessions::WITH_A_PASSWORD, request).await?;
    Ok(([(header::SET_COOKIE, cookie)], Json(view(people, Some(user)).await?)))
}

async fn view(people: &People, user: Option<UserId>) -> Result<SessionView> {
    let state = people.writer.reader.fresh_state().await;
    let own_view = |person: Person| -> UserView {
        let log = people.writer.reader.clone();
        staff::view(Staff { user: person.id, state: state.clone(), log }.context(), person)
    };
    let person = match user {
        Some(user) => directory::person(&people.db, user).await?,
        None => None,
    };
    let cast = directory::people(&people.db, &people.demo_users).await?;
    Ok(SessionView {
        user: person.map(own_view),
        needs_setup: state.users.is_empty(),
        single_sign_on: people.provider.is_set(),
        demo_users: cast.into_iter().map(own_view).collect(),
    })
}

/// A hostile page can point its own name at 127.0.0.1, but it cannot change the `Host` it sends.
fn is_for_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    })
}

async fn check_invitation(
    State(people): Own<People>,
    Body(link): Body<InvitationLink>,
) -> Result<Json<InvitationState>> {
    let works = directory::is_open_invitation(&people.db, Digest::of(&link.secret)).await?;
    Ok(Json(InvitationState { works }))
}
