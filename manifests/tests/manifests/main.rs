#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod checks;
mod goals;
mod news;
mod pictures;
mod loot;
mod payouts;
mod gifts;
mod planning;
mod purchases;
mod reading;
mod rules;
mod sample;
mod schedules;
mod support;
mod translations;
