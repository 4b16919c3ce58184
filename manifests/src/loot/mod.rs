//! Rolls of loot tables, and their exact odds.
//!
//! Both are read off the same [`Drops`], which is why the odds that are published are the true ones.

mod boxes;
mod drops;
mod fraction;
mod odds;
mod plan;
mod roll;

pub use drops::{Drops, Unrollable};
pub use odds::{Chance, Guarantee, Odds, RewardOdds};
pub use plan::{Overrider, Plan, reachable};
pub use roll::Rolled;
