use api::Problem;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Refresh;
use super::attempt::Attempt;

/// Sends one command at a time, and holds the problem if the last one failed. Sending a failed
/// command again is safe.
#[derive(Clone, Copy)]
pub struct Submission {
    pending: RwSignal<bool>,
    problem: RwSignal<Option<Problem>>,
    refresh: Refresh,
    attempt: StoredValue<Attempt>,
}

impl Submission {
    pub fn new() -> Self {
        Self {
            pending: RwSignal::new(false),
            problem: RwSignal::new(None),
            refresh: expect_context(),
            attempt: StoredValue::new(Attempt::new()),
        }
    }

    /// A submission whose success does not refresh the page: for a request that writes nothing, or
    /// one such as signing out, after which readings would be refused.
    pub fn without_refresh() -> Self {
        Self { refresh: Refresh::default(), ..Self::new() }
    }

    pub fn is_pending(self) -> bool {
        self.pending.get()
    }

    pub fn problem(self) -> Option<Problem> {
        self.problem.get()
    }

    /// Hides the last problem. The attempt goes on, so sending the same command again still repeats
    /// nothing.
    pub fn clear_problem(self) {
        self.problem.set(None);
    }

    /// Ends the attempt of a command whose answer was lost, once a reading shows that it was done.
    pub fn dismiss(self) {
        self.attempt.set_value(Attempt::new());
        self.problem.set(None);
    }

    /// Sends `command`, unless one is pending. `then` runs on success, unless the user has left the
    /// page meanwhile.
    pub fn send<T>(
        self,
        command: impl IntoFuture<Output = Result<T, Problem>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        if self.pending.get_untracked() {
            return;
        }
        self.pending.set(true);
        self.problem.set(None);
        let attempt = self.attempt.get_value();
        spawn_local(async move {
            let answer = attempt.run(command.into_future()).await;
            // A conflict means that a colleague got there first, so the page is out of date too.
            if matches!(answer, Ok(_) | Err(Problem { status: 409 | 412, .. })) {
                self.refresh.trigger();
            }
            if self.pending.is_disposed() {
                return;
            }
            self.pending.set(false);
            match answer {
                Ok(answer) => {
                    self.attempt.set_value(Attempt::new());
                    then(answer);
                }
                Err(problem) => self.problem.set(Some(problem)),
            }
        });
    }
}
