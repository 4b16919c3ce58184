//! The two ends of a single sign-on. A browser follows them, so a refusal is a page.

use askama::Template;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use chrono::TimeDelta;
use cookie::time::Duration;
use events::{Command, UserId};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use url::Url;

use super::claims::{Email, Identity};
use super::linking::{self, Claimant};
use super::provider::{Account, PendingSignOn};
use super::{People, Profile, sessions, staff};
use crate::http::{ApiError, Own, Params, Result, Table};
use crate::log::{Outcome, WriteRequest};
use crate::{clock, console};

pub fn routes() -> Table<People> {
    Table::default()
        .on("GET /v1/session/sso", begin, "")
        .undocumented()
        .on("GET /v1/session/sso/callback", finish, "")
        .with_its_query_untouched()
        .undocumented()
}

const PENDING_COOKIE: &str = "almanac_errand";

const NO_EMAIL: &str =
    "the provider gave no email for you; it must have one, and be asked for the scope email";
const TOO_MANY_GROUPS: &str = "you are in more groups than the provider will list, so your roles \
    could not be confirmed, and none was changed. An administrator can have the provider send only \
    the groups that are assigned to Almanac";

/// Strangers can make this node call the provider, so they queue.
static CALLERS: Semaphore = Semaphore::const_new(4);

#[derive(Deserialize, JsonSchema)]
struct Onward {
    /// The page of the console to return to.
    #[schemars(length(max = 2000))]
    next: Option<String>,
}

#[derive(Template)]
#[template(path = "refused.html")]
struct Refused {
    version: &'static str,
    status: StatusCode,
    why: String,
}

/// Sends the browser to the provider.
async fn begin(
    State(people): Own<People>,
    headers: HeaderMap,
    Params(Onward { next }): Params<Onward>,
) -> Result<Response, Refused> {
    let provider = &people.provider;
    let (url, pending) =
        call_provider(&people, |callback| provider.begin(callback, next.unwrap_or_default()))
            .await?;
    let cookie = sessions::set_cookie(
        &people,
        &headers,
        PENDING_COOKIE,
        pending.to_cookie(),
        Duration::minutes(15),
    );
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(url.as_str())).into_response())
}

/// Takes the provider's answer. Providers add parameters of their own, so none is refused.
async fn finish(
    State(people): Own<People>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Result<Response, Refused> {
    let query = query.unwrap_or_default();
    let given = |name| {
        form_urlencoded::parse(query.as_bytes()).find(|(key, _)| *key == name).map(|(_, text)| text)
    };
    let pending = sessions::cookie(&people, &headers, PENDING_COOKIE).zip(given("state"));
    let pending = pending.and_then(|(cookie, state)| PendingSignOn::answered(&cookie, &state));
    let pending =
        pending.ok_or(ApiError::forbidden("it took too long, or began in another browser"))?;
    let code = given("code").ok_or_else(|| {
        ApiError::forbidden(format!(
            "the provider answered {}",
            given("error").unwrap_or("with no code".into())
        ))
    })?;

    let own = |url: &Url| people.public_url.is_origin_of(url);
    let next = people.public_url.link(&pending.next).filter(own).map_or("/".into(), String::from);
    let provider = &people.provider;
    let account =
        call_provider(&people, |callback| provider.finish(callback, pending, code.into())).await?;
    let signed_in_as = sessions::user(&people, &headers).await.map_err(ApiError::from)?;
    let user = find_or_create(&people, account, signed_in_as).await?;
    let cookies = [
        sessions::open(&people, user, Duration::seconds(provider.lifetime_seconds), &headers)
            .await
            .map_err(ApiError::from)?,
        sessions::set_cookie(&people, &headers, PENDING_COOKIE, String::new(), Duration::ZERO),
    ];
    Ok((AppendHeaders(cookies.map(|cookie| (header::SET_COOKIE, cookie))), Redirect::to(&next))
        .into_response())
}

/// Finds or creates the person, with the roles of their groups.
async fn find_or_create(
    people: &People,
    account: Account,
    signed_in_as: Option<UserId>,
) -> Result<UserId> {
    let Account { identity, name, email, groups } = account;
    let mut user = linking::linked_to(&people.db, &identity).await?;
    let mut newcomer = None;
    if user.is_none() {
        let email = email.ok_or(ApiError::forbidden(NO_EMAIL))?;
        user = link_by_email(people, &identity, &email, signed_in_as).await?;
        newcomer = Some(Profile {
            name: name.unwrap_or_else(|| email.address.clone()),
            email: email.address,
            identity: Some(identity.to_string()),
            ..Profile::default()
        });
    }

    let state = people.writer.reader.fresh_state().await;
    let Some(groups) = groups.among(state.groups.keys()) else {
        let needs_no_group = |user: &UserId| {
            state.group_grants(*user).is_empty() && !state.permanent_grants(*user).is_empty()
        };
        return user.filter(needs_no_group).ok_or(ApiError::forbidden(TOO_MANY_GROUPS));
    };
    let lifetime = TimeDelta::seconds(people.provider.lifetime_seconds);
    let command = Command::ApplyGroups { user, groups, lifetime };
    let mut request = WriteRequest::by_the_system(command);
    if let Some(profile) = newcomer {
        request = request.with(profile);
    }
    let answer = |outcome: &Outcome| Some(staff::created_user(outcome));
    let created = people.writer.execute_and_answer(request, answer).await?.decoded().flatten();
    user.or(created).ok_or(ApiError::not_found("such person"))
}

/// Links the account to whoever has its email, if anyone has.
async fn link_by_email(
    people: &People,
    identity: &Identity,
    email: &Email,
    signed_in_as: Option<UserId>,
) -> Result<Option<UserId>> {
    let Some(candidate) = linking::candidate(&people.db, &email.address).await? else {
        return Ok(None);
    };
    let claimant = Claimant { identity, is_email_verified: email.is_verified, signed_in_as };
    let state = people.writer.reader.fresh_state().await;
    candidate
        .accepts(&claimant, &state, clock::now())
        .map_err(|why| ApiError::forbidden(why.to_string()))?;
    // The log comes first, so that no crash leaves a link that it does not show.
    let link = Command::Link { user: candidate.user };
    people.writer.execute(WriteRequest::by_the_system(link)).await?;
    if !candidate.link(&people.db, identity).await? {
        return Err(ApiError::forbidden("your account here was changed at the same moment"));
    }
    Ok(Some(candidate.user))
}

async fn call_provider<T>(
    people: &People,
    call: impl FnOnce(Url) -> anyhow::Result<T>,
) -> Result<T> {
    let callback =
        people.public_url.link("/v1/session/sso/callback").filter(|_| people.provider.is_set());
    let callback = callback.ok_or(ApiError::absent("no provider is set up"))?;
    let _turn = CALLERS.acquire().await;
    block_in_place(|| call(callback)).map_err(|error| {
        tracing::warn!("a single sign-on failed: {error:#}");
        let detail = "the provider could not be reached, or its answer was refused; the server's log says which";
        ApiError::new(StatusCode::BAD_GATEWAY, "provider", detail)
    })
}

impl From<ApiError> for Refused {
    fn from(error: ApiError) -> Self {
        Self { version: console::VERSION, status: error.status(), why: error.detail().into() }
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.status, Html(self.to_string())).into_response()
    }
}
