//! Who is calling.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use events::access::Permission;
use events::event::Bearer;
use events::{Actor, DriveId, EnvironmentId, UserId};
use manifests::time::{rfc3339, tzdb};
use manifests::{Digest, Id};
use projections::{Environment, State};
use serde::Deserialize;

use super::{ApiError, Path, Result};
use crate::clock;
use crate::node::Node;
use crate::people::sessions;
use decisions::{Context, Refusal};

/// A game server or a member of staff.
pub enum Caller {
    /// A known server token costs a hash and a look-up in memory, and no query.
    Server(Arc<Environment>),
    Staff(Staff),
}

/// A member of staff, with the state that their request is answered from.
pub struct Staff {
    pub user: UserId,
    pub state: Arc<State>,
}

/// A member of staff, and the environment in the path, which they may read.
pub struct Scope {
    pub staff: Staff,
    pub environment: Arc<Environment>,
}

/// The holder of a ladders token, with its environment, which is the one in the path.
pub struct LadderBackend(pub Arc<Environment>);

/// The `{game}` and `{environment}` of a route.
#[derive(Deserialize)]
pub struct EnvironmentPath {
    game: Id,
    environment: Id,
}

/// The `{game}`, `{environment}` and `{id}` of a drive's route.
#[derive(Deserialize)]
pub struct DrivePath {
    game: Id,
    environment: Id,
    id: Id,
}

impl From<DrivePath> for DriveId {
    fn from(DrivePath { game, environment, id }: DrivePath) -> Self {
        Self { environment: EnvironmentId { game, name: environment }, id }
    }
}

impl Caller {
    /// The environment in the path, if the caller may read its snapshots.
    pub fn environment(&self, id: &EnvironmentId) -> Result<&Arc<Environment>> {
        match self {
            Self::Server(own) => require_own(&own.id, id).map(|()| own),
            Self::Staff(staff) => Ok(staff.context().environment(id, Permission::Read)?),
        }
    }
}

impl Staff {
    pub fn context(&self) -> Context<'_> {
        let actor = Actor::User(self.user);
        Context { state: &self.state, actor, now: clock::now(), zones: tzdb::rules }
    }
}

impl From<EnvironmentPath> for EnvironmentId {
    fn from(path: EnvironmentPath) -> Self {
        Self { game: path.game, name: path.environment }
    }
}

impl FromRequestParts<Arc<Node>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let (bearer, state) = identify(parts, node).await?;
        match bearer {
            Bearer::Person(user) => {
                tracing::Span::current().record("user", tracing::field::display(user));
                node.traffic.admit(user).map(|()| Self::Staff(Staff { user, state }))
            }
            Bearer::Server(id) => (state.environments.get(&id).cloned().map(Self::Server))
                .ok_or_else(|| ApiError::not_found(format!("environment {id}"))),
            Bearer::Calendar(_) => Err(ApiError::forbidden("a calendar token only opens its feed")),
            Bearer::Ladders(_) => {
                Err(ApiError::forbidden("a ladders token can only post histograms"))
            }
        }
    }
}

impl FromRequestParts<Arc<Node>> for Staff {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        match Caller::from_request_parts(parts, node).await? {
            Caller::Staff(staff) => Ok(staff),
            Caller::Server(_) => {
                Err(ApiError::forbidden("this is for staff, not for a server token"))
            }
        }
    }
}

impl FromRequestParts<Arc<Node>> for Scope {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let staff = Staff::from_request_parts(parts, node).await?;
        let Path(path) = Path::<EnvironmentPath>::from_request_parts(parts, node).await?;
        let environment = staff.context().environment(&path.into(), Permission::Read)?.clone();
        Ok(Self { staff, environment })
    }
}

impl FromRequestParts<Arc<Node>> for LadderBackend {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let (Bearer::Ladders(own), state) = identify(parts, node).await? else {
            return Err(ApiError::forbidden("this needs a token with the scope \"ladders\""));
        };
        let Path(path) = Path::<EnvironmentPath>::from_request_parts(parts, node).await?;
        require_own(&own, &path.into())?;
        let environment = state.environments.get(&own).cloned();
        environment.map(Self).ok_or_else(|| ApiError::not_found(format!("environment {own}")))
    }
}

/// Who the token or the cookie speaks for, and the state to answer them from.
async fn identify(parts: &Parts, node: &Node) -> Result<(Bearer, Arc<State>)> {
    if let Some(hash) = presented_token(&parts.headers)? {
        return bearer_of(hash, node, parts.method.is_safe()).await;
    }
    let user = sessions::user(node, &parts.headers).await?;
    let user = user.ok_or_else(|| {
        ApiError::unauthenticated("sign in, or send Authorization: Bearer <token>")
    })?;
    Ok((Bearer::Person(user), node.writer.fresh_state().await))
}

/// Who the token with this hash speaks for, and the state to answer them from.
pub async fn bearer_of(
    hash: Digest,
    node: &Node,
    is_reading: bool,
) -> Result<(Bearer, Arc<State>)> {
    let mut state = node.writer.state();
    // Another node may have issued it a moment ago. A command is decided at the head of the log
    // anyway, and a poll must not wait for Postgres.
    if state.tokens.get(&hash).is_none_or(|token| match token.bearer {
        Bearer::Person(_) => is_reading,
        Bearer::Server(_) => false,
        Bearer::Ladders(_) | Bearer::Calendar(_) => true,
    }) {
        state = node.writer.fresh_state().await;
    }
    let token = state.tokens.get(&hash).ok_or(Refusal::Revoked)?;
    if let Some(expiry) = token.expires_at.filter(|at| *at <= clock::now()) {
        let detail = format!("this token expired at {}; issue another", rfc3339(expiry));
        return Err(ApiError::unauthenticated(detail));
    }
    node.token_uses.note(token.id);
    Ok((token.bearer.clone(), state))
}

/// To an environment's token, other games do not exist.
fn require_own(own: &EnvironmentId, asked: &EnvironmentId) -> Result<()> {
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
