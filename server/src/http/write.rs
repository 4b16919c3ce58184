//! A request that leads to a command.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, OriginalUri, Request};
use axum::http::request::Parts;
use events::store::{self, Key};
use events::{Actor, Command};
use manifests::Digest;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;

use super::caller::presented_token;
use super::input::{self, Input};
use super::{ApiError, Incoming, Result, SMALL, Staff};
use crate::node::Node;
use crate::writer::{Order, Outcome, Reply};
use decisions::{Context, Refusal};

/// A large body can take hundreds of megabytes once it is parsed, so they take turns. A stop is
/// never large.
static LARGE_BODIES: Semaphore = Semaphore::const_new(2);

/// Who is writing, what they sent, and their `Idempotency-Key`. The body is read only once they
/// are known, and may be [`SMALL`]. A route that takes more asks for [`UpTo`].
pub struct Write {
    pub node: Arc<Node>,
    pub staff: Staff,
    pub body: Bytes,
    idempotency: Option<(Key, Digest)>,
    token: Option<Digest>,
    turn: Option<SemaphorePermit<'static>>,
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
        Ok(Self { node: node.clone(), staff, body: Bytes::new(), idempotency, token, turn: None })
    }

    /// Makes the `Idempotency-Key` good for the body with this digest only.
    pub fn bind(&mut self, body: Digest) {
        if let Some((_, request)) = &mut self.idempotency {
            *request = Digest::of([request.0, body.0].concat());
        }
    }

    /// The body as JSON of any shape.
    pub fn value(&self) -> Result<Value> {
        self.off_the_runtime_if_large(|| input::parse(&self.body))
    }

    pub fn json<T: Input>(&self) -> Result<T> {
        self.off_the_runtime_if_large(|| Ok(input::read(&input::parse(&self.body)?)?))
    }

    /// Reading a large body takes long enough to hold up the polls that share this thread.
    fn off_the_runtime_if_large<T>(&self, read: impl FnOnce() -> T) -> T {
        if self.turn.is_some() { block_in_place(read) } else { read() }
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

    /// Whether its `Idempotency-Key` has been answered, so that `execute` would only repeat that.
    pub async fn was_answered(&self) -> Result<bool> {
        let Some((key, _)) = &self.idempotency else { return Ok(false) };
        let mut db = self.node.pool.acquire().await?;
        Ok(!store::answers(&mut db, &[key]).await?.is_empty())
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
        UpTo::<SMALL>::from_request(request, node).await.map(|UpTo(write)| write)
    }
}

/// A [`Write`] for a route that takes a body of up to `MOST` bytes.
pub struct UpTo<const MOST: u64>(pub Write);

impl<const MOST: u64> FromRequest<Arc<Node>> for UpTo<MOST> {
    type Rejection = ApiError;

    async fn from_request(request: Request, node: &Arc<Node>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let mut write = Write::begin(&mut parts, node).await?;
        write.body = Incoming::new(body, MOST, node)?.whole().await?;
        // The turn is taken only now, so that a stalled upload holds up nobody.
        if write.body.len() as u64 > SMALL {
            write.turn = LARGE_BODIES.acquire().await.ok();
        }
        write.bind(Digest::of(&write.body));
        Ok(Self(write))
    }
}

/// An answer as the writer keeps it.
pub fn to_json(answer: &impl Serialize) -> Value {
    serde_json::to_value(answer).expect("the API's types have string keys")
}
