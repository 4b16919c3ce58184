#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod checks;
mod gifts;
mod goals;
mod loot;
mod news;
mod payouts;
mod pictures;
mod planning;
mod purchases;
mod reading;
mod rules;
mod sample;
mod schedules;
mod support;
mod translations;
