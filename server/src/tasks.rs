//! Describes a background task. Features list theirs, and `app::driver` runs them all.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub struct Task {
    /// The name that logs, metrics and `/readyz` show.
    pub name: &'static str,
    pub importance: Importance,
    /// The pause between two runs. Without one, the task is over when a run returns.
    pub period: Option<Duration>,
    pub run: Box<dyn Fn() -> BoxFuture<'static, anyhow::Result<()>> + Send>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Importance {
    /// Without the task, what the node serves goes stale, so traffic should go to another node.
    Vital,
    /// The task's fault would be the same on every node, and must not take delivery from all of them.
    Secondary,
}

impl Task {
    /// A task that waits for its own wake-ups, or has one job to do. Each run gets a clone of `context`.
    pub fn new<C, F>(name: &'static str, context: &C, run: fn(C) -> F) -> Self
    where
        C: Clone + Send + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        let context = context.clone();
        let run = Box::new(move || run(context.clone()).map(Ok).boxed());
        Self { name, importance: Importance::Secondary, period: None, run }
    }

    /// A task that runs at the start, and again `period` after each run, whether that failed or not.
    pub fn periodic<C, F, E>(
        name: &'static str,
        period: Duration,
        context: &C,
        run: fn(C) -> F,
    ) -> Self
    where
        C: Clone + Send + 'static,
        F: Future<Output = Result<(), E>> + Send + 'static,
        anyhow::Error: From<E>,
    {
        let context = context.clone();
        let run = Box::new(move || run(context.clone()).map(|outcome| Ok(outcome?)).boxed());
        Self { name, importance: Importance::Secondary, period: Some(period), run }
    }

    #[must_use]
    pub fn vital(self) -> Self {
        Self { importance: Importance::Vital, ..self }
    }
}
