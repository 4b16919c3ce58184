//! Who is calling.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use decisions::{Context, Refusal, Work};
use events::access::Permission;
use events::event::Bearer;
use events::{Actor, EnvironmentId, TokenId, UserId};
use manifests::time::tzdb;
use manifests::{Digest, Id};
use projections::{Environment, State};
use serde::Deserialize;

use super::previewer::live_token;
use super::{ApiError, Common, Path, Previewer, Result, RouteState};
use crate::clock;
use crate::log::Reader;

/// A game server, a test build or a member of staff.
pub enum Caller {
    /// A known server token costs a hash and a look-up in memory, and no query.
    Server(Arc<Environment>),
    Preview(Previewer),
    Staff(Staff),
}

/// A member of staff, with the state that their request is answered from.
pub struct Staff {
    pub user: UserId,
    pub state: Arc<State>,
    /// For a request that asks for an earlier state.
    pub log: Reader,
}

/// A member of staff, and the environment in the path, which they may read.
pub struct Scope {
    pub staff: Staff,
    pub environment: Arc<Environment>,
}

/// The `{game}` and `{environment}` of a route.
#[derive(Deserialize)]
pub struct EnvironmentPath {
    game: Id,
    environment: Id,
}

impl Caller {
    /// The environment in the path, if the caller may read its snapshots.
    pub fn environment(&self, id: &EnvironmentId) -> Result<&Arc<Environment>> {
        match self {
            Self::Server(own) | Self::Preview(Previewer { environment: own, .. }) => {
                require_own(&own.id, id).map(|()| own)
            }
            Self::Staff(staff) => Ok(staff.context().environment(id, Permission::Read)?),
        }
    }
}

impl Staff {
    /// The same person, answered from another state.
    pub fn at(&self, state: Arc<State>) -> Self {
        Self { user: self.user, state, log: self.log.clone() }
    }

    pub fn context(&self) -> Context<'_> {
        let actor = Actor::User(self.user);
        Context {
            state: &self.state,
            actor,
            now: clock::now(),
            zones: tzdb::rules,
            work: Work::Whole,
        }
    }
}

impl From<EnvironmentPath> for EnvironmentId {
    fn from(path: EnvironmentPath) -> Self {
        Self { game: path.game, name: path.environment }
    }
}

impl<F: Send + Sync> FromRequestParts<RouteState<F>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &RouteState<F>) -> Result<Self> {
        state.common.caller(parts).await
    }
}

impl<F: Send + Sync> FromRequestParts<RouteState<F>> for Staff {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &RouteState<F>) -> Result<Self> {
        state.common.staff(parts).await
    }
}

impl<F: Send + Sync> FromRequestParts<RouteState<F>> for Scope {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &RouteState<F>) -> Result<Self> {
        let staff = state.common.staff(parts).await?;
        let Path(path) = Path::<EnvironmentPath>::from_request_parts(parts, &()).await?;
        let environment = staff.context().environment(&path.into(), Permission::Read)?.clone();
        Ok(Self { staff, environment })
    }
}

impl Common {
    pub async fn staff(&self, parts: &Parts) -> Result<Staff> {
        match self.caller(parts).await? {
            Caller::Staff(staff) => Ok(staff),
            Caller::Server(_) => {
                Err(ApiError::forbidden("this is for staff, not for a server token"))
            }
            Caller::Preview(_) => {
                Err(ApiError::forbidden("this is for staff, not for a preview token"))
            }
        }
    }

    async fn caller(&self, parts: &Parts) -> Result<Caller> {
        let (bearer, state) = self.identify(parts).await?;
        self.caller_as(bearer, state, parts)
    }

    /// A client token is refused here, so that it reaches only the routes that ask for an `Asker`.
    pub(super) fn caller_as(
        &self,
        bearer: Bearer,
        state: Arc<State>,
        parts: &Parts,
    ) -> Result<Caller> {
        match bearer {
            Bearer::Person(user) => {
                tracing::Span::current().record("user", tracing::field::display(user));
                let log = self.writer.reader.clone();
                self.rate_limit.check(user).map(|()| Caller::Staff(Staff { user, state, log }))
            }
            Bearer::Server(id) => (state.environments.get(&id).cloned().map(Caller::Server))
                .ok_or_else(|| ApiError::not_found(format!("environment {id}"))),
            Bearer::Preview(_) => {
                let hash = presented_token(&parts.headers)?.ok_or(Refusal::Revoked)?;
                Previewer::of(hash, state).map(Caller::Preview)
            }
            Bearer::Client(_) => Err(ApiError::forbidden(
                "a client token can only resolve a player, evaluate flags and fetch pictures",
            )),
            Bearer::Calendar(_) => Err(ApiError::forbidden("a calendar token only opens its feed")),
            Bearer::Ladders(_) => {
                Err(ApiError::forbidden("a ladders token can only post histograms and outcomes"))
            }
        }
    }

    /// Who the request's token or cookie speaks for, and the state to answer them from.
    pub async fn identify(&self, parts: &Parts) -> Result<(Bearer, Arc<State>)> {
        if let Some(hash) = presented_token(&parts.headers)? {
            return self.bearer_of(hash, parts.method.is_safe()).await;
        }
        let user = self.identities.signed_in(&parts.headers).await?;
        let user = user.ok_or_else(|| {
            ApiError::unauthenticated("sign in, or send Authorization: Bearer <token>")
        })?;
        Ok((Bearer::Person(user), self.writer.reader.fresh_state().await))
    }

    /// Who the token with this hash speaks for, and the state to answer them from.
    pub async fn bearer_of(&self, hash: Digest, is_reading: bool) -> Result<(Bearer, Arc<State>)> {
        let log = &self.writer.reader;
        let mut state = log.state();
        // An unknown token may have been issued by another node a moment ago. A command needs no
        // fresh state, since it is decided at the head of the log, and a poll must not wait for Postgres.
        if state.tokens.get(&hash).is_none_or(|token| match token.bearer {
            Bearer::Person(_) => is_reading,
            Bearer::Server(_) | Bearer::Preview(_) | Bearer::Client(_) => false,
            Bearer::Ladders(_) | Bearer::Calendar(_) => true,
        }) {
            state = log.fresh_state().await;
        }
        let token = live_token(&state, hash)?;
        self.note_use(token.id);
        Ok((token.bearer.clone(), state))
    }

    pub fn note_use(&self, token: TokenId) {
        self.identities.note_use(token);
    }
}

/// Refuses a token of the environment `own` in any other. To such a token, other games do not exist.
pub fn require_own(own: &EnvironmentId, asked: &EnvironmentId) -> Result<()> {
    if own == asked {
        Ok(())
    } else if own.game == asked.game {
        Err(ApiError::forbidden(format!("this token is for {own} only")))
    } else {
        Err(ApiError::not_found(format!("game {}", asked.game)))
    }
}

/// The hash of the bearer token, if there is an `Authorization` header.
pub fn presented_token(headers: &HeaderMap) -> Result<Option<Digest>> {
    let Some(header) = headers.get(header::AUTHORIZATION) else { return Ok(None) };
    match header.to_str().ok().and_then(|text| text.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            Ok(Some(Digest::of(token.trim())))
        }
        _ => Err(ApiError::unauthenticated("expected Authorization: Bearer <token>")),
    }
}
