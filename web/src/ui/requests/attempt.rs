//! Gives each write an `Idempotency-Key`, so that trying again after a lost answer repeats nothing.

use std::cell::Cell;
use std::future::poll_fn;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::pin::pin;

thread_local! {
    /// The attempt whose command is being polled. A command may be several requests deep.
    static CURRENT: Cell<Option<Attempt>> = const { Cell::new(None) };
}

/// All the tries of one form up to its next success. Within an attempt, identical requests get the
/// same key.
#[derive(Clone, Copy)]
pub(super) struct Attempt([u64; 2]);

impl Attempt {
    pub(super) fn new() -> Self {
        Self([(); 2].map(|()| js_sys::Math::random().to_bits()))
    }

    pub(super) fn current() -> Option<Self> {
        CURRENT.get()
    }

    /// Runs `command` so that every request that it sends belongs to this attempt.
    pub(super) async fn run<T>(self, command: impl Future<Output = T>) -> T {
        let mut command = pin!(command);
        poll_fn(|context| {
            let outer = CURRENT.replace(Some(self));
            let progress = command.as_mut().poll(context);
            CURRENT.set(outer);
            progress
        })
        .await
    }

    pub(super) fn key_of(self, request: impl Hash) -> String {
        let mut hasher = DefaultHasher::new();
        (self.0, request).hash(&mut hasher);
        format!("console-{:016x}", hasher.finish())
    }
}
