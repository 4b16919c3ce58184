//! The two ends of a single sign-on. A browser follows them, so a refusal is a page.

use askama::Template;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use cookie::time::Duration;
use events::{Actor, Command, UserId};
use projections::api::Invited;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use url::Url;

use super::people;
use crate::console;
use crate::http::{ApiError, App, Params, Result};
use crate::node::Node;
use crate::people::sso::{Errand, Vouched};
use crate::people::{Profile, directory, sessions};
use crate::writer::{Order, Unlogged};

const ERRAND: &str = "almanac_errand";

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
    let user = admit(&node, vouched).await?;
    let cookies = [
        sessions::open(&node, user, sessions::WITH_THE_PROVIDER, &headers)
            .await
            .map_err(ApiError::from)?,
        sessions::set_cookie(&node, &headers, ERRAND, String::new(), Duration::ZERO),
    ];
    Ok((AppendHeaders(cookies.map(|it| (header::SET_COOKIE, it))), Redirect::to(&next))
        .into_response())
}

/// Finds or creates the person, with the roles of their groups.
async fn admit(node: &Node, vouched: Vouched) -> Result<UserId> {
    let Vouched { identity, name, email, is_email_verified, groups } = vouched;
    let user =
        directory::identified(&node.pool, &identity, is_email_verified.then_some(&email)).await?;
    if user.is_none() && directory::credentials(&node.pool, &email).await?.is_some() {
        let why = if is_email_verified {
            "they sign in through another account"
        } else {
            "the provider has not verified that it is yours"
        };
        return Err(ApiError::forbidden(format!("someone here has your email, and {why}")));
    }
    let profile = Profile { name, email, identity: Some(identity), ..Profile::default() };
    let order = Order::new(Actor::System, Command::ApplyGroups { user, groups }, people::created);
    let reply = node.writer.execute(order.with(Unlogged::Profile(profile))).await?;
    let created = serde_json::from_value::<Invited>(reply.answer).ok().map(|it| it.id);
    user.or(created).ok_or(ApiError::not_found("such person"))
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
