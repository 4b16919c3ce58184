//! Runs all of a node's background tasks, and knows how each is doing.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use prometheus::IntCounterVec;

use crate::metrics;
use crate::tasks::{Importance, Task};

const PAUSE_AFTER_A_PANIC: Duration = Duration::from_secs(1);

/// How long a vital task must run after a panic before the node is ready again.
const PROBATION: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Driver {
    pub panics: IntCounterVec,
    pub failures: IntCounterVec,
    /// When each vital task last panicked.
    vital_panics: Arc<Mutex<BTreeMap<&'static str, Instant>>>,
}

impl Default for Driver {
    fn default() -> Self {
        let panics = "Panics of background tasks, each of which started again.";
        let failures = "Runs of periodic background tasks that ended in an error.";
        Self {
            panics: metrics::counters("task_panics_total", panics, &["task"]),
            failures: metrics::counters("task_failures_total", failures, &["task"]),
            vital_panics: Arc::default(),
        }
    }
}

impl Driver {
    pub fn start(&self, tasks: impl IntoIterator<Item = Task>) {
        for task in tasks {
            // A counter that is there from the start lets an alert see its first increase.
            self.panics.with_label_values(&[task.name]);
            self.failures.with_label_values(&[task.name]);
            tokio::spawn(self.clone().drive(task));
        }
    }

    /// Why the node should get no traffic at `now`, if a task is the reason.
    pub fn fault(&self, now: Instant) -> Option<String> {
        let panics = self.vital_panics();
        let (name, _) = panics.iter().find(|(_, at)| now.duration_since(**at) < PROBATION)?;
        Some(format!(
            "the task \"{name}\" has just failed, so this node may be stale; its log says why"
        ))
    }

    async fn drive(self, Task { name, importance, period, run }: Task) {
        let mut was_failing = false;
        loop {
            let Ok(outcome) = AssertUnwindSafe(run()).catch_unwind().await else {
                tracing::error!(task = name, "a background task panicked, and will start again");
                self.panics.with_label_values(&[name]).inc();
                if importance == Importance::Vital {
                    self.vital_panics().insert(name, Instant::now());
                }
                tokio::time::sleep(PAUSE_AFTER_A_PANIC).await;
                continue;
            };
            if let Err(error) = &outcome {
                self.failures.with_label_values(&[name]).inc();
                // Only the first of a series is logged, or an outage would fill the log.
                if !was_failing {
                    let error = format!("{error:#}");
                    tracing::warn!(
                        task = name,
                        error,
                        "a background task failed, and will try again"
                    );
                }
            }
            was_failing = outcome.is_err();
            let Some(period) = period else { return };
            tokio::time::sleep(period).await;
        }
    }

    fn vital_panics(&self) -> MutexGuard<'_, BTreeMap<&'static str, Instant>> {
        self.vital_panics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    type Runs = Arc<AtomicU32>;

    async fn panic_at_first(runs: Runs) {
        assert!(runs.fetch_add(1, Ordering::SeqCst) > 0, "the first run panics");
    }

    async fn fail_twice(runs: Runs) -> anyhow::Result<()> {
        anyhow::ensure!(runs.fetch_add(1, Ordering::SeqCst) >= 2, "the first two runs fail");
        Ok(())
    }

    async fn after_runs(count: u32, task: impl FnOnce(&Runs) -> Task) -> Driver {
        let driver = Driver::default();
        let runs = Runs::default();
        driver.start([task(&runs)]);
        while runs.load(Ordering::SeqCst) < count {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        driver
    }

    #[tokio::test]
    async fn a_vital_task_that_panics_starts_again_and_makes_the_node_unready_for_a_while() {
        let before = Instant::now();
        let driver = after_runs(2, |runs| Task::new("shaky", runs, panic_at_first).vital()).await;
        assert_eq!(driver.panics.with_label_values(&["shaky"]).get(), 1);
        assert!(driver.fault(before).unwrap().contains("\"shaky\""));
        assert_eq!(driver.fault(Instant::now() + PROBATION), None);
    }

    #[tokio::test]
    async fn a_secondary_task_that_panics_is_only_counted() {
        let driver = after_runs(2, |runs| Task::new("shaky", runs, panic_at_first)).await;
        assert_eq!(driver.panics.with_label_values(&["shaky"]).get(), 1);
        assert_eq!(driver.fault(Instant::now()), None);
    }

    #[tokio::test]
    async fn a_periodic_task_goes_on_after_errors_which_are_counted() {
        let period = Duration::from_millis(1);
        let driver = after_runs(4, |runs| Task::periodic("flaky", period, runs, fail_twice)).await;
        assert_eq!(driver.failures.with_label_values(&["flaky"]).get(), 2);
    }
}
