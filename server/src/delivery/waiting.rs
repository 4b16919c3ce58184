//! What long polls and streams share.

use std::sync::Arc;

use axum::http::header::{ACCEPT_ENCODING, AUTHORIZATION, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderValue};
use decisions::Refusal;
use events::EnvironmentId;
use projections::Environment;

use super::Delivery;
use super::difference::AVAILABLE_DICTIONARY;
use crate::clock;
use crate::http::{Result, presented_token};

/// Copies the headers that an answer depends on. The originals would pin the connection's 8 kB
/// buffer for the whole wait.
pub fn detached(headers: &HeaderMap) -> HeaderMap {
    let wanted = [AUTHORIZATION, IF_NONE_MATCH, ACCEPT_ENCODING, AVAILABLE_DICTIONARY];
    let needed = headers.iter().filter(|(name, _)| wanted.contains(name));
    needed
        .filter_map(|(name, value)| {
            Some((name.clone(), HeaderValue::from_bytes(value.as_bytes()).ok()?))
        })
        .collect()
}

/// The environment as it is now, for someone who has waited, and whose token may meanwhile have ended.
pub fn environment_for(
    delivery: &Delivery,
    id: &EnvironmentId,
    headers: &HeaderMap,
) -> Result<Arc<Environment>> {
    let state = delivery.log.state();
    let is_live = |hash| state.tokens.get(&hash).is_some_and(|token| token.is_live(clock::now()));
    let environment = state
        .environments
        .get(id)
        .filter(|_| presented_token(headers).ok().flatten().is_none_or(is_live));
    Ok(environment.ok_or(Refusal::Revoked)?.clone())
}
