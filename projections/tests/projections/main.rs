#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod audiences;
mod editions;
mod effects;
mod experiments;
mod outcomes;
mod payouts;
mod properties;
mod replay;
mod review;
mod rules;
mod saved_states;
mod saves;
mod shop;
mod size;
mod snapshots;
mod stop_messages;
mod support;
mod targeted_views;
mod targeting;
mod visibility;
