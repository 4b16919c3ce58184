#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod checks;
mod planning;
mod reading;
mod rules;
mod sample;
mod schedules;
mod support;
