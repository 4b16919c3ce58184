use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Question, RuleError, Shelf};
use crate::kinds::{Mode, OfKind};
use crate::{Id, Target};

/// `mode-gate`: whether a build may run a mode at all, whatever the time.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ModeGate {
    pub mode: Id,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub enabled: bool,
    pub reason: String,
}

impl Question for ModeGate {
    type Answer = Gate;

    /// The gate fails closed: a mode that is unknown or unreadable is a refusal, never an error.
    fn answer(&self, shelf: &impl Shelf) -> Result<Gate, RuleError> {
        let Self { mode, target } = self;
        let refused = |reason| Gate { enabled: false, reason };
        Ok(match shelf.spec::<Mode>(mode).map(|spec| spec.gate(*target)) {
            Err(error) => refused(error.to_string()),
            Ok((true, _)) if !shelf.is_for(&Mode::reference(mode), *target) => {
                refused(format!("the mode's audience leaves out {target}"))
            }
            Ok((enabled, reason)) => Gate { enabled, reason: reason.into() },
        })
    }
}

/// `mode-transition`: whether a build may switch to a mode now.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ModeTransition {
    /// The mode that is running, if any. It need not exist any more: any mode can be left.
    pub from: Option<Id>,
    pub to: Id,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Transition {
    pub result: TransitionResult,
    /// The plugin of the mode that runs afterwards. Null if the switch is refused.
    pub plugin: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TransitionResult {
    Succeeded,
    AlreadyActive,
    UnknownMode,
    /// The mode is gated, stopped or outside its windows.
    Blocked,
}

impl Question for ModeTransition {
    type Answer = Transition;

    fn answer(&self, shelf: &impl Shelf) -> Result<Transition, RuleError> {
        use TransitionResult::*;
        let gate = ModeGate { mode: self.to.clone(), target: self.target }.answer(shelf)?;
        let result = match shelf.availability(&Mode::reference(&self.to)) {
            Availability::Unknown => UnknownMode,
            _ if self.from.as_ref() == Some(&self.to) => AlreadyActive,
            Availability::Available if gate.enabled => Succeeded,
            _ => Blocked,
        };
        let running = shelf.spec::<Mode>(&self.to).ok();
        let running = running.filter(|_| matches!(result, Succeeded | AlreadyActive));
        Ok(Transition { result, plugin: running.and_then(|mode| mode.plugin.clone()) })
    }
}
