//! A request that leads to a command.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, OriginalUri, Request};
use axum::http::request::Parts;
use events::store::Key;
use events::{Actor, Command};
use manifests::Digest;
use serde::Serialize;
use serde_json::Value;

use super::caller::presented_token;
use super::input::{self, Input};
use super::{ApiError, Incoming, Result, Staff};
use crate::decisions::{Context, Refusal};
use crate::node::Node;
use crate::writer::{Order, Outcome, Reply};

/// Who is writing, what they sent, and their `Idempotency-Key`. The body is read only once they
/// are known.
pub struct Write {
    pub node: Arc<Node>,
    pub staff: Staff,
    pub body: Bytes,
    idempotency: Option<(Key, Digest)>,
    token: Option<Digest>,
}

impl Write {
    /// With no body yet, for a route that reads its own and then calls `bind`.
    pub async fn begin(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let staff = Staff::from_request_parts(parts, node).await?;
        let token = presented_token(&parts.headers)?;
        let key = parts.headers.get("idempotency-key").map(|key| {
            let key = key.to_str().ok().filter(|key| (1..=255).contains(&key.len()));
            let message = "Idempotency-Key must be 1 to 255 printable ASCII characters";
            key.map(str::to_owned).ok_or_else(|| ApiError::invalid("", message))
        });
        let uri = parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |uri| &uri.0);
        let target = Digest::of(format!("{} {uri}", parts.method));
        let idempotency =
            key.transpose()?.map(|key| (Key { actor: Actor::User(staff.user), key }, target));
        Ok(Self { node: node.clone(), staff, body: Bytes::new(), idempotency, token })
    }

    /// Makes the `Idempotency-Key` good for the body with this digest only.
    pub fn bind(&mut self, body: Digest) {
        if let Some((_, request)) = &mut self.idempotency {
            *request = Digest::of([request.0, body.0].concat());
        }
    }

    /// The body as JSON of any shape.
    pub fn value(&self) -> Result<Value> {
        input::parse(&self.body)
    }

    pub fn json<T: Input>(&self) -> Result<T> {
        Ok(input::read(&self.value()?)?)
    }

    /// Turns the caller away before their body is judged. It is a courtesy and not the rule: the
    /// decision checks again, at the head of the log.
    pub async fn admit(
        &mut self,
        check: impl Fn(Context) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        if check(self.staff.context()).is_ok() {
            return Ok(());
        }
        self.staff.state = self.node.writer.fresh_state().await;
        check(self.staff.context())
    }

    pub fn order(&self, command: Command, answer: fn(&Outcome) -> Value) -> Order {
        let order = Order::new(Actor::User(self.staff.user), command, answer);
        Order { idempotency: self.idempotency.clone(), token: self.token, ..order }
    }

    pub async fn execute(&self, command: Command, answer: fn(&Outcome) -> Value) -> Result<Reply> {
        Ok(self.node.writer.execute(self.order(command, answer)).await?)
    }
}

impl FromRequest<Arc<Node>> for Write {
    type Rejection = ApiError;

    async fn from_request(request: Request, node: &Arc<Node>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let mut write = Self::begin(&mut parts, node).await?;
        write.body = Incoming::new(body, imports::limits::BYTES as u64, node)?.whole().await?;
        write.bind(Digest::of(&write.body));
        Ok(write)
    }
}

/// An answer as the writer keeps it.
pub fn to_json(answer: &impl Serialize) -> Value {
    serde_json::to_value(answer).expect("the API's types have string keys")
}
