//! A request that leads to a command.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, OriginalUri, Request};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use decisions::{Context, Refusal};
use events::store::{self, Answered, Key};
use events::{Actor, Command};
use manifests::Digest;
use projections::State;
use serde::Serialize;
use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;

use super::caller::presented_token;
use super::input::{self, Input};
use super::{ApiError, Common, Incoming, Result, RouteState, SMALL, Staff};
use crate::log::{Failure, Outcome, Reply, WriteRequest};

/// A large body can take hundreds of megabytes once it is parsed, so such bodies take turns. A stop
/// is never large.
static LARGE_BODIES: Semaphore = Semaphore::const_new(2);

/// A command has been committed by the time that its answer is stored, so its caller waits no longer for that.
const LONGEST_KEEPING: Duration = Duration::from_secs(2);

/// Who is writing, what they sent, and their `Idempotency-Key`. The body is read only once the
/// caller is known, and may be [`SMALL`]. A route that takes more asks for [`UpTo`] or [`Streamed`].
pub struct Write {
    pub staff: Staff,
    pub body: Bytes,
    /// Whether the request has `Prefer: return=minimal` (RFC 7240).
    pub prefers_minimal: bool,
    common: Arc<Common>,
    /// The key, and the digest of the method, the address and the body that it is good for.
    idempotency: Option<(Key, Digest)>,
    token: Option<Digest>,
    /// A permit of `LARGE_BODIES`, which a large body holds until the request is answered.
    turn: Option<SemaphorePermit<'static>>,
}

/// A [`Write`] for a route that takes a body of up to `MOST` bytes.
pub struct UpTo<const MOST: u64>(pub Write);

/// A [`Write`] whose body is too large for memory, and has not been read.
pub struct Streamed(pub Write, pub Body);

impl Write {
    async fn without_its_body(parts: &Parts, common: &Arc<Common>) -> Result<Self> {
        let staff = common.staff(parts).await?;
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
        let common = common.clone();
        let prefers_minimal = prefers_minimal(&parts.headers);
        Ok(Self {
            staff,
            body: Bytes::new(),
            prefers_minimal,
            common,
            idempotency,
            token,
            turn: None,
        })
    }

    /// Makes the `Idempotency-Key` good only for the body with this digest.
    fn bind_key_to(&mut self, body: Digest) {
        if let Some((_, request)) = &mut self.idempotency {
            *request = Digest::of([request.0, body.0].concat());
        }
    }

    /// Copies a [`Streamed`] body of up to `most` bytes to a temporary file, and gives its hash.
    pub async fn spool(&mut self, body: Body, most: u64) -> Result<(std::fs::File, Digest)> {
        let incoming = Incoming::new(body, most, self.common.idle_timeout)?;
        let (file, hash) = super::files::spool(incoming).await?;
        self.bind_key_to(hash);
        Ok((file, hash))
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

    /// Turns the caller away before their body is validated. This is a courtesy and not the rule:
    /// the decision checks again, at the head of the log.
    pub async fn authorise(
        &mut self,
        check: impl Fn(Context) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        if check(self.staff.context()).is_ok() {
            return Ok(());
        }
        self.catch_up().await;
        check(self.staff.context())
    }

    /// Brings `staff.state` up to all that any node has acknowledged.
    pub async fn catch_up(&mut self) {
        self.staff.state = self.common.writer.reader.fresh_state().await;
    }

    /// This node's state now, which includes any command that has been executed here.
    pub fn latest_state(&self) -> Arc<State> {
        self.common.writer.reader.state()
    }

    pub fn db(&self) -> &PgPool {
        &self.common.db
    }

    /// Whether the `Idempotency-Key` has been answered, so that executing would only repeat that.
    pub async fn was_answered(&self) -> Result<bool> {
        let Some((key, _)) = &self.idempotency else { return Ok(false) };
        let mut db = self.common.db.acquire().await?;
        Ok(!store::answers(&mut db, &[key]).await?.is_empty())
    }

    /// Stores `answer` for the `Idempotency-Key`, in place of what the writer stored. If that fails,
    /// a repeat finds the writer's.
    pub async fn keep_answer(&self, answer: &impl Serialize) {
        let Some((key, request)) = self.idempotency.clone() else { return };
        let answer = block_in_place(|| serde_json::to_string(answer))
            .expect("the API's types have string keys");
        let answers = [(key, Answered { request, answer })].into();
        let keep =
            async { store::keep_answers(&mut *self.common.db.acquire().await?, &answers).await };
        if !matches!(tokio::time::timeout(LONGEST_KEEPING, keep).await, Ok(Ok(()))) {
            tracing::debug!("could not store a whole answer");
        }
    }

    /// Returns once the command's events are durable.
    pub async fn execute(&self, command: Command) -> Result<(), Failure> {
        self.common.writer.execute(self.request(command)).await
    }

    /// The same, with the answer that `answer` makes of what the command did.
    pub async fn execute_and_answer<A: Serialize + Send + 'static>(
        &self,
        command: Command,
        answer: impl Fn(&Outcome) -> Option<A> + Send + Sync + 'static,
    ) -> Result<Reply<A>, Failure> {
        self.common.writer.execute_and_answer(self.request(command), answer).await
    }

    /// The same, with an attachment that the log must not hold. See [`WriteRequest::with`].
    pub async fn execute_with<A: Serialize + Send + 'static>(
        &self,
        command: Command,
        attachment: impl Send + Sync + 'static,
        answer: impl Fn(&Outcome) -> Option<A> + Send + Sync + 'static,
    ) -> Result<Reply<A>, Failure> {
        self.common.writer.execute_and_answer(self.request(command).with(attachment), answer).await
    }

    fn request(&self, command: Command) -> WriteRequest {
        let request = WriteRequest::new(Actor::User(self.staff.user), command);
        WriteRequest { idempotency: self.idempotency.clone(), token: self.token, ..request }
    }

    async fn read(request: Request, most: u64, common: &Arc<Common>) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let mut write = Self::without_its_body(&parts, common).await?;
        write.body = Incoming::new(body, most, common.idle_timeout)?.whole().await?;
        // The turn is taken only now, so that a stalled upload holds up nobody.
        if write.body.len() as u64 > SMALL {
            write.turn = LARGE_BODIES.acquire().await.ok();
        }
        write.bind_key_to(Digest::of(&write.body));
        Ok(write)
    }
}

fn prefers_minimal(headers: &HeaderMap) -> bool {
    let lists = headers.get_all("prefer").into_iter().filter_map(|list| list.to_str().ok());
    let mut preferences = lists.flat_map(|list| list.split([',', ';']));
    preferences
        .any(|preference| preference.replace([' ', '"'], "").eq_ignore_ascii_case("return=minimal"))
}

impl<F: Send + Sync> FromRequest<RouteState<F>> for Write {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &RouteState<F>) -> Result<Self> {
        Self::read(request, SMALL, &state.common).await
    }
}

impl<F: Send + Sync, const MOST: u64> FromRequest<RouteState<F>> for UpTo<MOST> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &RouteState<F>) -> Result<Self> {
        Write::read(request, MOST, &state.common).await.map(Self)
    }
}

impl<F: Send + Sync> FromRequest<RouteState<F>> for Streamed {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &RouteState<F>) -> Result<Self> {
        let (parts, body) = request.into_parts();
        Ok(Self(Write::without_its_body(&parts, &state.common).await?, body))
    }
}
