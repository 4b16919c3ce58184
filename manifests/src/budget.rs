//! How much work someone's input may cause.

use std::cell::Cell;

use crate::limits;

/// An allowance of work. It is counted in steps and not in seconds, so the same input gets the same
/// verdict on every machine and under any load. A step is about one read of one value.
#[derive(Debug)]
pub struct Budget {
    steps: Cell<u64>,
    /// Hints have an allowance of their own, since leaving one out changes no verdict.
    hint_steps: Cell<u64>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(limits::CHECK_STEPS)
    }
}

impl Budget {
    pub fn of(steps: u64) -> Self {
        Self { steps: steps.into(), hint_steps: limits::HINT_STEPS.into() }
    }

    pub fn left(&self) -> u64 {
        self.steps.get()
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// Spends `steps`, and returns whether any are left. Asking for more than there is empties the
    /// budget.
    pub fn spend(&self, steps: u64) -> bool {
        take(&self.steps, steps)
    }

    /// Spends `steps` of the hints' allowance, and returns whether the hint may be worked out.
    pub fn spend_on_a_hint(&self, steps: u64) -> bool {
        take(&self.hint_steps, steps)
    }
}

fn take(left: &Cell<u64>, steps: u64) -> bool {
    left.set(left.get().saturating_sub(steps));
    left.get() > 0
}
