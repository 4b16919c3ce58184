//! The two ends of a single sign-on. A browser follows them, so a refusal is a page.

use api::Invited;
use askama::Template;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use chrono::TimeDelta;
use cookie::time::Duration;
use events::{Actor, Command, UserId};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use url::Url;

use super::people;
use crate::clock;
use crate::console;
use crate::http::{ApiError, App, Params, Result};
use crate::node::Node;
use crate::people::claims::{Email, Identity};
use crate::people::linking::{self, Claimant};
use crate::people::sso::{Errand, Vouched};
use crate::people::{Profile, sessions};
use crate::writer::{Order, Unlogged};

const ERRAND: &str = "almanac_errand";

const NO_EMAIL: &str =
    "the provider gave no email for you; it must have one, and be asked for the scope email";
const TOO_MANY_GROUPS: &str = "you are in more groups than the provider will list, so your roles \
    could not be confirmed, and none was changed. An administrator can have the provider send only \
    the groups that are assigned to Almanac";

/// Strangers can make this node call the provider, so they queue.
static CALLERS: Semaphore = Semaphore::const_new(4);

#[derive(Deserialize, JsonSchema)]
pub struct Onward {
    /// The page of the console to return to.
    #[schemars(length(max = 2000))]
    next: Option<String>,
}

#[derive(Template)]
#[template(path = "refused.html")]
pub struct Refused {
    version: &'static str,
    status: StatusCode,
    why: String,
}

/// Sends the browser to the provider.
pub async fn begin(
    State(node): App,
    headers: HeaderMap,
    Params(Onward { next }): Params<Onward>,
) -> Result<Response, Refused> {
    let provider = &node.settings.provider;
    let (url, errand) =
        ask(&node, |callback| provider.begin(callback, next.unwrap_or_default())).await?;
    let cookie =
        sessions::set_cookie(&node, &headers, ERRAND, errand.to_cookie(), Duration::minutes(15));
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(url.as_str())).into_response())
}

/// Takes the provider's answer. Providers add parameters of their own, so none is refused.
pub async fn finish(
    State(node): App,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Result<Response, Refused> {
    let query = query.unwrap_or_default();
    let given =
        |name| form_urlencoded::parse(query.as_bytes()).find(|it| it.0 == name).map(|it| it.1);
    let errand = sessions::cookie(&node, &headers, ERRAND).zip(given("state"));
    let errand = errand.and_then(|(cookie, state)| Errand::answered(&cookie, &state));
    let errand =
        errand.ok_or(ApiError::forbidden("it took too long, or began in another browser"))?;
    let code = given("code").ok_or_else(|| {
        ApiError::forbidden(format!(
            "the provider answered {}",
            given("error").unwrap_or("with no code".into())
        ))
    })?;

    let own = |url: &Url| Some(url.origin()) == node.settings.public_url.as_ref().map(Url::origin);
    let next = node.settings.link(&errand.next).filter(own).map_or("/".into(), String::from);
    let provider = &node.settings.provider;
    let vouched = ask(&node, |callback| provider.finish(callback, errand, code.into())).await?;
    let signed_in_as = sessions::user(&node, &headers).await.map_err(ApiError::from)?;
    let user = admit(&node, vouched, signed_in_as).await?;
    let cookies = [
        sessions::open(&node, user, Duration::seconds(provider.lifetime_seconds), &headers)
            .await
            .map_err(ApiError::from)?,
        sessions::set_cookie(&node, &headers, ERRAND, String::new(), Duration::ZERO),
    ];
    Ok((AppendHeaders(cookies.map(|it| (header::SET_COOKIE, it))), Redirect::to(&next))
        .into_response())
}

/// Finds or creates the person, with the roles of their groups.
async fn admit(node: &Node, vouched: Vouched, signed_in_as: Option<UserId>) -> Result<UserId> {
    let Vouched { identity, name, email, groups } = vouched;
    let mut user = linking::linked_to(&node.pool, &identity).await?;
    let mut newcomer = None;
    if user.is_none() {
        let email = email.ok_or(ApiError::forbidden(NO_EMAIL))?;
        user = link_by_email(node, &identity, &email, signed_in_as).await?;
        newcomer = Some(Profile {
            name: name.unwrap_or_else(|| email.address.clone()),
            email: email.address,
            identity: Some(identity.to_string()),
            ..Profile::default()
        });
    }

    let state = node.writer.fresh_state().await;
    let Some(groups) = groups.among(state.groups.keys()) else {
        let needs_no_group = |user: &UserId| {
            state.group_grants(*user).is_empty() && !state.permanent_grants(*user).is_empty()
        };
        return user.filter(needs_no_group).ok_or(ApiError::forbidden(TOO_MANY_GROUPS));
    };
    let lifetime = TimeDelta::seconds(node.settings.provider.lifetime_seconds);
    let command = Command::ApplyGroups { user, groups, lifetime };
    let mut order = Order::new(Actor::System, command, people::admitted);
    if let Some(profile) = newcomer {
        order = order.with(Unlogged::Profile(profile));
    }
    let reply = node.writer.execute(order).await?;
    let created = serde_json::from_value::<Invited>(reply.answer).ok().map(|invited| invited.id);
    user.or(created).ok_or(ApiError::not_found("such person"))
}

/// Links the account to whoever has its email, if anyone has.
async fn link_by_email(
    node: &Node,
    identity: &Identity,
    email: &Email,
    signed_in_as: Option<UserId>,
) -> Result<Option<UserId>> {
    let Some(candidate) = linking::candidate(&node.pool, &email.address).await? else {
        return Ok(None);
    };
    let claimant = Claimant { identity, is_email_verified: email.is_verified, signed_in_as };
    let state = node.writer.fresh_state().await;
    candidate
        .admit(&claimant, &state, clock::now())
        .map_err(|why| ApiError::forbidden(why.to_string()))?;
    // The log comes first, so that no crash leaves a link that it does not show.
    let link = Command::Link { user: candidate.user };
    node.writer.execute(Order::new(Actor::System, link, |_| Value::Null)).await?;
    if !candidate.link(&node.pool, identity).await? {
        return Err(ApiError::forbidden("your account here was changed at the same moment"));
    }
    Ok(Some(candidate.user))
}

async fn ask<T>(node: &Node, question: impl FnOnce(Url) -> anyhow::Result<T>) -> Result<T> {
    let callback =
        node.settings.link("/v1/session/sso/callback").filter(|_| node.settings.provider.is_set());
    let callback = callback.ok_or(ApiError::absent("no provider is set up"))?;
    let _turn = CALLERS.acquire().await;
    block_in_place(|| question(callback)).map_err(|error| {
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
