//! What the writer is asked, and what it answers.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use decisions::Context;
use events::store::Key;
use events::{Actor, Command, Event, Recorded};
use manifests::Digest;
use projections::State;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::ser::{Error, Serialize, Serializer};
use serde_json::Value;

type Attachment = Arc<dyn Any + Send + Sync>;

/// A command, with who asks for it and all that must commit beside its events.
pub struct WriteRequest {
    pub actor: Actor,
    pub command: Command,
    /// The `Idempotency-Key`, and the digest of the HTTP request that carried it.
    pub idempotency: Option<(Key, Digest)>,
    /// The hash of the token that the command came with, which another node may just have revoked.
    pub token: Option<Digest>,
    pub attachment: Option<Attachment>,
}

impl WriteRequest {
    pub fn new(actor: Actor, command: Command) -> Self {
        Self { actor, command, idempotency: None, token: None, attachment: None }
    }

    pub fn by_the_system(command: Command) -> Self {
        Self::new(Actor::System, command)
    }

    /// Adds what the log must not hold, for [`SideRows`](super::SideRows) to store.
    #[must_use]
    pub fn with(self, attachment: impl Any + Send + Sync) -> Self {
        Self { attachment: Some(Arc::new(attachment)), ..self }
    }
}

/// What a command did, before it is committed.
pub struct Outcome<'a> {
    /// What the command was decided on.
    pub before: Context<'a>,
    pub after: &'a State,
    pub events: &'a [Recorded],
    pub(super) attachment: Option<&'a Attachment>,
}

impl Outcome<'_> {
    pub fn first_event(&self) -> Option<&Event> {
        self.events.first().map(|recorded| &recorded.event)
    }

    /// What [`WriteRequest::with`] added, if it is a `T`.
    pub fn attachment<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.attachment?.clone().downcast().ok()
    }
}

/// The answer to a command. As JSON, and in the API's documents, it is simply an `A`.
#[derive(Debug)]
pub enum Reply<A> {
    First(A),
    /// The stored answer to an earlier request with the same key. It stays JSON, since an earlier
    /// version of Almanac may have stored it.
    Repeated(Value),
}

impl<A> Reply<A> {
    /// Adds what must not be stored, and so is shown only once, such as a new secret.
    #[must_use]
    pub fn with_once(mut self, add: impl FnOnce(&mut A)) -> Self {
        if let Self::First(answer) = &mut self {
            add(answer);
        }
        self
    }

    /// Turns a first answer into another type with the same JSON.
    pub fn map<B>(self, convert: impl FnOnce(A) -> B) -> Reply<B> {
        match self {
            Self::First(answer) => Reply::First(convert(answer)),
            Self::Repeated(stored) => Reply::Repeated(stored),
        }
    }

    /// The answer itself, for a small type that every version has stored alike.
    pub fn decoded(self) -> Option<A>
    where
        A: serde::de::DeserializeOwned,
    {
        match self {
            Self::First(answer) => Some(answer),
            Self::Repeated(stored) => serde_json::from_value(stored).ok(),
        }
    }
}

impl<A: Serialize> Serialize for Reply<A> {
    /// A first answer goes through `Value` too, which sorts its keys, so that a repeat has the same bytes.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::First(answer) => {
                serde_json::to_value(answer).map_err(S::Error::custom)?.serialize(serializer)
            }
            Self::Repeated(stored) => stored.serialize(serializer),
        }
    }
}

impl<A: JsonSchema> JsonSchema for Reply<A> {
    fn schema_name() -> Cow<'static, str> {
        A::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        A::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        A::json_schema(generator)
    }
}
