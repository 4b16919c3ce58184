//! The words of targeting: conditions, rollouts and alterations. The `visibility` module applies
//! them to players.
//!
//! The formulas here are fixed, since game servers and auditors depend on them.

mod alteration;
mod attribute;
mod condition;
mod discount;
mod rollout;
mod words;

pub use alteration::{Alteration, PATCHABLE, SourcedAlteration, UNPATCHABLE_IN_SPEC, apply};
pub use attribute::{AttributeType, Scalar};
pub use condition::{Condition, Test};
pub use discount::{DISCOUNTED, decimal_places};
pub use rollout::{Percent, Rollout, RolloutStep, Salted};
