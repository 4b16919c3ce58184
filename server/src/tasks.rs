//! Runs a node's background tasks. One that panics is started again, and the node says so.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;

const PAUSE_AFTER_A_PANIC: Duration = Duration::from_secs(1);

/// How long a task must run after a panic before it is trusted again.
const PROBATION: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
pub enum Importance {
    /// Without it, what the node serves goes stale, so traffic should go to another.
    Vital,
    /// Its fault would be the same on every node, and must not take delivery away from all of them.
    Secondary,
}

#[derive(Clone, Default)]
pub struct Tasks(Arc<Mutex<BTreeMap<&'static str, Status>>>);

struct Status {
    importance: Importance,
    panics: u64,
    last_panic: Option<Instant>,
}

impl Tasks {
    /// Runs `task` with a clone of `context`, and again after each panic, until it returns.
    pub fn spawn<C, F>(
        &self,
        name: &'static str,
        importance: Importance,
        context: &C,
        task: fn(C) -> F,
    ) where
        C: Clone + Send + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        self.statuses().insert(name, Status { importance, panics: 0, last_panic: None });
        let tasks = self.clone();
        let context = context.clone();
        tokio::spawn(async move {
            while AssertUnwindSafe(task(context.clone())).catch_unwind().await.is_err() {
                tracing::error!(task = name, "a background task panicked, and will start again");
                tasks.statuses().entry(name).and_modify(|status| {
                    status.panics += 1;
                    status.last_panic = Some(Instant::now());
                });
                tokio::time::sleep(PAUSE_AFTER_A_PANIC).await;
            }
        });
    }

    /// Why the node should get no traffic at `now`, if a task is the reason.
    pub fn fault(&self, now: Instant) -> Option<String> {
        let statuses = self.statuses();
        let (name, _) = statuses.iter().find(|(_, status)| {
            status.importance == Importance::Vital
                && status.last_panic.is_some_and(|at| now.duration_since(at) < PROBATION)
        })?;
        Some(format!(
            "the task \"{name}\" has just failed, so this node may be stale; its log says why"
        ))
    }

    /// How often each task has panicked.
    pub fn panics(&self) -> Vec<(&'static str, u64)> {
        self.statuses().iter().map(|(name, status)| (*name, status.panics)).collect()
    }

    fn statuses(&self) -> MutexGuard<'_, BTreeMap<&'static str, Status>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::Semaphore;

    use super::*;

    /// Each start adds a permit.
    async fn panic_at_first(starts: Arc<Semaphore>) {
        starts.add_permits(1);
        assert!(starts.available_permits() > 1, "the first start panics");
    }

    async fn after_a_panic(importance: Importance) -> Tasks {
        let tasks = Tasks::default();
        let starts = Arc::new(Semaphore::new(0));
        tasks.spawn("shaky", importance, &starts, panic_at_first);
        while starts.available_permits() < 2 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        assert_eq!(tasks.panics(), [("shaky", 1)]);
        tasks
    }

    #[tokio::test]
    async fn a_vital_task_that_panics_starts_again_and_makes_the_node_unready_for_a_while() {
        let before = Instant::now();
        let tasks = after_a_panic(Importance::Vital).await;
        assert!(tasks.fault(before).unwrap().contains("\"shaky\""));
        assert_eq!(tasks.fault(Instant::now() + PROBATION), None);
    }

    #[tokio::test]
    async fn a_secondary_one_is_only_counted() {
        assert_eq!(after_a_panic(Importance::Secondary).await.fault(Instant::now()), None);
    }
}
